"""Effects: confounding, agreement with statsmodels, untestable terms and invalid formulas."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from conftest import find_subject_topic, generate_planted_texts

from dedicom import plot

pytestmark = pytest.mark.filterwarnings("ignore:Slices with fewer")


@pytest.fixture(scope="module")
def confounded():
    """One source always favours bees, and supplies most of the late documents."""
    rng = np.random.default_rng(0)
    year = rng.integers(10, size=3000)
    source = np.where(rng.random(3000) < 0.05 + 0.1 * year, "hive", "wire")
    subject = np.where(rng.random(3000) < np.where(source == "hive", 0.5, 0.1), 0, rng.integers(1, 4, 3000))
    return pd.DataFrame(
        {
            "text": generate_planted_texts(np.eye(4)[subject]),
            "year": year,
            "source": source,
            "author": np.arange(3000) % 60,
        }
    )


@pytest.fixture(scope="module")
def measurement(model, confounded):
    return model.measure(confounded.text, confounded.year)


@pytest.fixture(scope="module")
def clustered_measurement(model, confounded):
    return model.measure(confounded.text, confounded.year, confounded.author)


def test_effects_adjust_for_confounder(model, measurement, confounded):
    unadjusted, adjusted = (
        measurement.effects(formula, confounded)
        .set_index(["topic", "term"])
        .loc[find_subject_topic(model, "bee")]
        for formula in ("year", "year + source")
    )
    assert unadjusted.q_value["year"] < 1e-6 and adjusted.low["year"] < 0 < adjusted.high["year"]
    assert adjusted.low["source[T.wire]"] < -0.4 < adjusted.high["source[T.wire]"]


@pytest.mark.parametrize("formula", ["source * year", "source + C(slice)", "bs(year, df=4) + source"])
def test_effects_match_statsmodels(clustered_measurement, confounded, formula):
    table = confounded.join(clustered_measurement.documents())
    expected = smf.ols(f"topic_2 ~ {formula}", table).fit(
        cov_type="cluster", cov_kwds={"groups": table.author}, use_t=True
    )
    actual = clustered_measurement.effects(formula, confounded).query("topic == 2")
    order = np.argsort(expected.params.to_numpy())
    actual = actual.sort_values("estimate")
    assert np.allclose(actual.estimate, expected.params.iloc[order])
    assert np.allclose(actual.high - actual.low, np.diff(expected.conf_int()).ravel()[order], rtol=0.08)


def test_small_first_category_is_not_the_reference(model, confounded):
    table = confounded.assign(source=confounded.source.mask(confounded.index < 4, "admin"))
    with pytest.warns(match=r"not tested: source\[T.admin\]\."):
        effects = model.measure(table.text).effects("source", table)
    assert effects.q_value.min() < 1e-6


def test_term_with_one_cluster_is_untested(model, confounded):
    table = confounded.assign(guest=confounded.author == 0)
    with pytest.warns(match="not tested: guest"):
        effects = model.measure(table.text, clusters=table.author).effects("guest + year", table)
    assert effects.groupby("term").q_value.count().to_dict() == {"Intercept": 0, "guest": 0, "year": 5}
    assert len(plot.effects(effects).axes) == 2


def test_case_variants_of_a_category_are_merged(model):
    table = pd.DataFrame({"party": ["Green", "Red", "Red", "red"] * 150})
    assert model.effects("party", table).term.unique().tolist() == ["Intercept", "party[T.Red]"]


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("sorce", "'sorce'.*text, year, source"),
        ("year + C(slice)", "cannot be estimated.*year"),
        ("year +* source", "cannot be parsed"),
        ("text ~ year", "right side"),
        ("text", "3,000 terms"),
        ("site", "site is the same"),
        ("nosuch(year)", "nosuch"),
    ],
)
def test_invalid_formula_raises(measurement, confounded, formula, message):
    with pytest.raises(ValueError, match=message):
        measurement.effects(formula, confounded.assign(site="one"))


def test_table_of_wrong_length_raises(measurement, confounded):
    with pytest.raises(ValueError, match=r"3,000 documents.*10 rows"):
        measurement.effects("year", confounded[:10])


@pytest.mark.parametrize(("second", "message"), [(77, "no slice 77.*0, 1, 2"), ("1", "two different")])
def test_compare_with_invalid_slice_raises(measurement, second, message):
    with pytest.raises(ValueError, match=message):
        measurement.compare(1, second)
