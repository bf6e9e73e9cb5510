"""Tables of a topic's words: rankings, diagnostics, comparisons of slices and the pairs behind an affinity."""

import copy

import numpy as np
import pandas as pd
import pytest
from conftest import find_subject_topic, generate_planted_texts

from dedicom import TopicModel, report


def test_diagnostics_and_rankings_match_direct_counts(model, news):
    table = model.diagnostics()
    assert table.documents.tolist() == model.documents().topic.value_counts().sort_index().tolist()
    assert (table.stability > 0.5).all()
    assert (table.exclusivity > 0.95).all()
    b = find_subject_topic(model, "bee") - 1
    document_frequency = news.text[news.subject == 0].str.split().map(set).explode().value_counts()
    assert document_frequency[model.topics(1, "frequency").words[b][0]] == document_frequency.max()
    assert all(word.startswith("bee") for word in model.topics(30, "distinctiveness").words[b])


def test_compare_words_finds_slice_specific_word(news):
    slices = np.arange(600) % 2
    texts = news.text + np.where((news.subject == 0) & (slices == 0) & (news.index % 3 > 0), " hive", "")
    model = TopicModel(4).fit(texts, slices=slices)
    significant = model.compare_words(texts, find_subject_topic(model, "bee"), 0, 1).query("q_value < 0.05")
    assert significant.word.tolist() == ["hive"]
    assert significant.low.item() < 2 / 3 < significant.high.item()
    assert significant.second.item() == 0


def test_loaded_model_requires_clusters_if_fitted_with_them(news, tmp_path):
    authors = np.arange(600) % 30
    fitted = TopicModel(4).fit(news.text, slices=news.date, clusters=authors)
    fitted.save(tmp_path / "m.dedicom")
    loaded = TopicModel.load(tmp_path / "m.dedicom")
    arguments = news.text, 1, "2020-01", "2020-04"
    with pytest.raises(ValueError, match="Pass clusters="):
        loaded.compare_words(*arguments, slices=news.date)
    with pytest.raises(ValueError, match="Pass clusters="):
        loaded.split(1, news.text, slices=news.date)

    actual = loaded.compare_words(*arguments, slices=news.date, clusters=authors)
    # A copy scores the texts again. The fit's stored scores were summed in another order of the topics.
    assert actual.equals(copy.deepcopy(fitted).compare_words(*arguments))
    pd.testing.assert_frame_equal(actual, fitted.compare_words(*arguments), rtol=0, atol=1e-12)


@pytest.mark.parametrize("directed", [False, True])
def test_explain_lists_pairs_from_requested_slice(directed):
    texts = generate_planted_texts(np.random.default_rng(0).dirichlet([0.3] * 4, 400))
    model = TopicModel(4, directed=directed).fit(texts, slices=np.arange(400) % 2)
    pairs, passages = model.explain(texts, 3, 1, slice=1, n=10_000)
    assert np.isclose(pairs.part.sum(), 1)
    assert np.isclose(passages.part.sum(), 1)
    assert (passages.document % 2 == 1).all()
    for pair in pairs.head(5).itertuples():
        document_count = sum(
            {pair.source_word, pair.target_word} <= set(text.split()) for text in texts[1::2]
        )
        assert 0 < pair.documents <= document_count
    assert pairs.source_word[0][:3] == model.labels_[2][:3]
    assert pairs.target_word[0][:3] == model.labels_[0][:3]
    assert passages.text[0] == texts[passages.document[0]]


def test_explain_returns_empty_tables_without_cooccurrences(model):
    assert [len(table) for table in model.explain(["beeau beebv"], 1, 2)] == [0, 0]


def test_report_renders_single_topic(news):
    assert report(TopicModel(1).fit(news.text), texts=news.text).html


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda model, texts: model.explain(texts, 1, 1), "two different"),
        (lambda model, texts: model.explain(texts, 1, 2, "1999"), "no slice"),
        (lambda model, texts: model.topics(rank="best"), "frequency"),
        (lambda model, texts: model.drift(["", None]), "no text"),
        (lambda model, texts: model.emerging(["", None]), "no text"),
    ],
)
def test_invalid_argument_raises(model, news, call, message):
    with pytest.raises(ValueError, match=message):
        call(model, news.text)
