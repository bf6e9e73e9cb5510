import pandas as pd
import pytest

from dedicom.io.codebook_files import read_categories
from dedicom.io.label_columns import expand_label_columns

EXPECTED = {"Waiting": "Delays, queues; calls", "Staff, manner": ""}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", 'name,definition\nWaiting,"Delays, queues; calls"\n"Staff, manner",\n'),
        ("a.csv", 'Waiting;"Delays, queues; calls"\r\nStaff, manner;\r\n'),
        (
            "a.csv",
            'Our codes;;\n\nCode;Label;Description\n1;Waiting;"Delays, queues; calls"\n;;\n2;Staff, manner;\n',
        ),
        ("a.tsv", "Definition\tCategory\nDelays, queues; calls\tWaiting\n\tStaff, manner\n"),
        ("a.txt", "# Codes\n- Waiting: Delays, queues; calls\n- Staff, manner\n"),
        ("a.json", '{"Waiting": "Delays, queues; calls", "Staff, manner": null}'),
    ],
)
def test_read_categories_accepts_common_layouts(tmp_path, name, content):
    (tmp_path / name).write_text(content, encoding="utf-8-sig")
    assert read_categories(tmp_path / name) == EXPECTED


def test_read_categories_accepts_workbooks_and_tables(tmp_path):
    table = pd.DataFrame(EXPECTED.items(), columns=["Theme", "Definition"])
    with pd.ExcelWriter(tmp_path / "a.xlsx") as writer:
        pd.Series(["Exported today"]).to_excel(writer, sheet_name="About")
        table.to_excel(writer, sheet_name="Codes", startrow=2)
    assert read_categories(tmp_path / "a.xlsx") == read_categories(table) == EXPECTED


@pytest.mark.parametrize(
    "content",
    ["name\nWaiting\nStaff, manner\n", "sep=,\nname\nWaiting\nStaff, manner\n", 'Waiting\n"Staff, manner"\n'],
)
def test_single_column_keeps_commas_in_names(tmp_path, content):
    (tmp_path / "a.csv").write_text(content)
    assert list(read_categories(tmp_path / "a.csv")) == list(EXPECTED)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ([], "from 1 to 200"),
        (["Tax", "tax "], "more than once"),
        ({"": "Any tax"}, "has no name"),
        ([["Our codes"], ["Name"], ["Tax"]], "Add a header"),
        (5, "must be a dictionary"),
        ([["1", "Tax", "Any tax"]], "Add a header"),
    ],
)
def test_read_categories_rejects_invalid_input(source, message):
    with pytest.raises(ValueError, match=message):
        read_categories(source)


@pytest.mark.parametrize(
    ("labels", "cells"),
    [
        (["A/B", "Law and order"], ["A/B", "law and order / a/b.", "-"]),
        (["A/B", "Law and order"], ["['A/B']", "['Law and order' 'A/B']", "[]"]),
        (["5", "50"], ["5.0", "50; 5", "0"]),
    ],
)
def test_label_column_forms_give_the_same_codes(labels, cells):
    actual = expand_label_columns(pd.DataFrame({"Codes": cells}), labels)
    assert actual.to_numpy().tolist() == [["1", "0"], ["1", "1"], ["0", "0"]]


def test_label_column_reports_blanks_and_other_labels():
    with pytest.warns(UserWarning, match="ignored: sport"), pytest.warns(UserWarning, match="no category"):
        actual = expand_label_columns(pd.DataFrame({"label": ["", "Tax|Sport", "?", "Tax"]}), ["Tax"])
    assert actual.Tax.tolist() == ["0", "1", "", "1"]


def test_label_column_with_an_unread_end_is_refused():
    with pytest.raises(ValueError, match="not coded"):
        expand_label_columns(pd.DataFrame({"label": ["Tax"] * 60 + [""] * 20}), ["Tax"])
