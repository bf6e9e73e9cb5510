"""Mail, bibliographic records, Nexis articles, captions, and the export formats that are refused."""

import gzip
import mailbox
from email.message import EmailMessage

import docx
import pytest

from dedicom import open_corpus, read_corpus


@pytest.fixture(params=["file", "directory"])
def read_export(request, tmp_path):
    """Return a function that saves text, and reads it by the name of its file or of its directory."""

    def read(text, name="a.txt", saved_encoding="utf-8", **options):
        (tmp_path / name).write_text(text, saved_encoding)
        return read_corpus(tmp_path / name if request.param == "file" else tmp_path, **options)

    return read


def make_mail(subject, body, **content_options):
    message = EmailMessage()
    message["From"] = '"Roe, Zoë" <Zoe@example.org>'
    message["Date"] = "Wed, 31 Mar 2021 23:30:00 -0500"
    message["Subject"] = subject
    message.set_content(body, **content_options)
    return message


@pytest.mark.parametrize("name", ["inbox.mbox", "inbox", "inbox.txt", "eml"])
def test_mail_has_a_row_per_message(tmp_path, name):
    messages = [
        make_mail("[Office] Café", "Prices rose.\nFrom May, again.", charset="latin-1", cte="8bit"),
        make_mail("Re: Café", "Дорого\n> Prices rose.", charset="koi8-r", cte="base64"),
        make_mail("Fwd: Menu", "<head><style>p {}</style></head><p>Soup &amp; bread</p>", subtype="html"),
    ]
    messages[0].add_attachment("Not the body", filename="a.txt")
    path = tmp_path / name
    if name == "eml":
        path.mkdir()
        for index, message in enumerate(messages):
            (path / f"{index}.eml").write_bytes(bytes(message))
    else:
        box = mailbox.mbox(path)
        for message in messages:
            box.add(message)
        box.close()
    corpus = read_corpus(path, by="date", freq="day", keep="sender")
    expected = ["Café\nPrices rose.\nFrom May, again.", "Дорого\n> Prices rose.", "Menu\nSoup & bread"]
    assert corpus.text.tolist() == list(open_corpus(path).text) == expected
    assert set(corpus.slice) == {"2021-03-31"} and set(corpus.sender) == {"zoe@example.org"}


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_compressed_list_archive_has_a_row_per_message(tmp_path, newline):
    header = (
        "From ann at example.org  Mon Apr  5 10:00:00 2021\nFrom: ann at example.org (Ann)\nSubject: Gate\n"
    )
    archive = f"{header}\nIt sticks.\n\nFrom the start.\nNote: daily\n\n"
    archive += f"{header}In-Reply-To: <1@x>\n\nOil it.\n{'-' * 14} next part {'-' * 14}\nAn attachment was scrubbed\n"
    (tmp_path / "2021-April.txt.gz").write_bytes(gzip.compress(archive.replace("\n", newline).encode()))
    assert read_corpus(tmp_path, by="date", keep="sender").to_numpy().tolist() == [
        ["Gate\nIt sticks.\n\nFrom the start.\nNote: daily", "2021-04-05", "ann@example.org"],
        ["Oil it.", "2021-04-05", "ann@example.org"],
    ]


def test_mail_text_on_both_sides_of_an_image_is_kept(tmp_path):
    message = make_mail("Roof", "Before")
    message.add_attachment(b"GIF89a", maintype="image", subtype="gif", disposition="inline")
    message.add_attachment("After", disposition="inline")
    (tmp_path / "a.eml").write_bytes(bytes(message))
    assert read_corpus(tmp_path / "a.eml").text.tolist() == ["Roof\nBefore\nAfter"]


def test_mail_file_without_headers_is_an_error(read_export):
    with pytest.raises(ValueError, match=r"a\.eml: a message has no headers"):
        read_export("Just a note.", "a.eml")


def test_mail_over_the_record_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("dedicom.utils.expansion.MAX_RECORD_LENGTH", 1000)
    (tmp_path / "a.mbox").write_bytes(bytes(make_mail("Long", 500 * "word\n")))
    with pytest.raises(ValueError, match="a message is longer than the limit"):
        read_corpus(tmp_path / "a.mbox")


REFERENCE_TEMPLATES = {
    "medline": "PMID- 1\nDP  - 2020 Mar 3-5\nTI  - {}\nAB  - They\n      fly.\nFAU - Roe, A\nFAU - Doe, B\nJT  - Apis\n\n",
    "wos": "PT J\nAU Roe, A\n   Doe, B\nTI {}\nSO Apis\nAB They\n   fly.\nPD MAR 3\nPY 2020\nDA 2024-01-01\nER\n\n",
    "wos_table": "J\tRoe, A; Doe, B\t{}\tApis\tThey fly.\tMAR 3\t2020\n",
    "endnote": "%0 Journal Article\n%A Roe, A\n%A Doe, B\n%T {}\n%J Apis\n%D 2020\n%8 Mar 3\n%X They\nfly.\n\n",
    "ris": "TY  - JOUR\nAU  - Roe, A\nAU  - Doe, B\nTI  - {}\nJO  - Apis\nAB  - They\nAB  - fly.\nDA  - 2020/03/03/\n",
}
REFERENCE_PREAMBLES = {"wos": "FN Web of Science\nVR 1.0\n", "wos_table": "PT\tAU\tTI\tSO\tAB\tPD\tPY\n"}


@pytest.mark.parametrize(("format_name", "template"), REFERENCE_TEMPLATES.items())
def test_references_have_the_same_columns_in_each_format(read_export, format_name, template):
    text = REFERENCE_PREAMBLES.get(format_name, "") + template.format("Bees") + template.format("Wasps")
    corpus = read_export(text, saved_encoding="utf-8-sig", by="date", keep=["year", "authors", "journal"])
    assert corpus.text.tolist() == ["Bees\nThey fly.", "Wasps\nThey fly."]
    assert corpus.iloc[1, 1:].tolist() == ["2020-03-03", 2020, "Roe, A; Doe, B", "Apis"]


def test_reference_suffix_without_records_is_an_error(read_export):
    with pytest.raises(ValueError, match=r"a\.ris: no RIS"):
        read_export("Session expired.", "a.ris")


NEXIS_HEADER = "\n\n   The Gazette\n\n   March 4, 2020 Wednesday\n   Late Edition\n\n"
NEXIS_BODY = "SMITH: It sails.\n\nLength: 40 metres\n\nUPDATE: It sank.\n\nSECTION: two is closed."


@pytest.mark.parametrize(
    ("separator", "article"),
    [
        ("{} of 2 DOCUMENTS", "Ferry\n\nSECTION: NEWS\n\nLENGTH: 5 words\n\n{}\n\nLOAD-DATE: May 1, 2020"),
        ("FOCUS - {} of 2 DOCUMENTS", "Ferry\n\n{}\n\nGRAPHIC: A ship\n\nLANGUAGE: ENGLISH"),
        (
            "{} of 2 DOCUMENTS",
            "LENGTH: 5 words\n\nHEADLINE: Ferry\n\nBODY:\n\n{}\n\n Copyright 2020 The Gazette",
        ),
        ("{} of 2 DOCUMENTS", "Ferry\n\nLENGTE: 5 woorden\n\nHIGHLIGHT: One\ntwo\n\n{}"),
        ("Dokument {} von 2", "Ferry\n\nRUBRIK: LOKAL\n\nLÄNGE: 5 Wörter\n\n{}\n\nUPDATE: 5. März 2020"),
        ("Document {} de 2", "Ferry\n\nLONGUEUR: 5 mots\n\n{}\n\nDATE-CHARGEMENT: 5 mars 2020"),
    ],
)
def test_classic_nexis_articles_are_whole(read_export, separator, article):
    articles = [
        f"   {separator.format(number)}{NEXIS_HEADER}{article.format(NEXIS_BODY)}" for number in (1, 2)
    ]
    corpus = read_export("\n\n".join(["Download Request: 1-2", *articles]), by="date", keep="source")
    assert corpus.to_numpy().tolist() == 2 * [[f"Ferry\n{NEXIS_BODY}", "2020-03-04", "The Gazette"]]


def test_missed_nexis_separator_is_reported(read_export):
    article = f"{NEXIS_HEADER}Ferry\n\nLENGTH: 5 words\n\nIt sails.\n\n"
    with pytest.warns(match="headers of 2 articles, but only 1"):
        read_export(f"1 of 2 DOCUMENTS{article}No. 2{article}")


def test_nexis_word_file_skips_its_cover_and_keeps_an_article_with_no_body(tmp_path):
    cover = ["Job Number: 7", "Documents (2)", "1. Plans", "March 2020 in review", "Client/Matter: -None-"]
    header = ["The Gazette", "March 4, 2020 Wednesday", "Copyright 2020 The Gazette", "Length:\xa05 words"]
    first = ["May 2020 plans", *header, "Body", "Classification", "It is hard.", "Load-Date:\xa0May 1, 2020"]
    document = docx.Document()
    for line in [*cover, *first, "End of Document", "Photo", *header, "Graphic", "A ship", "End of Document"]:
        document.add_paragraph(line)
    document.save(tmp_path / "a.docx")
    assert read_corpus(tmp_path / "a.docx", by="date").to_numpy().tolist() == [
        ["May 2020 plans\nClassification\n\nIt is hard.", "2020-03-04"],
        ["Photo", "2020-03-04"],
    ]


@pytest.mark.parametrize("name", ["a.srt", "a.txt"])
def test_cues_with_incomplete_times_are_read(read_export, name):
    cues = "1\n00:00:01 --> 00:00:02\nOne\n\n2\n0:03,5 -> 0:04.5\nTwo\n\nstill two\n"
    corpus = read_export(cues, name, keep="start")
    assert corpus.text.tolist() == ["One", "Two still two"] and corpus.start[1] == "00:00:03.500"


def test_each_voice_in_a_cue_is_a_row_and_a_broken_cue_is_reported(read_export):
    cues = "WEBVTT\n\n00:01.000 --> 00:05.000\n<v P1>Open?</v>\n<v.loud P2>Yes.</v>\n\n00:xx --> 00:08\nLost"
    with pytest.warns(match=r"a\.vtt: skipped 1 of the blocks.*line 7"):
        corpus = read_export(cues, "a.vtt", by="speaker")
    assert corpus.to_numpy().tolist() == [["Open?", "P1"], ["Yes.", "P2"]]


@pytest.mark.parametrize(
    ("format_name", "text"),
    [
        ("BibTeX", "% Encoding: UTF-8\n\n@ARTICLE{Roe2020,\n  author = {Roe, A},\n}"),
        ("RefWorks", "RT Journal Article\nA1 Roe, A\nT1 Bees\nYR 2020\n"),
        ("PubMed abstract", "\n1. Apis. 2020 Mar;3:1.\n\nBees.\n\nPMID: 123\n\n2. Vespa. 2021."),
        ("ProQuest text", 2 * "Bees\n\nProQuest document ID: 123\n"),
        ("Factiva", 2 * "Rents rise\n\nAgain.\n\nDocument GAZT000020200304eg340001x\n"),
        ("Discord text", f"{'=' * 62}\nGuild: Office\nChannel: general"),
    ],
)
def test_unsupported_export_is_refused_by_name(read_export, format_name, text):
    with pytest.raises(ValueError, match=rf"a\.txt: {format_name} files cannot be read\. \w+"):
        read_export(text)


def test_outlook_file_is_refused_with_a_remedy(tmp_path):
    (tmp_path / "a.pst").write_bytes(b"!BDN")
    with pytest.raises(ValueError, match=r"\.pst files cannot be read.*\.mbox"):
        read_corpus(tmp_path / "a.pst")
