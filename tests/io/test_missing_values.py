import numpy as np
import pandas as pd
import pytest

from dedicom import read_corpus
from dedicom.io.coding_sheet import parse_code_column

pytestmark = pytest.mark.filterwarnings("ignore:.*(no slice|lack group)")


@pytest.mark.parametrize(
    ("labels", "label", "is_value"),
    [
        (["DE", "US"], "NA", True),
        (["de", "us"], "na", True),
        (["EMEA", "APAC"], "NA", True),
        (["Bangkok", "Phuket"], "Nan", True),
        (["en", "fr"], "NA", False),
        *((["DE", "US"], marker, False) for marker in ("N/A", "#n/a", "null", "NaN", ".", "-", "#VALUE!")),
    ],
)
def test_slices_clusters_and_covariates_treat_markers_alike(model, news, labels, label, is_value, tmp_path):
    table = news.assign(group=[*labels, label] * 200)
    table.to_csv(tmp_path / "news.csv")
    corpus = read_corpus(tmp_path / "news.csv", by="group", keep="group")
    measurement = model.measure(table.text, table.group)
    assert (label in measurement.slices) == (label in corpus.slice.cat.categories) == is_value
    clusters = model.measure(table.text, clusters=table.group).records.clusters
    assert np.count_nonzero(pd.notna(clusters)) == (600 if is_value else 400)
    assert measurement.effects("group", corpus).term.nunique() == 2 + is_value


@pytest.mark.parametrize("marker", ["?", "na", "n/a", "NA", "#N/A", "n.a.", "null", "NaN"])
def test_missing_marker_in_a_sheet_is_uncoded_and_minus_is_no(marker):
    codes, _ = parse_code_column(pd.Series(["1", "-", marker]), "Tax")
    np.testing.assert_array_equal(codes, [1, 0, np.nan])
