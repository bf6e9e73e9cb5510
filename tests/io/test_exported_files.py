"""Files as other programs export them."""

import json
import sys
import zipfile

import docx
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest
from matplotlib.figure import Figure

from dedicom import TopicModel, open_corpus, read_corpus
from dedicom.io.slices import convert_to_slices


def write_files(directory, contents):
    """Write `contents`, a mapping from relative paths to text, and return the last path."""
    for name, content in contents.items():
        path = directory / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content, encoding="utf-8")
    return path


def read_texts(path, **options):
    return read_corpus(path, **options).text.tolist()


@pytest.mark.parametrize(
    "files",
    [
        {"a.csv": "text\nbee", "b.csv": "text\ngoal"},
        {"in/a.txt": "bee", "in/b.txt": "goal", "__MACOSX/in/._a.txt": "x"},
    ],
)
def test_zip_members_are_all_read(tmp_path, files):
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    assert read_texts(tmp_path / "all.zip") == ["bee", "goal"]


@pytest.mark.parametrize("suffix", ["json", "parquet"])
def test_nested_fields_are_selected_by_dotted_name(tmp_path, suffix):
    table = pd.DataFrame({"text": ["bee", "goal"], "style": [{"Format": "Print"}, {"Format": "Audio"}]})
    path = tmp_path / f"reviews.{suffix}"
    if suffix == "json":
        table.to_json(path, orient="records")
    else:
        table.to_parquet(path)
    assert read_corpus(path, by="style.Format").slice.tolist() == ["Print", "Audio"]
    with pytest.raises(ValueError, match=r"style\.Format"):
        read_corpus(path, by="style")


def test_survey_metadata_rows_are_skipped(tmp_path):
    rows = 'StartDate,Q1\nStart Date,"What do you like, if anything?"\n"{""ImportId"":""startDate""}","{""ImportId"":""QID1""}"\n'
    assert read_texts(write_files(tmp_path, {"s.csv": rows + "2020-01-05,bee"}), text="Q1") == ["bee"]


@pytest.mark.parametrize(
    "days", [["1995-03-01", "1999-12-31"], ["1970-03-05", "1971-01-02"], ["1965-01-01", "2020-01-01"]]
)
def test_epoch_milliseconds_are_parsed(tmp_path, days):
    timestamps = [int(pd.Timestamp(day).timestamp() * 1000) for day in days]
    path = write_files(
        tmp_path, {"a.json": json.dumps([{"text": "bee", "date": timestamp} for timestamp in timestamps])}
    )
    assert read_corpus(path, by="date", freq="month").slice.tolist() == [day[:7] for day in days]


@pytest.mark.parametrize(
    ("raw_date", "expected"),
    [
        ("2023/01/15 3:45:12 PM GMT+1", "2023-01"),
        ("Sun Jan 15 22:19:45 PST 2023", "2023-01"),
        ("Sun, 15 Jan 2023 16:39:00 -0800 (PST)", "2023-01"),
        ("15. Januar 2023", "2023-01"),
        ("15 janvier 2023", "2023-01"),
        ("Mar-20", "2020-03"),
    ],
)
def test_exported_date_formats_are_parsed(tmp_path, raw_date, expected):
    path = write_files(tmp_path, {"a.csv": f'text,date\nbee,"{raw_date}"'})
    assert read_corpus(path, by="date", freq="month").slice.tolist() == [expected]


def test_binary_parquet_column_is_decoded(tmp_path):
    pq.write_table(pa.table({"text": ["café".encode()]}), tmp_path / "a.parquet")
    assert read_texts(tmp_path / "a.parquet") == ["café"]


def test_parquet_reader_loads_only_requested_columns(tmp_path, monkeypatch):
    pd.DataFrame({"text": ["bee"], **{f"unused{i}": ["x"] for i in range(20)}}).to_parquet(
        tmp_path / "a.parquet"
    )
    requested_columns = set()
    original_iter_batches = pq.ParquetFile.iter_batches

    def record_columns(*arguments, **options):
        requested_columns.update(options["columns"])
        return original_iter_batches(*arguments, **options)

    monkeypatch.setattr(pq.ParquetFile, "read", None)
    monkeypatch.setattr(pq.ParquetFile, "iter_batches", record_columns)
    assert read_texts(tmp_path / "a.parquet") == ["bee"]
    assert requested_columns == {"text"}


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        (["Mar 2020", "Jan 2020", "Feb 2020"], ["2020-01", "2020-02", "2020-03"]),
        (["March", "January", "April"], ["January", "February", "March", "April"]),
        ([2013, 2010, 2011], ["2010", "2011", "2012", "2013"]),
    ],
)
def test_slices_are_in_calendar_order_with_gaps(labels, expected):
    assert list(convert_to_slices(labels).categories) == expected


def test_outlier_date_has_no_slice(tmp_path):
    rows = [f"bee,2020-{month:02}-05" for month in range(1, 13)] * 3 + ["bee,1900-01-01"]
    with pytest.warns(UserWarning, match="far from all the others.*row 37"):
        slices = read_corpus(
            write_files(tmp_path, {"a.csv": "\n".join(["text,date", *rows])}), by="date", freq="month"
        ).slice
    assert len(slices.cat.categories) == 12 and slices.isna().tolist() == [False] * 36 + [True]


def test_glob_matches_are_read_and_named_uniquely(tmp_path):
    write_files(
        tmp_path,
        {
            "a/2020/data.csv": "text\nbee",
            "a/2021/data.csv": "text\ngoal",
            "x.txt": "one\ntwo",
            "y.txt": "three",
        },
    )
    assert open_corpus(tmp_path / "a/*/*.csv").file.tolist() == ["2020/data.csv", "2021/data.csv"]
    assert read_texts(tmp_path / "*.txt") == ["one\ntwo", "three"]


def test_hidden_worksheet_is_skipped_with_a_warning(tmp_path):
    workbook = openpyxl.Workbook()
    for sheet, text in ((workbook.active, "bee"), (workbook.create_sheet("Drafts"), "goal")):
        sheet.append(["text"])
        sheet.append([text])
    workbook["Drafts"].sheet_state = "hidden"
    workbook.save(tmp_path / "a.xlsx")
    with pytest.warns(UserWarning, match="'Drafts'.*hidden"):
        assert read_texts(tmp_path / "a.xlsx") == ["bee"]


@pytest.mark.parametrize(
    ("content", "column"),
    [
        ('id,"What do you like, if anything?"\n1,bee', "What do you like, if anything?"),
        ("id;Preis, netto;text\n1;2,50;bee", "text"),
        ("City, State\ttext\nAustin, TX\tbee", "text"),
        ('"a|b","say ""hi""","two\nlines",text\n1,2,3,bee', "text"),
        ('id,"two\nlines"\n1,bee', "two lines"),
    ],
)
def test_header_may_contain_delimiters_quotes_and_newlines(tmp_path, content, column):
    assert read_texts(write_files(tmp_path, {"a.csv": content}), text=column) == ["bee"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", '{"text": "bee"}\n{"text": "goal"}\n'),
        ("tweets", '{"text": "bee"}\n{"text": "goal"}\n'),
        ("a.json", '{"meta": {"n": 2}, "data": [{"text": "bee"}, {"text": "goal"}]}'),
        ("a.jsonl", '{"text": "bee \\ud83d"}\n{"text": "goal"}'),
    ],
)
def test_json_records_are_found_in_any_layout(tmp_path, name, content):
    assert [text.split()[0] for text in read_texts(write_files(tmp_path, {name: content}))] == ["bee", "goal"]


def test_parquet_partition_supplies_a_column(tmp_path):
    pd.DataFrame({"text": ["bee", "goal"], "year": [2020, 2021]}).to_parquet(
        tmp_path / "set", partition_cols=["year"]
    )
    assert read_corpus(tmp_path / "set", by="year").to_numpy().tolist() == [["bee", "2020"], ["goal", "2021"]]


def test_number_among_texts_gets_zero_shares(news):
    assert TopicModel(4).fit_transform([42, *news.text])[0].sum() == 0


def test_pdf_and_word_text_is_extracted(tmp_path, monkeypatch):
    page, document = Figure(), docx.Document()
    page.savefig(tmp_path / "c.pdf")
    page.text(0.1, 0.5, "Bees make honey.")
    page.savefig(tmp_path / "a.pdf")
    document.add_paragraph("A late goal.")
    document.add_table(1, 1).cell(0, 0).text = "In a table."
    document.save(tmp_path / "b.docx")
    with pytest.warns(UserWarning) as warning_records:
        assert read_texts(tmp_path) == ["Bees make honey.", "A late goal.\n\nIn a table.", ""]
    assert any("c.pdf has no text" in str(record.message) for record in warning_records)
    assert read_texts(tmp_path / "a.pdf") == ["Bees make honey."]
    monkeypatch.setitem(sys.modules, "pypdfium2", None)
    with pytest.raises(ValueError, match="formats extra"):
        read_corpus(tmp_path / "a.pdf")


@pytest.mark.parametrize("suffix", ["dta", "sav"])
def test_stata_and_spss_value_labels_are_applied(tmp_path, suffix):
    table = pd.DataFrame({"text": ["café", "goal"], "party": [1, 2]})
    write = getattr(pyreadstat, f"write_{suffix}")
    write(table, str(tmp_path / f"a.{suffix}"), variable_value_labels={"party": {1: "Left", 2: "Right"}})
    assert read_corpus(tmp_path / f"a.{suffix}", by="party").to_numpy().tolist() == [
        ["café", "Left"],
        ["goal", "Right"],
    ]


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
@pytest.mark.parametrize("ids", [[1, 2, 3], ["a", "b", "c"]])
def test_data_cell_equal_to_a_column_name_is_not_a_header(tmp_path, suffix, ids):
    table = pd.DataFrame({"id": ids, "type": ["text", "image", "text"], "body": ["Hello", "", "Bye"]})
    file = tmp_path / f"a.{suffix}"
    write = table.to_csv if suffix == "csv" else table.to_excel
    write(file, index=False)
    with pytest.raises(ValueError, match=r"no column 'text'\. The columns are: id, type, body"):
        read_corpus(file)


def test_header_is_found_below_a_title_of_equal_width(tmp_path):
    assert read_texts(write_files(tmp_path, {"a.csv": "Exported,2020-01-01\nid,text\n1,bee"})) == ["bee"]


def test_directory_is_read_as_tables_only_if_one_has_the_text_column(tmp_path):
    write_files(tmp_path, {"README.md": "Read me", "LICENSE.txt": "Free", "data.csv": "text\nbee"})
    with pytest.warns(UserWarning, match="Skipped 2"):
        assert read_texts(tmp_path) == ["bee"]
    write_files(tmp_path, {"data.csv": "file,author\nREADME.md,x"})
    with pytest.warns(UserWarning, match="Skipped 1"):
        assert read_texts(tmp_path) == ["Free", "Read me"]


@pytest.mark.parametrize("suffix", ["csv", "jsonl"])
def test_stored_column_takes_precedence_over_a_partition(tmp_path, suffix):
    rows = {"csv": "text,wave\nbee,first", "jsonl": '{"text": "bee", "wave": "first"}'}[suffix]
    file = write_files(tmp_path, {f"wave=export/site=north/a.{suffix}": rows})
    assert read_corpus(file, keep=["wave", "site"]).iloc[0, 2:].tolist() == ["first", "north"]


@pytest.mark.parametrize(
    ("labels", "freq", "expected"),
    [
        ("1970 1980 1990 2000", "decade", "1970s 1980s 1990s 2000s"),
        ("1970 2020 2020 2021", "decade", "1970s 2020s 2020s 2020s"),
        ("1900" + " 1910 1920 1930" * 9, "decade", "1900s" + " 1910s 1920s 1930s" * 9),
        ("202003040915 202004051015", "month", "2020-03 2020-04"),
        ("2020030409 2020040510", "month", "2020-03 2020-04"),
        ("202003040915 199999999999", "year", "1976 1976"),  # milliseconds
        ("101-A-01 102-B-01", None, "101-A-01 102-B-01"),
    ],
)
def test_ambiguous_labels_get_the_expected_slices(tmp_path, labels, freq, expected):
    pd.DataFrame({"text": "bee", "when": labels.split()}).to_csv(tmp_path / "a.csv")
    assert read_corpus(tmp_path / "a.csv", by="when", freq=freq).slice.tolist() == expected.split()


def test_empty_path_list_is_an_error():
    with pytest.raises(ValueError, match="No files"):
        open_corpus([])
