"""Selection of worksheets, and detection of those that overlap."""

import pandas as pd
import pytest

from dedicom import open_corpus, read_corpus

TABLE = pd.DataFrame(
    {"text": [f"A full answer, number {index}" for index in range(12)], "group": ["n", "s"] * 6}
)


def write_workbook(path, **tables):
    with pd.ExcelWriter(path) as writer:
        for name, table in tables.items():
            table.to_excel(writer, sheet_name=name, index=False)
        if "Hidden" in tables:
            writer.sheets["Hidden"].sheet_state = "hidden"
    return path


@pytest.mark.parametrize(
    ("first", "second"),
    [(TABLE, TABLE[::2]), (TABLE[:1], TABLE), (TABLE[:8], TABLE[5:]), (TABLE, TABLE[::-1].assign(code=1))],
)
def test_overlapping_sheets_are_named_in_an_error(first, second, tmp_path):
    path = write_workbook(tmp_path / "a.xlsx", First=first, Second=second)
    with pytest.raises(ValueError, match=r"a\.xlsx: the sheets 'First' and 'Second' overlap.*sheet_name="):
        read_corpus(path, by="group")
    assert read_corpus(path, sheet_name="second ").text.tolist() == second.text.tolist()
    assert len(read_corpus(path, sheet_name=["First", "Second"])) == len(first) + len(second)
    assert sorted(read_corpus(path, distinct=True).text) == sorted({*first.text, *second.text})


def test_recurring_short_answers_are_not_an_overlap(tmp_path):
    short_answers = pd.DataFrame({"text": ["No", "Nothing", "N/A"] * 10, "group": "n"})
    may, june = pd.concat([TABLE[:6], short_answers]), pd.concat([short_answers, TABLE[6:]])
    assert len(read_corpus(write_workbook(tmp_path / "a.xlsx", May=may, June=june))) == 72


def test_equal_texts_in_different_slices_are_not_an_overlap(tmp_path):
    path = write_workbook(tmp_path / "a.xlsx", May=TABLE.assign(group="May"), June=TABLE.assign(group="June"))
    assert len(read_corpus(path, by="group")) == 24


def test_named_sheet_is_read_even_if_hidden(tmp_path):
    path = write_workbook(tmp_path / "a.xlsx", All=TABLE, Hidden=TABLE[:2])
    assert len(read_corpus(path, sheet_name="Hidden")) == 2


@pytest.mark.parametrize(
    ("sheet_name", "message"),
    [
        ("Data", "no sheet 'Data'. The sheets are: All, Notes."),
        (["All", "Notes"], "in sheet 'Notes', there is no column 'text'"),
        (0, "sheet_name must be a worksheet's name"),
    ],
)
def test_invalid_sheet_name_is_refused(sheet_name, message, tmp_path):
    path = write_workbook(tmp_path / "a.xlsx", All=TABLE, Notes=TABLE[["group"]])
    with pytest.raises(ValueError, match=message):
        read_corpus(path, sheet_name=sheet_name)


def test_sheet_name_reaches_open_corpus_and_the_command_line(dedicom, news, tmp_path):
    path = write_workbook(tmp_path / "a.xlsx", All=news[["text"]], Half=news[["text"]][::2])
    assert list(open_corpus(path, sheet_name="Half").text) == news.text[::2].tolist()
    dedicom("fit", path, "-k", 4, "--sheet-name", "All", "--out", tmp_path / "out")
    assert len(pd.read_csv(tmp_path / "out/documents.csv")) == len(news)


def test_sheet_name_needs_a_workbook(tmp_path):
    TABLE.to_csv(tmp_path / "a.csv")
    with pytest.raises(ValueError, match="sheet_name needs a workbook"):
        read_corpus(tmp_path / "a.csv", sheet_name="All")
