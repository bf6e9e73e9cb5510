import numpy as np

from dedicom.stats.cross_prediction import CodedSheets, build_coded_outcome, select_category_sample
from dedicom.stats.records import DocumentRecords


def test_adaptive_second_sheet_is_unbiased_where_a_plain_mean_is_not():
    rng = np.random.default_rng(0)
    N = 400
    groups = np.arange(N) % 4
    marks = rng.random(N) < np.array([0.02, 0.1, 0.3, 0.6])[groups]
    records = DocumentRecords.from_shares(np.zeros((N, 1)), ["all"] * N)
    estimates, plain_means = [], []
    for _ in range(600):
        first = rng.choice(N, 100, replace=False)
        priorities = 0.2 + (np.bincount(groups[first], marks[first]) / np.bincount(groups[first]))[groups]
        priorities[first] = 0
        probabilities = 100 * priorities / priorities.sum()
        second = np.flatnonzero(rng.random(N) < probabilities)
        indices = np.r_[first, second]
        sheet_indices = np.repeat([0, 1], [100, len(second)])
        sheets = CodedSheets(
            indices,
            sheet_indices,
            np.r_[np.full(100, 0.25), probabilities[second]],
            marks[indices, None] * 1.0,
        )
        sample = select_category_sample(records, sheets, 0)
        estimates.append(build_coded_outcome(records, sample, np.full(N, 0.9)).pseudo_outcomes.mean())
        plain_means.append(marks[indices].mean())
    standard_error = np.std(estimates) / np.sqrt(len(estimates))
    assert abs(np.mean(estimates) - marks.mean()) < 3 * standard_error
    assert np.mean(plain_means) - marks.mean() > 20 * standard_error
