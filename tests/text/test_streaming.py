import numpy as np
import pandas as pd
import pytest
from conftest import SUBJECTS

from dedicom import TopicModel, open_corpus, read_corpus
from dedicom.io import delimited
from dedicom.io.corpus import Columns
from dedicom.text import streaming


@pytest.fixture
def small_budget(monkeypatch):
    monkeypatch.setattr(streaming, "MAX_SAMPLE_CHARACTERS", 100_000)
    monkeypatch.setattr(delimited, "CHUNK_ROW_COUNT", 70)
    monkeypatch.setattr(streaming, "BATCH_CHARACTERS", 50_000)


def test_streamed_fit_measures_every_document(small_budget, news, news_file):
    corpus = open_corpus(news_file, by="date", freq="month", keep="subject")
    model = TopicModel(4).fit(corpus.text, slices=corpus.slice)
    assert 150 < len(corpus.text.sample) < 300
    assert {label[:3] for label in model.labels_} == {subject[:3] for subject in SUBJECTS}

    in_memory = model.measure(news.text, read_corpus(news_file, by="date", freq="month").slice)
    for method in ("trends", "relations", "documents"):
        actual, expected = getattr(model, method)(), getattr(in_memory, method)()
        pd.testing.assert_frame_equal(actual, expected, atol=1e-5, check_dtype=False)
    assert np.array_equal(model.transform(corpus.text), model.transform(news.text))
    examples = model.examples(corpus.text, 1, n=1)
    assert examples.text[0] == news.text[examples.document[0]]


def test_sample_is_invariant_to_row_order_and_duplicates(small_budget, news, news_file, tmp_path):
    pd.concat([news[::-1], news[:300]]).to_parquet(tmp_path / "reordered.parquet")
    actual = open_corpus(tmp_path / "reordered.parquet").text.sample.text
    expected = open_corpus(news_file).text.sample.text
    assert sorted(actual) == sorted(expected)


def test_fit_and_score_commands_write_every_streamed_document(
    small_budget, dedicom, news, news_file, tmp_path
):
    fit_directory, score_directory = tmp_path / "fit", tmp_path / "score"
    assert dedicom("fit", news_file, "-k", 4, "--by", "date", "--out", fit_directory).exit_code == 0
    model_path = fit_directory / "model.dedicom"
    assert dedicom("score", model_path, news_file, "--by", "date", "--out", score_directory).exit_code == 0

    documents = pd.read_csv(fit_directory / "documents.csv")
    assert documents.equals(pd.read_csv(score_directory / "documents.csv"))
    assert documents.text.tolist() == news.text.tolist()
    assert (documents.label.str[:3] == np.array(SUBJECTS, "U3")[news.subject]).all()


def test_modified_file_raises(small_budget, model, news, news_file):
    corpus = open_corpus(news_file)
    news[1:].to_csv(news_file)
    with pytest.raises(ValueError, match="changed"):
        model.measure(corpus.text)


def test_scan_corpus_returns_raw_tokens_and_previews(news, news_file):
    raw_tokens, table = streaming.scan_corpus([news_file], Columns(("text",), by="date"))
    assert raw_tokens.to_lists() == news.text.str.split().tolist()
    assert list(table) == ["file", "row", "text", "slice"]
    assert table.text.equals(news.text.str[:200])
