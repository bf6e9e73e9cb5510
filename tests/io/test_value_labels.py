"""Missing-value codes among the labelled values of Stata and SPSS files."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from dedicom import read_corpus

# The unlabelled values, the labels of valid codes, and the labels of missing codes.
NUMERIC_COLUMNS = {
    "income": ([0, 500, 9000, 14500], {}, {-9: "Refused", -8: "Don't know"}),
    "profit": ([-4000, -20, 300, 12000], {}, {-9: "-9. Refused", 9999: "Not ascertained"}),
    "children": ([0, 1, 2], {}, {-1: "Inapplicable", -7: "-7. No post data", -8: "DK", -9: "Refused"}),
    "capped_count": ([0, 1, 2, 5], {8: "Eight or more"}, {9: "DK NA"}),
    "recommendation": ([3, 4, 7], {0: "Not at all likely", 10: "Extremely likely"}, {11: "Not sure"}),
    "thermometer": ([30, 40, 70], {0: "Very cold", 50: "No opinion", 100: "Very warm"}, {998: "998. DK"}),
    "rank": ([2, 5, 6], {1: "Top", 10: "Bottom"}, {0: "IAP", 98: "DK", 99: "NA"}),
    "trust": ([1, 4, 8], {0: "No trust", 10: "Complete trust"}, {77: "Refusal", 88: "Don't know"}),
    "nine_points": ([2, 3, 6], {1: "Not sure at all", 9: "Very sure"}, {}),
    "bipolar": ([0, 1, 2], {-3: "Against", 3: "For"}, {-9: "Brak odpowiedzi"}),
    "signed": ([-4, 0, 3], {-7: "Worst", 7: "Best"}, {-99: "Nie wiem"}),
    "percentile": ([10, 50, 80], {1: "Lowest", 99: "Highest"}, {}),
    "age": ([18, 40, 71], {97: "97. 97 years old or older"}, {0: "Not asked", 99: "99. Nie wiem"}),
    "hours": ([5, 40, 120], {0: "None"}, {98: "Don’t know", 666: "Nie dotyczy"}),
    "days": ([0, 1, 4], {7: "Every day"}, {9: "En osaa sanoa"}),
    "agreement": ([2, 3, 4], {1: "Trifft nicht zu", 5: "Trifft zu"}, {8: "Weiß nicht", -1: "Filter"}),
}


@pytest.mark.parametrize("suffix", ["dta", "sav"])
@pytest.mark.parametrize("name", NUMERIC_COLUMNS)
def test_numeric_column_keeps_answers_and_masks_missing_codes(name, suffix, tmp_path):
    values, valid_labels, missing_labels = NUMERIC_COLUMNS[name]
    # Enough unlabelled values for a numeric column, within the same range.
    values = [*values, *np.linspace(values[0], values[1], 5)]
    table = pd.DataFrame({"text": "a", "x": [*values, *valid_labels, *missing_labels]})
    path = tmp_path / f"a.{suffix}"
    getattr(pyreadstat, f"write_{suffix}")(
        table, path, variable_value_labels={"x": valid_labels | missing_labels}
    )
    expected = [*values, *valid_labels] + [np.nan] * len(missing_labels)
    np.testing.assert_array_equal(read_corpus(path, keep="x").x, expected)


def test_nonresponse_codes_do_not_make_a_count_categorical(tmp_path):
    labels = {-1: "Inapplicable", -8: "Don't know", -9: "Refused"}
    table = pd.DataFrame({"text": "a", "x": [0, 2, *labels]})
    pyreadstat.write_sav(table, tmp_path / "a.sav", variable_value_labels={"x": labels})
    np.testing.assert_array_equal(read_corpus(tmp_path / "a.sav", keep="x").x, [0, 2, np.nan, np.nan, np.nan])


def test_categorical_column_masks_only_nonresponse_with_a_reserved_code(tmp_path):
    labels = {-9: "Refused", -1: "Against", 0: "IAP", 1: "For", 2: "Don't know", 9: "Other", 99: "No answer"}
    table = pd.DataFrame({"text": "a", "x": list(labels)})
    pyreadstat.write_dta(table, tmp_path / "a.dta", variable_value_labels={"x": labels})
    with pytest.warns(match="3 of the rows have no x"):
        slices = read_corpus(tmp_path / "a.dta", by="x").slice
    assert (
        list(slices.cat.categories) == slices.dropna().tolist() == ["Against", "For", "Don't know", "Other"]
    )


def test_stata_extended_missing_values_are_missing(tmp_path):
    table = pd.DataFrame({"text": "a", "age": [20, 21, "a"], "party": [1, 2, "a"]})
    pyreadstat.write_dta(
        table,
        tmp_path / "a.dta",
        variable_value_labels={"age": {"a": "Refused"}, "party": {1: "Left", 2: "Right", "a": "Moved away"}},
        missing_user_values={"age": ["a"], "party": ["a"]},
    )
    corpus = read_corpus(tmp_path / "a.dta", keep=["age", "party"])
    assert corpus.age.dropna().tolist() == [20, 21] and corpus.party.dropna().tolist() == ["Left", "Right"]
