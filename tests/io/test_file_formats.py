"""Files of statistics packages, word processors and other programs, and text in other languages."""

import io
import json
import tarfile
from compression import zstd

import docx
import numpy as np
import pandas as pd
import pyreadstat
import pytest
from distributed import Client
from docx.oxml import parse_xml

from dedicom import open_corpus, read_corpus
from dedicom.io.dates import parse_dates
from dedicom.io.slices import convert_to_slices

DATES = pd.to_datetime(["2020-01-01", "2020-07-01", None])
DAYS_SINCE_1960 = (DATES - pd.Timestamp("1960-01-01")).days.to_numpy()
SPSS_SECONDS = (DAYS_SINCE_1960 + 137_775) * 86_400


@pytest.mark.filterwarnings("ignore:1 of the rows")
@pytest.mark.parametrize(
    ("column_format", "numbers"),
    [
        *((name, DAYS_SINCE_1960) for name in ("%td", "%tdDD/NN/CCYY", "%-tdMon_dd,_CCYY")),
        ("%tcCCYY-NN-DD_HH:MM:SS", DAYS_SINCE_1960 * 86_400_000),
        ("%tw", [3120, 3146, np.nan]),
        ("%tm", [720, 726, np.nan]),
        ("%tq", [240, 242, np.nan]),
        ("%th", [120, 121, np.nan]),
        *((name, SPSS_SECONDS) for name in ("MOYR8", "QYR8", "WKYR10", "DATE11", "YMDHMS20")),
    ],
)
def test_stata_and_spss_date_formats_are_converted(column_format, numbers, tmp_path):
    write, path = (
        (pyreadstat.write_dta, "a.dta") if column_format[0] == "%" else (pyreadstat.write_sav, "a.sav")
    )
    write(
        pd.DataFrame({"text": "a", "date": numbers}), tmp_path / path, variable_format={"date": column_format}
    )
    slices = read_corpus(tmp_path / path, by="date", freq="day").slice
    assert slices[:2].tolist() == ["2020-01-01", "2020-07-01"] and pd.isna(slices[2])


@pytest.mark.parametrize(
    ("raw_date", "expected"),
    [
        *(
            (f"04/03/2020{trailing_text}", "2020-03-04")
            for trailing_text in (" - 10:30", " 12h30", " 10:30 SGT", ", noon")
        ),
        ("04.03.2020.", "2020-03-04"),
        ("4. 3. 2020.", "2020-03-04"),
        ("04/03/20 12h30", "2020-03-04"),
        ("Posted on 04/03/2020", "2020-03-04"),
        ("2020-03-04 10:30 SGT", "2020-03-04"),
        ("2020-W02", "2020-01-06"),
        ("2020W023", "2020-01-08"),
        ("3 set 2020", "2020-09-03"),
        ("3 paź 2020", "2020-10-03"),
        ("3 out 2020", "2020-10-03"),
        ("3 mai 2020", "2020-05-03"),
        ("set 2020", "2020-09-01"),
        ("Tuesday 3rd of March 2020", "2020-03-03"),
        ("03MAR2020", "2020-03-03"),
    ],
)
def test_date_format_is_parsed(raw_date, expected):
    assert parse_dates(pd.Series([raw_date]), dayfirst=True)[0] == pd.Timestamp(expected)


def test_school_years_are_not_parsed_as_months():
    years = [f"{year}-{year % 100 + 1:02}" for year in range(2001, 2013)]
    assert list(convert_to_slices(years)) == years and list(convert_to_slices(years[:5])) == years[:5]


def test_ambiguous_dates_in_memory_suggest_to_datetime():
    with pytest.raises(ValueError, match=r"pd\.to_datetime"):
        convert_to_slices(["04/03/2020", "05/03/2020"])


def test_kept_identifiers_preserve_their_case(dedicom, news, tmp_path):
    ids = [f"x{i // 2}{'aA'[i % 2]}" for i in range(600)]
    news.assign(id=ids).to_csv(tmp_path / "a.csv")
    dedicom("fit", tmp_path / "a.csv", "-k", 4, "--keep", "id", "--cluster", "id", "--out", tmp_path / "out")
    assert pd.read_csv(tmp_path / "out/documents.csv").id.tolist() == ids
    assert "600 clusters" in (tmp_path / "out/methods.md").read_text()


@pytest.mark.parametrize("suffix", ["dta", "sav", "parquet"])
def test_value_labels_keep_their_order_and_numeric_columns_stay_numeric(suffix, tmp_path):
    table = pd.DataFrame({"text": "a", "level": [3, 1, 2, 1, 3, 2], "age": [20, 35, 50, 65, 70, 99]})
    labels = {"level": {1: "Low", 2: "Medium", 3: "High"}, "age": {70: "70 or older", 99: "Refused"}}
    path = tmp_path / f"a.{suffix}"
    if suffix == "parquet":
        levels = pd.Categorical(table.level.map(labels["level"]), labels["level"].values(), ordered=True)
        table.assign(level=levels, age=table.age.mask(table.age == 99)).to_parquet(path)
    else:
        getattr(pyreadstat, f"write_{suffix}")(table, path, variable_value_labels=labels)
    for corpus in (
        read_corpus(path, by="level", keep=["age", "level"]),
        open_corpus(path, by="level", keep=["age", "level"]),
    ):
        assert (
            list(corpus.slice.cat.categories)
            == list(corpus.level.cat.categories)
            == ["Low", "Medium", "High"]
        )
        assert corpus.slice.cat.ordered and corpus.slice[0] == "High"
        assert np.array_equal(corpus.age, [20, 35, 50, 65, 70, np.nan], equal_nan=True)


@pytest.mark.filterwarnings("ignore:1 of the rows")
@pytest.mark.parametrize(
    ("labels", "slice_count"), [("2019 2020", 2), ("Labour SNP", 2), ("CDU SPD", 2), ("ZA BW", 3)]
)
def test_na_is_missing_except_among_countries(labels, slice_count, tmp_path):
    column = [*labels.split(), "NA"]
    pd.DataFrame({"text": "a", "by": column}).to_csv(tmp_path / "a.csv")
    assert (
        read_corpus(tmp_path / "a.csv", by="by").slice.nunique()
        == len(convert_to_slices(column).categories)
        == slice_count
    )


def test_surveymonkey_subheader_is_skipped_and_curly_quotes_match(tmp_path):
    question = "What’s the one thing that we could do to make your next visit better?"
    (tmp_path / "a.csv").write_text(
        f"Respondent ID,Age,{question}\n,Response,Open-Ended Response\n1,old,Parking\n", "utf-8"
    )
    corpus = read_corpus(tmp_path / "a.csv", text=question.replace("’", "'"), by="age")
    assert corpus.to_numpy().tolist() == [["Parking", "old"]]
    with pytest.raises(ValueError, match=question[:-1]):
        read_corpus(tmp_path / "a.csv")


def test_word_text_includes_insertions_and_excludes_deletions(tmp_path):
    def encode_run(text, tag="t"):
        return f'<w:r><w:{tag} xml:space="preserve">{text} </w:{tag}></w:r>'

    text_by_tag = {
        "ins": "inserted",
        "smartTag": "tagged",
        "fldSimple": "field",
        "moveFrom": "moved",
        "moveTo": "moved",
    }
    paragraph_xml = "".join(f"<w:{tag}>{encode_run(text)}</w:{tag}>" for tag, text in text_by_tag.items())
    paragraph_xml += f"<w:del>{encode_run('deleted', 'delText')}</w:del><w:sdt><w:sdtContent>{encode_run('answer')}</w:sdtContent></w:sdt>"
    document = docx.Document()
    document.add_paragraph("First")._p.addnext(
        parse_xml(f"<w:p {docx.oxml.ns.nsdecls('w')}>{paragraph_xml}</w:p>")
    )
    document.add_table(1, 2).cell(0, 1).text = "cell"
    document.save(tmp_path / "a.docx")
    assert read_corpus(tmp_path / "a.docx").text[0].split() == [
        "First",
        "inserted",
        "tagged",
        "field",
        "moved",
        "answer",
        "cell",
    ]


NEW_NEXIS_TEMPLATE = "{0} rise\nThe Gazette\nMarch {1}, 2020 Wednesday\nCopyright 2020 The Gazette\n"
NEW_NEXIS_TEMPLATE += "Section: NEWS; Pg. 2\nLength: 5 words\nBody\n"
NEW_NEXIS_TEMPLATE += (
    "{0} rose again.\nClassification\nLanguage: ENGLISH\nLoad-Date: April 1, 2020\nEnd of Document\n"
)
OLD_NEXIS_TEMPLATE = "\n   {1} of 9 DOCUMENTS\n\n  The Gazette\n\n  March {1}, 2020 Wednesday\n\n{0} rise\n\nSECTION: NEWS; Pg. 2\n\n"
OLD_NEXIS_TEMPLATE += "LENGTH: 5 words\n\n{0} rose again.\n\nLOAD-DATE: April 1, 2020\n\nLANGUAGE: ENGLISH\n"


@pytest.mark.parametrize(
    ("template", "name"),
    [(NEW_NEXIS_TEMPLATE, "a.docx"), (NEW_NEXIS_TEMPLATE, "a.txt"), (OLD_NEXIS_TEMPLATE, "a.TXT")],
)
@pytest.mark.parametrize("is_in_directory", [False, True])
def test_nexis_export_has_a_row_per_article(template, name, is_in_directory, tmp_path):
    text = template.format("Rents", 4) + template.format("Fares", 5)
    if name == "a.docx":
        document = docx.Document()
        for line in text.splitlines():
            document.add_paragraph(line)
        document.save(tmp_path / name)
    else:
        (tmp_path / name).write_text(text)
    corpus = read_corpus(
        tmp_path if is_in_directory else tmp_path / name, by="date", keep=["source", "section"]
    )
    assert corpus.text.tolist() == ["Rents rise\nRents rose again.", "Fares rise\nFares rose again."]
    assert corpus.iloc[1, 1:].tolist() == ["2020-03-05", "The Gazette", "NEWS; Pg. 2"]


TRANSCRIPTS = {
    "a.srt": "1\n00:00:01,000 --> 00:00:05,695\nP1: Is it <i>open</i>?\n\n2\n00:00:06,000 --> 00:00:08,000\nP2: Note: yes,\nuntil five\n",
    "a.vtt": "WEBVTT\n\n00:01.000 --> 00:05.695\n<v P1>Is it open?</v>\n\n00:06.000 --> 00:08.000\n<v P2>Note: yes, until five\n",
    "android.txt": "3/25/20, 9:05\u202fPM - Messages are encrypted.\n3/25/20, 9:06\u202fPM - P1: Is it open?\n"
    "3/26/20, 9:07 AM - P2: Note: yes,\nuntil five",
    "_chat.txt": "[25.03.20, 21:06:01] P1: Is it open?\r\n\u200e[26.03.20, 09:07:00] P2: Note: yes,\r\nuntil five\r\n",
}


@pytest.mark.parametrize("name", TRANSCRIPTS)
def test_captions_and_chats_have_a_row_per_utterance(name, tmp_path):
    (tmp_path / name).write_text(TRANSCRIPTS[name], "utf-8-sig", newline="")
    corpus = read_corpus(tmp_path / name, by="date" if name.endswith("txt") else "file", keep="speaker")
    assert corpus.text.str.replace("\n", " ").tolist() == ["Is it open?", "Note: yes, until five"]
    assert corpus.speaker.tolist() == ["P1", "P2"] and corpus.slice[1] in ("a", "2020-03-26")


def test_ris_file_has_a_row_per_reference(tmp_path):
    (tmp_path / "a.ris").write_text(
        "TY  - JOUR\nTI  - Bees\nAB  - They fly.\nPY  - 2019\nDA  - MAR 4\nT2  - Apis\nER  - \n\n"
        "TY  - JOUR\nT1  - Wasps\nN2  - They sting.\nY1  - 2020/05/06/\nJO  - Vespa\nER  - \n"
    )
    corpus = read_corpus(tmp_path / "a.ris", by="date", freq="day", keep=["year", "journal"])
    assert corpus.to_numpy().tolist() == [
        ["Bees\nThey fly.", "2019-03-04", 2019, "Apis"],
        ["Wasps\nThey sting.", "2020-05-06", 2020, "Vespa"],
    ]


def test_unsupported_format_error_names_an_alternative(tmp_path):
    (tmp_path / "Factiva.htm").write_text("<html><p>Rents rise</p></html>")
    for path in (tmp_path, tmp_path / "Factiva.htm"):
        with pytest.raises((ValueError, OSError), match=r"\.htm files.*CSV"):
            read_corpus(path)


@pytest.mark.parametrize("suffix", ["tar", "tgz", "tar.gz", "tar.xz", "tar.zst"])
def test_tar_members_are_all_read(suffix, tmp_path):
    with tarfile.open(
        path := tmp_path / f"a.{suffix}", "w:" + {"tar": "", "tgz": "gz"}.get(suffix, suffix[4:])
    ) as archive:
        for name in ("./bees/1.txt", "./wasps/2.txt"):
            member = tarfile.TarInfo(name)
            member.size = 4
            archive.addfile(member, io.BytesIO(b"buzz"))
    assert read_corpus(path, by="folder").to_numpy().tolist() == [["buzz", "bees"], ["buzz", "wasps"]]
    assert list(open_corpus(path).text) == ["buzz", "buzz"]


@pytest.mark.filterwarnings("ignore:1 of the rows")
def test_zstandard_is_decompressed_and_unrequested_binary_column_is_not_decoded(tmp_path):
    (tmp_path / "a.jsonl.zst").write_bytes(zstd.compress('{"text": "é"}\n{"text": "b"}\n'.encode()))
    assert read_corpus(tmp_path / "a.jsonl.zst").text.tolist() == ["é", "b"]
    pd.DataFrame({"text": ["a", None], "image": [b"\xff\xfe", b"\x89"]}).to_parquet(tmp_path / "a.parquet")
    assert read_corpus(tmp_path / "a.parquet").text.tolist() == ["a", ""]


@pytest.fixture
def slack_export(tmp_path):
    (tmp_path / "general").mkdir()
    (tmp_path / "channels.json").write_text(json.dumps([{"id": "C1", "name": "general"}]))
    (tmp_path / "canvases.json").write_text("[]")
    (tmp_path / "general/2020-03-04.json").write_text(
        json.dumps([{"text": "Hello", "ts": "1583316000.0002"}])
    )
    return tmp_path


def test_table_without_text_is_skipped_with_a_warning(slack_export):
    with pytest.warns(match="Skipped (channels|canvases).json"):
        assert read_corpus(slack_export, by="ts", freq="day").to_numpy().tolist() == [["Hello", "2020-03-04"]]
    with pytest.raises(ValueError, match="no column 'body'"):
        read_corpus(slack_export, text="body")
    with pytest.raises(ValueError, match="no column 'date'"), pytest.warns(match="Skipped"):
        read_corpus(slack_export, by="date")


def test_dask_worker_warnings_reach_the_caller(slack_export):
    with (
        Client(n_workers=1, host="127.0.0.1", dashboard_address=None),
        pytest.warns(match="Skipped (channels|canvases).json"),
    ):
        assert len(open_corpus(slack_export)) == 1


def test_damaged_document_is_skipped_unless_it_is_alone(tmp_path):
    (tmp_path / "a.pdf").write_bytes(b"%PDF-1.4 and no more")
    with pytest.raises(ValueError, match=r"a\.pdf"):
        read_corpus(tmp_path)
    (tmp_path / "b.txt").write_text("Fine")
    with pytest.warns(match=r"Skipped a\.pdf"):
        assert read_corpus(tmp_path).text.tolist() == ["Fine"]


@pytest.mark.parametrize(
    "prefix",
    ["25.3.2020 klo 09.05 - ", "25. 03. 20 09:05 - ", "25.03.20, 9:05 nachm. - ", "[2020/3/25 下午9:05:00] "],
)
def test_chat_dates_are_parsed_in_each_files_own_format(prefix, tmp_path):
    (tmp_path / "a.txt").write_text(
        f'{prefix}P1 named the group "Trip: 2020"\n{prefix}P1: Hello <edited>\n', "utf-8"
    )
    (tmp_path / "b.txt").write_text("3/4/20, 9:05 AM - P2: Hi\n3/25/20, 9:05 AM - P2: Bye")
    corpus = read_corpus(tmp_path, by="date", freq="month")
    assert corpus.text.tolist() == ["Hello", "Hi", "Bye"] and set(corpus.slice) == {"2020-03"}


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["p one (she/her): Yes", "P, Two: No"], ["p one (she/her)", "P, Two"]),
        (["Remember: milk", "Yes", "No"], []),
    ],
)
def test_caption_prefix_is_a_speaker_if_most_captions_have_one(lines, expected, tmp_path):
    (tmp_path / "a.srt").write_text(
        "".join(f"{i + 1}\n00:00:0{i},000 --> 00:00:0{i},900\n{line}\n\n" for i, line in enumerate(lines))
    )
    assert read_corpus(tmp_path / "a.srt", keep="speaker").speaker.dropna().tolist() == expected


def test_bare_year_has_no_month_and_leading_weekday_is_ignored(tmp_path):
    (tmp_path / "a.txt").write_text(
        "TY - JOUR\nTI - Bees\nPY - 2019\nER -\nTY - JOUR\nTI - Wasps\nPY - 2019\nDA - MAY-JUN\n"
    )
    (tmp_path / "b.txt").write_text(
        NEW_NEXIS_TEMPLATE.replace("March {1}, 2020 Wednesday", "Dienstag 7. Mai 2019").format("Rents")
    )
    with pytest.warns(match="1 of the rows have no readable date"):
        corpus = read_corpus(tmp_path, by="date", freq="month")
    assert (
        corpus.text.str[:5].tolist() == ["Bees", "Wasps", "Rents"]
        and corpus.slice.tolist()[1:] == ["2019-05"] * 2
    )


@pytest.mark.filterwarnings("ignore:Skipped")
def test_kept_field_missing_from_one_file_is_blank(slack_export):
    (slack_export / "general/2020-03-05.json").write_text(json.dumps([{"text": "Hi", "user": "U1"}]))
    with pytest.warns(match="2020-03-04.json has no user"):
        corpus = read_corpus(slack_export, by="folder", keep="user")
    assert corpus.slice.tolist() == ["general"] * 2 and corpus.user.fillna("").tolist() == ["", "U1"]
