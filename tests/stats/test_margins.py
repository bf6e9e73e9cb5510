"""Margins: fitted column statistics, the covariates' sampling variance, and grids of several columns."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import stats

from dedicom import plot
from dedicom.stats.margins import compute_margins
from dedicom.stats.records import DocumentRecords


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    party = rng.choice(["left", "right"], 400)
    age = rng.integers(20, 40, 400) + 4.0 * (party == "right")
    columns = {"party": party, "age": age, "income": rng.gamma(4, size=400) + (party == "left")}
    table = pd.DataFrame(columns | {"region": rng.choice([*"nesw"], 400), "age in years": age})
    return table.assign(share=0.1 + 0.005 * age + 0.01 * table.income + rng.normal(0, 0.02, 400))


def estimate_margins(table, formula, by, clusters=None, weights=None):
    clusters = np.arange(len(table)) if clusters is None else clusters
    records = DocumentRecords.from_shares(table[["share"]].to_numpy(), ["all"] * len(table), clusters)
    return compute_margins(replace(records, weights=weights), ["Tax"], formula, table, by)


# Each function computes the factor for `rows`, with the statistics of the `fitted` table.
FACTORS = {
    "I(age - age.mean())": lambda rows, fitted: rows.age - fitted.age.mean(),
    "{(age - np.mean(age)) / np.std(age)}": lambda rows, fitted: rows.age,
    "I((age - age.median())**2)": lambda rows, fitted: (rows.age - fitted.age.median()) ** 2,
    "np.log(age - age.min() + 1)": lambda rows, fitted: np.log(rows.age - fitted.age.min() + 1),
    "I(age / np.sqrt(age @ age))": lambda rows, fitted: rows.age,
    "C(age > age.quantile(0.7))": lambda rows, fitted: rows.age > fitted.age.quantile(0.7),
    "np.digitize(age, np.quantile(age, [0.3, 0.6]))": lambda rows, fitted: np.digitize(
        rows.age, np.quantile(fitted.age, [0.3, 0.6])
    ),
    "I(center(age * income)**2)": lambda rows, fitted: (
        (rows.age * rows.income - (fitted.age * fitted.income).mean()) ** 2
    ),
    "I((age - age[party == 'left'].mean()) * income)": lambda rows, fitted: (
        (rows.age - fitted.query("party == 'left'").age.mean()) * rows.income
    ),
    "I(age - age.groupby(party).transform('mean'))": lambda rows, fitted: (
        rows.age - rows.party.map(fitted.groupby("party").age.mean())
    ),
    "I(age.rank() * income)": lambda rows, fitted: (
        rows.age.map(fitted.age.rank().groupby(fitted.age).first()) * rows.income
    ),
    "I(age * income.cumsum())": lambda rows, fitted: rows.age * fitted.income.cumsum(),
}


@pytest.mark.parametrize("by", ["age", "party"])
@pytest.mark.parametrize("factor", FACTORS)
def test_column_statistics_keep_their_fitted_values(table, factor, by):
    def build_matrix(rows):
        return np.column_stack([np.ones(400), rows.party == "right", FACTORS[factor](rows, table)])

    actual = estimate_margins(table, f"party + {factor}", by)
    fit = sm.OLS(table.share, build_matrix(table)).fit()
    expected = [fit.predict(build_matrix(table.assign(**{by: value}))).mean() for value in actual[by]]
    assert np.allclose(actual.share, expected)


@pytest.mark.parametrize(
    ("factor", "by"),
    [
        ("I(age - age.mean())", "age"),
        ("scale(age)", "age"),
        ("I(`age in years` - np.mean(`age in years`))", "age in years"),
    ],
)
def test_centring_changes_no_margin_or_limit(table, factor, by):
    actual = estimate_margins(table, f"party * {factor} + income", by).rename(columns={by: "age"})
    pd.testing.assert_frame_equal(actual, estimate_margins(table, "party * age + income", "age"))


@pytest.mark.parametrize("factor", ["age.cumsum()", "age.groupby(income > 5).rank(method='first')"])
def test_order_dependent_factor_raises(table, factor):
    with pytest.raises(ValueError, match="Compute it as a column"):
        estimate_margins(table, f"I({factor})", "age")


def test_statistic_undefined_for_counterfactual_row_raises(table):
    with pytest.raises(ValueError, match="Compute it as a column"):
        estimate_margins(table, "I(income.groupby(party).rank())", "party")


def test_variance_equals_sum_of_two_jackknives(table):
    weights = np.random.default_rng(1).uniform(1, 2, 400)
    fit = smf.wls("share ~ party + income", table, weights=weights).fit(cov_type="HC3")
    X = fit.model.exog.copy()
    X[:, 1] = 0
    predictions, mean_row = X @ fit.params, np.average(X, axis=0, weights=weights)
    means = [np.average(np.delete(predictions, i), weights=np.delete(weights, i)) for i in range(400)]
    variance = mean_row @ fit.cov_params() @ mean_row + np.sum((means - mean_row @ fit.params) ** 2)

    actual = estimate_margins(table, "party + income", "party", weights=weights).iloc[0]
    assert np.isclose(actual.high - actual.share, stats.t.ppf(0.975, 150) * np.sqrt(variance), rtol=0.01)


@pytest.mark.parametrize("cluster_size", [1, 5])
def test_intervals_cover_when_covariates_explain_most_of_the_variance(cluster_size):
    rng = np.random.default_rng(0)
    clusters = np.arange(300) // cluster_size
    covered = []
    for _ in range(100):
        x, party = rng.normal(size=300)[clusters], rng.integers(2, size=300)
        share = 0.4 + 0.1 * party + 0.05 * x + rng.normal(0, 0.02, 300)
        margins = estimate_margins(pd.DataFrame({"x": x, "p": party, "share": share}), "p + x", "p", clusters)
        covered.append((margins.low < [0.4, 0.5]) & (margins.high > [0.4, 0.5]))
    assert 0.9 <= np.mean(covered) < 0.995


def test_by_list_gives_every_combination(table):
    actual = estimate_margins(table, "party * age + income", ["age", "party"])
    fit = smf.ols("share ~ party * age + income", table).fit()
    expected = [fit.predict(table.assign(age=row.age, party=row.party)).mean() for row in actual.itertuples()]
    assert list(actual) == ["topic", "age", "party", "share", "low", "high", "label"]
    assert len(actual) == 2 * table.age.nunique() and np.allclose(actual.share, expected)
    assert estimate_margins(table, "party + age", ["party"]).equals(
        estimate_margins(table, "party + age", "party")
    )


@pytest.mark.parametrize("by", [["age", "party"], ["party", "age"]])
def test_plot_has_one_line_per_category(table, by):
    margins = estimate_margins(table, "party * age", by)
    figure = plot.margins(margins)
    lines = [line for line in figure.axes[0].lines if line.get_linestyle() == "-"]
    assert [text.get_text() for text in figure.legends[0].texts] == ["party = left", "party = right"]
    for line, (_, rows) in zip(lines, margins.groupby("party"), strict=True):
        assert np.allclose(line.get_xydata(), rows[["age", "share"]])
    assert figure.axes[0].get_ylim()[1] > margins.high.max()


@pytest.mark.parametrize("by", [None, [], ["age", "age"], ["age", "region"], "region", [["age"]]])
def test_invalid_by_raises(table, by):
    with pytest.raises(ValueError, match=r"by.*age, party"):
        estimate_margins(table, "party + age", by)


def test_oversized_grid_raises(table):
    with pytest.raises(ValueError, match=r"4,800 combinations.*2,000"):
        estimate_margins(table, "party + age + income + region", ["party", "age", "income", "region"])
