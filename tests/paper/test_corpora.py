import hashlib
import json
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pandas as pd
import pooch
import pytest
from conftest import call_or_skip

from dedicom.paper import corpora, downloads
from dedicom.paper.study import Study, build_word_count_table
from dedicom.utils.resources import ResourceUnavailableError

ARTICLES = [
    {"value": "Kept.", "section": "Politics", "time_published": "2020-03-02T10:00:00Z"},
    {"blobs": [{"text": "Also"}, {"value": "kept."}], "section": "health", "date": "2019-09-01"},
    {"value": "Another section.", "section": "Sports", "date": "2020-03-02"},
    {"value": "Too late.", "section": "Politics", "date": "2020-09-01"},
]
BINNED_ARTICLES_JSON = json.dumps({"bins": [{"id_": "Frozen", "articles": ARTICLES}]}).encode()
CHECKSUMS = [
    "sha256:" + hashlib.sha256(BINNED_ARTICLES_JSON).hexdigest(),
    "git-blob:" + hashlib.sha1(b"blob %d\0" % len(BINNED_ARTICLES_JSON) + BINNED_ARTICLES_JSON).hexdigest(),
]


@pytest.fixture(params=CHECKSUMS, ids=["sha256", "git-blob"])
def served_file(request, tmp_path, monkeypatch):
    """Yield the path of the registry's only file, which a loopback server serves."""
    (tmp_path / "file").write_bytes(BINNED_ARTICLES_JSON)
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        entry = {"checksum": request.param, "url": f"http://127.0.0.1:{server.server_port}/file"}
        monkeypatch.setattr(
            downloads, "load_file_registry", lambda: pd.DataFrame(entry, index=["amazon/amazon.json"])
        )
        monkeypatch.setenv("DEDICOM_DATA", str(tmp_path / "data"))
        monkeypatch.setenv("DEDICOM_OFFLINE", "0")
        monkeypatch.setattr(pooch.core.time, "sleep", lambda seconds: None)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield tmp_path / "file"
        server.shutdown()


def test_download_is_verified_and_cached(served_file):
    corpus = corpora.load_amazon_reviews()
    assert not corpus.substitute_description and corpus.documents.text[1] == "Also kept."
    served_file.unlink()
    assert downloads.fetch_file("amazon/amazon.json").read_bytes() == BINNED_ARTICLES_JSON


def test_corrupt_or_missing_download_leaves_no_file(served_file):
    served_file.write_bytes(BINNED_ARTICLES_JSON[:-1])
    with pytest.raises(ResourceUnavailableError, match="checksum"):
        downloads.fetch_file("amazon/amazon.json")
    served_file.unlink()
    with pytest.raises(ResourceUnavailableError, match="could not be downloaded"):
        downloads.fetch_file("amazon/amazon.json")
    assert not list((downloads.get_data_directory() / "amazon").iterdir())


def test_download_is_retried_and_gets_default_permissions(served_file, monkeypatch):
    served_file.rename(hidden_file := served_file.with_name("hidden"))
    monkeypatch.setattr(
        pooch.core.time, "sleep", lambda seconds: hidden_file.exists() and hidden_file.rename(served_file)
    )
    assert downloads.fetch_file("amazon/amazon.json").stat().st_mode == served_file.stat().st_mode


def test_corrupt_local_file_is_refused_and_preserved(served_file):
    path = downloads.fetch_file("amazon/amazon.json")
    path.write_bytes(b"edited")
    with pytest.raises(ResourceUnavailableError, match="does not match its checksum"):
        downloads.fetch_file("amazon/amazon.json")
    assert path.read_bytes() == b"edited"


def test_nyt_reads_yearless_dates_and_unnamed_bins(tmp_path):
    articles = [
        {"value": "A", "section": "Health", "date": "March 6"},
        {"value": "B", "section": "Health", "_date": "Aug. 5"},
    ]
    (tmp_path / "nyt.json").write_text(json.dumps({"bins": [{"articles": articles}]}))
    assert corpora.nyt(str(tmp_path / "nyt.json")).documents["slice"].tolist() == ["2020-03", "2020-08"]


def test_offline_error_names_the_file_url_and_destination(served_file, monkeypatch):
    monkeypatch.setenv("DEDICOM_OFFLINE", "1")
    with pytest.raises(
        ResourceUnavailableError, match=r"^amazon/amazon\.json .* http://127\S+ to \S+amazon\.json$"
    ):
        downloads.fetch_file("amazon/amazon.json")


def test_full_text_is_filtered_by_section_and_date(tmp_path):
    (tmp_path / "nyt.json").write_bytes(BINNED_ARTICLES_JSON)
    corpora.read_articles_by_slice(tmp_path / "nyt.json").to_csv(tmp_path / "nyt.csv")
    for name in ("nyt.json", "nyt.csv"):
        corpus = corpora.nyt(str(tmp_path / name))
        assert corpus.documents[["text", "slice"]].to_numpy().tolist() == [
            ["Also kept.", "2019-09"],
            ["Kept.", "2020-03"],
        ]
        assert not corpus.substitute_description


@pytest.mark.parametrize("name", corpora.WIKIPEDIA_FILE_STEMS)
def test_word_counts_match_published_table_4(name):
    corpus = call_or_skip(corpora.load_wikipedia, name)
    actual, expected = build_word_count_table(Study(corpus, 6))[["total", "unique"]].to_numpy()
    assert actual == pytest.approx(expected, rel=0.015)
    assert corpora.load_amazon_reviews(str(corpus.files[0])).documents.equals(corpus.documents)
