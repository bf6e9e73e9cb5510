import gzip
from pathlib import Path

import pandas as pd
import pytest
from openpyxl import Workbook

from dedicom import read_corpus
from dedicom.io.slices import convert_to_slices

CLEAN_TABLE = pd.DataFrame(
    {
        "id": [1, 2, 3, 4],
        "date": ["2020-01-25", "2020-01-02", "2020-03-04", "2020-04-30"],
        "text": [
            "Le café est très bon, déjà prêt; à côté",
            'Il a dit "non"\npuis s’est levé',
            "NA",
            "Où êtes-vous allé cet été ?",
        ],
    }
)
CSV = CLEAN_TABLE.to_csv(index=False, lineterminator="\n")


def encode_csv_with_date_format(date_format):
    return (
        CLEAN_TABLE.assign(date=pd.to_datetime(CLEAN_TABLE.date).dt.strftime(date_format))
        .to_csv(index=False)
        .encode()
    )


def read_by_month(path, **options):
    return read_corpus(path, **{"text": "text", "by": "date", "freq": "month", **options})


FILE_CONTENTS = {
    "semicolons.csv": CLEAN_TABLE.to_csv(index=False, sep=";").encode(),
    "tabs.tsv": CLEAN_TABLE.to_csv(index=False, sep="\t").encode(),
    "quoted.csv": CLEAN_TABLE.to_csv(index=False, quoting=1).encode(),
    "bom.csv": CSV.encode("utf-8-sig"),
    "windows.csv": CSV.encode("cp1252"),
    "unicode.txt": CLEAN_TABLE.to_csv(index=False, sep="\t").encode("utf-16"),
    "title.csv": ('Notes, 2020 "draft\n,,\n' + CSV + ",,\n\n").encode(),
    "CASE.CSV": CSV.replace("id,date,text", "ID, Date ,TEXT").encode(),
    "odd [name].csv.gz": gzip.compress(CSV.encode()),
    "lines.jsonl": CLEAN_TABLE.to_json(orient="records", lines=True).encode(),
    "records.json": CLEAN_TABLE.to_json(orient="records").encode(),
    "table.parquet": CLEAN_TABLE.assign(date=pd.to_datetime(CLEAN_TABLE.date)).to_parquet(),
    **{
        f"date{i}.csv": encode_csv_with_date_format(date_format)
        for i, date_format in enumerate(
            [
                "%d/%m/%Y",
                "%m/%d/%y",
                "%d.%m.%Y 10:30",
                "%B %d, %Y",
                "%d-%b-%y",
                "%Y%m%d",
                "9:15 %b %d, %Y",
                "%a, %d %b %Y 23:10:00 EST",
                "%a %b %d 23:10:00 +0000 %Y",
                "%Y-%m-%dT23:00:00-08:00",
            ]
        )
    },
}


def assert_equals_clean_table(corpus):
    assert corpus.text.tolist() == CLEAN_TABLE.text.tolist()
    assert corpus.slice.tolist() == ["2020-01", "2020-01", "2020-03", "2020-04"]
    assert list(corpus.slice.cat.categories) == ["2020-01", "2020-02", "2020-03", "2020-04"]


@pytest.mark.filterwarnings("ignore:Some text is not UTF-8")
@pytest.mark.parametrize("name", FILE_CONTENTS)
def test_file_variant_equals_the_clean_table(name, tmp_path):
    (tmp_path / name).write_bytes(FILE_CONTENTS[name])
    assert_equals_clean_table(read_by_month(tmp_path / name))


def test_workbook_cover_sheet_and_title_are_skipped(tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx") as workbook:
        pd.DataFrame({"About": ["notes"]}).to_excel(workbook, sheet_name="cover")
        CLEAN_TABLE.assign(date=pd.to_datetime(CLEAN_TABLE.date)).to_excel(
            workbook, sheet_name="data", startrow=3, index=False
        )
    assert_equals_clean_table(read_by_month(tmp_path / "a.xlsx"))


def test_multiple_files_are_concatenated_once_each(tmp_path):
    CLEAN_TABLE[:2].to_csv(tmp_path / "a.csv")
    CLEAN_TABLE[2:].to_parquet(tmp_path / "b.parquet")
    for paths in (tmp_path, tmp_path / "*", [tmp_path / "a.csv", tmp_path / "b.parquet", tmp_path / "a.csv"]):
        assert_equals_clean_table(read_by_month(paths))


def test_directory_of_texts_is_sliced_by_subdirectory(tmp_path):
    for name in ("sport/one.txt", "Art/two.md", "sport/.hidden.txt"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(Path(name).stem)
    assert read_corpus(tmp_path, by="folder").to_numpy().tolist() == [["two", "Art"], ["one", "sport"]]


def test_unquoted_tsv_keeps_its_quotes(tmp_path):
    (tmp_path / "a.tsv").write_text('id\ttext\n1\t"Great film\n2\tsecond\n3\tsay "hi" ok\n')
    assert read_corpus(tmp_path / "a.tsv").text.tolist() == ['"Great film', "second", 'say "hi" ok']


def test_json_lines_field_may_first_appear_in_a_later_chunk(tmp_path):
    (tmp_path / "a.jsonl").write_text('{"text": "a"}\n' * 12_000 + '{"Text": ["b", "c"], "stars": 5}\n')
    with pytest.warns(match="no stars"):
        assert read_corpus(tmp_path / "a.jsonl", by="stars").iloc[-1].tolist() == ["b\nc", "5"]


def test_two_digit_year_is_in_the_past(tmp_path):
    (tmp_path / "a.csv").write_text("date,text\n13.04.65,a\n")
    assert read_by_month(tmp_path / "a.csv").slice[0] == "1965-04"


def test_single_column_csv_keeps_its_commas(tmp_path):
    (tmp_path / "a.csv").write_text("text\nred, white; blue\n")
    assert read_corpus(tmp_path / "a.csv").text.tolist() == ["red, white; blue"]


def test_encoding_is_detected_from_a_late_non_ascii_line(tmp_path):
    (tmp_path / "a.csv").write_bytes(
        ("id,text\n" + "1,plain words\n" * 50_000 + f"2,{CLEAN_TABLE.text[3]}\n").encode("cp1252")
    )
    assert read_corpus(tmp_path / "a.csv").text.iloc[-1] == CLEAN_TABLE.text[3]


def test_slice_labels_ignore_case_and_sort_numerically(tmp_path):
    (tmp_path / "a.csv").write_text("text,kind,stars\na,Sport,10\nb,sport ,9\nc,Sport,10\n")
    assert read_corpus(tmp_path / "a.csv", by="kind").slice.tolist() == ["Sport"] * 3
    assert list(read_corpus(tmp_path / "a.csv", by="stars").slice.cat.categories) == ["9", "10"]


def test_rows_without_text_or_date_are_kept_and_reported(tmp_path):
    (tmp_path / "a.csv").write_text("date,text\n2020-01-01,\n\nsoon,b\n2020-01-03,c\n")
    with pytest.warns() as warning_records:
        corpus = read_by_month(tmp_path / "a.csv")
    assert [str(record.message)[-12:] for record in warning_records] == ["a.csv row 1.", "a.csv row 3."]
    assert corpus.slice.isna().tolist() == [False, True, False]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Title\nday,body\n1,a\n", "no column 'text', 'date'. The columns are: day, body"),
        ("date,text\n01/02/2020,a\n", "--dayfirst"),
        ("date,text\n13/02/2020,a\n02/13/2020,b\n", "mix day-first"),
        ("date,text\nsport,a\n", "readable dates"),
        ("date,text\n2020-01-01,a, b\n", "row 1 has more fields"),
        ("date,text\n2020-01-01,a,,b\n", "row 1 has more fields"),
        ("date,text\n3/4,a\nMarch 4-5,b\n", "readable dates"),
        ("date,text,TEXT,text\n2020-01-01,a,b,c\n", "2 columns"),
        ("date,text\n0202-01-01,a\n0203-01-01,a\n0204-01-01,a\n2020-01-01,b\n", "limit|readable"),
        ('date,text\n2020-01-01,"a\n2020-01-02,say "b" now\n', "line 2 has a stray quote"),
        ("date,text\n20-03-14,a\n", "begin with the year"),
        ("date,text\n2020,a\n", "only years"),
        ("date,text\n", "no rows"),
        ("", "empty"),
    ],
)
def test_invalid_file_error_names_the_cause(content, message, tmp_path):
    (tmp_path / "a.csv").write_text(content)
    with pytest.raises(ValueError, match=message):
        read_by_month(tmp_path / "a.csv")


def test_dayfirst_resolves_ambiguous_dates(tmp_path):
    (tmp_path / "a.csv").write_text("date,text\n01/02/2020,a\n")
    assert read_by_month(tmp_path / "a.csv", dayfirst=True).slice[0] == "2020-02"
    assert read_by_month(tmp_path / "a.csv", dayfirst=False).slice[0] == "2020-01"


@pytest.mark.parametrize(
    ("freq", "expected"),
    [
        ("day", "1795-01-02"),
        ("week", "1794-12-29"),
        ("quarter", "1795Q1"),
        ("year", "1795"),
        ("decade", "1790s"),
    ],
)
def test_freq_determines_the_slice_name(freq, expected, tmp_path):
    (tmp_path / "a.csv").write_text("date,text\n1795-01-02,a\n1801-01-01,b\n")
    assert read_by_month(tmp_path / "a.csv", freq=freq).slice.cat.categories[0] == expected


def test_period_slices_include_empty_periods():
    assert list(convert_to_slices(pd.PeriodIndex(["2020-01", "2020-04"], freq="M")).codes) == [0, 3]


def test_merged_cells_have_a_value_only_in_the_first(tmp_path, recwarn):
    workbook = Workbook()
    for row in (["Answers"], ["date", "text"], [2020, "first"], [None, "second"], [2021, "third"]):
        workbook.active.append(row)
    workbook.active.merge_cells("A1:B1")
    workbook.active.merge_cells("A3:A4")
    workbook.save(tmp_path / "merged.xlsx")
    corpus = read_corpus(tmp_path / "merged.xlsx", text="text", keep=["date"])
    assert corpus.text.tolist() == ["first", "second", "third"]
    assert corpus.date.isna().tolist() == [False, True, False] and corpus.date[2] == 2021
    assert not [warning for warning in recwarn if "merged_cells" in str(warning.message)]
