"""Corrected intervals: coverage over repeated sheets, their range, and margins."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from dedicom import plot
from dedicom.stats.correction import Corrected
from dedicom.stats.margins import compute_margins
from dedicom.stats.records import DocumentRecords
from dedicom.stats.sampling import CodedSample, compute_inclusion_probabilities, draw_stratified_sample


def simulate_scores(marks, rng):
    """Return shares that are high in 85% of the marked documents, and in a few of the others."""
    is_high = rng.random(marks.shape) < np.where(marks == 1, 0.85, 0.2 * marks.mean(axis=0))
    return np.where(is_high, rng.beta(3, 2, marks.shape), rng.beta(0.3, 12, marks.shape))


def correct_by_sample(records, marks, code_count, seed=0):
    topics = list(range(marks.shape[1]))
    inclusion_probabilities = compute_inclusion_probabilities(records, topics, code_count)
    indices = np.sort(draw_stratified_sample(inclusion_probabilities, records.slices.codes, seed))
    sample = CodedSample(indices, inclusion_probabilities[indices], topics, marks[indices] * 1.0, None)
    return Corrected._from_codes(records, sample, [f"label {b}" for b in topics], "")


def test_coverage_over_repeated_sheets_is_near_95_percent():
    rng = np.random.default_rng(0)
    slices = np.arange(1500) % 3
    marks = rng.binomial(1, np.outer(1 + slices / 2, [0.02, 0.25]))
    records = DocumentRecords.from_shares(
        simulate_scores(marks, rng), slices.astype(str), clusters=np.arange(1500) // 30
    )
    rates = pd.DataFrame(marks).groupby(slices).mean().to_numpy()
    shares_covered, differences_covered = [], []
    for seed in range(150):
        corrected = correct_by_sample(records, marks, 450, seed)
        trends, comparison = corrected.trends(), corrected.compare("2", "0")
        shares_covered.append(pd.Series(rates.ravel()).between(trends.low, trends.high))
        differences_covered.append(pd.Series(rates[2] - rates[0]).between(comparison.low, comparison.high))
    # The bounds are 94 and 97%, widened by one standard error of the simulation.
    assert 0.933 < np.mean(shares_covered) < 0.977
    assert 0.927 < np.mean(differences_covered) < 0.983
    assert np.reshape(shares_covered, (-1, 2)).mean(axis=0).min() > 0.92


def test_coverage_holds_in_slice_with_inaccurate_scores():
    rng = np.random.default_rng(0)
    slices = np.arange(3000) % 6
    marks = rng.binomial(1, 0.03, (3000, 1))
    records = DocumentRecords.from_shares(simulate_scores(marks, rng), slices)
    marks[(slices == 0) & (rng.random(3000) < 0.2)] = 1
    intervals = pd.DataFrame(
        correct_by_sample(records, marks, 300, seed).trends().iloc[0] for seed in range(60)
    )
    assert intervals.eval(f"low <= {marks[slices == 0].mean()} <= high").mean() > 0.85


def test_difference_limits_contain_estimate_and_are_bounded():
    rng = np.random.default_rng(0)
    marks = (np.arange(1000) < 500)[:, None] * 1
    records = DocumentRecords.from_shares(simulate_scores(marks, rng), np.repeat(["all", "none"], 500))
    for seed in range(5):
        corrected = correct_by_sample(records, marks, 40, seed)
        for row in pd.concat(
            [corrected.compare("all", "none"), corrected.compare("none", "all")]
        ).itertuples():
            assert -1 <= row.low <= row.difference <= row.high <= 1 and row.low < row.high


def test_q_values_control_false_positives_with_random_cluster_assignment():
    rng = np.random.default_rng(0)
    clusters = np.arange(1200) // 30
    marks = rng.binomial(1, rng.beta(1, 3, 40)[clusters])[:, None]
    scores = simulate_scores(marks, rng)
    tables = [
        correct_by_sample(
            DocumentRecords.from_shares(scores, rng.choice(["a", "b"], 40)[clusters], clusters),
            marks,
            600,
            seed,
        ).compare("a", "b")
        for seed in range(60)
    ]
    comparisons = pd.concat(tables)
    assert (comparisons.q_value < 0.05).mean() <= 0.1 < comparisons.eval("low > 0 or high < 0").mean()


@pytest.fixture(scope="module")
def study():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {"party": rng.choice(["left", "right"], 1000), "year": rng.integers(2015, 2021, 1000)}
    )
    table["x"] = rng.random(1000)
    table["mark"] = rng.binomial(
        1, 0.1 + 0.5 * table.x + 0.05 * (table.year - 2015) * (table.party == "left")
    )
    marks = np.column_stack([table.mark, 1 - table.mark])
    return (
        table,
        DocumentRecords.from_shares(simulate_scores(marks, rng), table.party, np.arange(1000) // 5),
        marks,
    )


def test_full_coding_has_zero_sheet_variance(study):
    table, records, marks = study
    corrected = correct_by_sample(records, marks, 1000)
    trends = corrected.trends()
    assert np.allclose(trends.low, trends.high) and trends.more_codes.isna().all()

    formula, by = "party * I(year - year.mean()) + x", ["year", "party"]
    actual = corrected.margins(formula, table, by)
    expected = compute_margins(
        DocumentRecords.from_shares(marks * 1.0, table.party, records.clusters),
        corrected.labels,
        formula,
        table,
        by,
    )
    pd.testing.assert_frame_equal(actual.drop(columns="more_codes"), expected)


def test_corrected_margins_equal_mean_predictions(study):
    table, records, marks = study
    corrected = correct_by_sample(records, marks, 300)
    margins = corrected.margins("party * year + x", table, by=["year", "party"])
    fit = smf.ols("y ~ party * year + x", table.assign(y=corrected.outcomes[0].pseudo_outcomes)).fit()
    rows = margins.query("topic == 1")
    expected = [fit.predict(table.assign(year=row.year, party=row.party)).mean() for row in rows.itertuples()]
    assert np.allclose(rows.share, expected) and len(rows) == 12
    assert len(plot.margins(margins).axes) == 2

    by_slice, trends = corrected.margins("slice"), corrected.trends().sort_values(["topic", "slice"])
    assert np.allclose(by_slice.share, trends.share)
    assert (by_slice.high.to_numpy() > trends.high.to_numpy()).all()
