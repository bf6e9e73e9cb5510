"""Outputs contain no contact details, and with --no-text no rare words."""

import gzip
import re
import zipfile
from base64 import b64decode

import numpy as np
import pytest

from dedicom import TopicModel, TopicTree, report
from dedicom.reporting.contact_masking import mask_contact_details

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "ignore:Slices with fewer")


def read_decompressed_files(directory):
    """Return the lowercased bytes of the files in `directory`, with archives and embedded JSON decompressed."""
    contents = []
    for path in directory.glob("[!.]*"):
        contents.append(file_bytes := path.read_bytes())
        contents += [gzip.decompress(b64decode(blob)) for blob in re.findall(rb'gzip">([^<]+)', file_bytes)]
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                contents += map(archive.read, archive.namelist())
    return b" ".join(contents).lower()


@pytest.fixture(scope="module")
def texts_with_rare_words(news):
    return news.text + np.where(news.index < 4, " Okonkwo swordfish" * 6, "")


def test_no_text_outputs_omit_rare_words(dedicom, texts_with_rare_words, tmp_path):
    texts_with_rare_words.to_csv(corpus_path := tmp_path / "corpus.csv")
    model_path = tmp_path / "with_text/model.dedicom"
    dedicom("fit", corpus_path, "-k", 5, "--out", model_path.parent)
    assert b"okonkwo" in read_decompressed_files(model_path.parent)
    for command in (
        ["fit", corpus_path, "-k", 5],
        ["tree", corpus_path, "-k", 4, "--depth", 1],
        ["score", model_path, corpus_path],
    ):
        output_directory = tmp_path / command[0]
        assert dedicom(*command, "--no-text", "--out", output_directory).exit_code == 0
        assert not re.search(b"okonkwo|swordfish", read_decompressed_files(output_directory))
    result = dedicom("score", model_path, corpus_path, "--no-text", "--out", model_path.parent)
    assert "another directory" in result.output and model_path.exists()


@pytest.mark.parametrize("estimator", [TopicModel(5), TopicTree(n_topics=4, n_subtopics=2)])
def test_report_without_texts_takes_only_counts_from_stored_corpus(
    estimator, texts_with_rare_words, tmp_path
):
    report(estimator.fit(texts_with_rare_words), tmp_path / "report.html")
    actual = read_decompressed_files(tmp_path)
    assert b'"exact":true' in actual and b'"exact":false' not in actual
    assert b'"cells":' not in actual and not re.search(b"okonkwo|swordfish", actual)


@pytest.mark.parametrize("at_sign", ["&#64;", "&#x40;", "&commat;", "&amp;#64;", "%40"])
def test_escaped_email_address_is_masked(at_sign):
    assert mask_contact_details(f"write to ann{at_sign}example&#46;org now") == "write to [e-mail] now"


@pytest.mark.parametrize("label_format", ["ann{}@example.org", "+44 20 7946 {:04}", "555123{:04}"])
def test_index_labels_are_masked(model, news, label_format, tmp_path):
    texts = news.text.set_axis([label_format.format(i) for i in range(600)])
    report(model, tmp_path / "report.html", texts=texts)
    actual = read_decompressed_files(tmp_path)
    assert re.search(rb"row \[(e-mail|number)\]", actual)
    assert not re.search(rb"@example|7946 0|row 555123", actual)
