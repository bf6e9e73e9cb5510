import pytest

from dedicom import read_corpus

pytestmark = pytest.mark.filterwarnings("ignore:Slices with fewer")


def test_kept_columns_are_numeric_only_if_lossless(tmp_path):
    (tmp_path / "a.csv").write_text(
        'text,Party,age,zip,row\na,Labour,31,02134,1.1\nb,labour,NA,10001,1.10\nc,Labour,"4,5",,2\n'
    )
    corpus = read_corpus(tmp_path / "a.csv", keep=["party", "age", "zip", "row"])
    assert corpus.party.tolist() == ["Labour", "labour", "Labour"]
    assert corpus.age.dropna().tolist() == [31, 4.5]
    assert corpus.zip[0] == "02134" and corpus.row.tolist() == ["1.1", "1.10", "2"]
    with pytest.raises(ValueError, match="no column 'partie'"):
        read_corpus(tmp_path / "a.csv", keep="partie")
