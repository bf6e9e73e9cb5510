import numpy as np
import pandas as pd
import pytest
from conftest import find_subject_topic

from dedicom import TopicModel, plot


def test_refits_match_merged_topic_and_mark_unmatched_topics(model, news):
    merged = model.merge([find_subject_topic(model, "bee"), find_subject_topic(model, "goal")], "Both")
    refits = merged.refits(news.text, n_topics=[1, 6], resamples=2)
    comparison = refits.compare("2020-04", "2020-01")
    expected = merged.compare("2020-04", "2020-01")
    pd.testing.assert_frame_equal(comparison.query("run == 'fitted'")[expected.columns], expected)

    merged_rows = comparison.query("label == 'Both' and run != 'k=1'")
    assert merged_rows.match.min() > 0.9
    assert np.ptp(merged_rows.difference) < 0.05
    assert merged_rows.matched.str.contains(r"\+").sum() == 3

    unmatched_rows = comparison.query("matched == 'none'")
    assert set(unmatched_rows.run) == {"k=1"}
    assert unmatched_rows.difference.isna().all()
    assert (unmatched_rows.match < 0.5).all()

    for table in (comparison, refits.trends(), refits.effects("slice")):
        assert plot.robustness(table).axes


@pytest.mark.parametrize("options", [{"focus": "events"}, {"seeds": {"Bees": "beea*"}}, {"n_topics": "auto"}])
def test_refit_with_same_options_reproduces_fit(news, options):
    model = TopicModel(**{"n_topics": 4} | options).fit(news.text, slices=news.date)
    trends = model.refits(news.text, n_topics=model.n_topics_, resamples=1).trends()
    actual = trends.query("run.str.startswith('k')").share
    assert np.allclose(actual, model.trends().share, atol=1e-5, equal_nan=True)
