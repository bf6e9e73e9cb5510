"""A loaded model must not silently lose the slices, weights or clusters of its fit."""

import numpy as np
import pandas as pd
import pytest

from dedicom import TopicModel


@pytest.mark.parametrize("method", ["split", "refits"])
def test_loaded_model_requires_slices_and_weights(news, method, tmp_path):
    design = {"slices": news.date, "sample_weight": 1.0 + 4 * (news.subject == 0)}
    fitted = TopicModel(4).fit(news.text, clusters="independent", **design)
    fitted.save(tmp_path / "model.dedicom")
    loaded = TopicModel.load(tmp_path / "model.dedicom")

    def compute_trends(model, **columns):
        if method == "split":
            return model.split(1, news.text, **columns).trends().query("topic == 2")
        return model.refits(news.text, n_topics=[], resamples=0, **columns).trends().query("topic == 2")

    for missing_name in design:
        with pytest.raises(ValueError, match=f"Pass {missing_name}="):
            compute_trends(loaded, **{name: design[name] for name in design if name != missing_name})
    actual = compute_trends(loaded, **design)
    pd.testing.assert_frame_equal(actual, compute_trends(fitted))
    assert np.allclose(actual.share, fitted.trends().query("topic == 2").share, equal_nan=True)
