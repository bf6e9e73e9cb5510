import numpy as np
import pytest

from dedicom.text.tokenization import Tokens
from dedicom.text.vectorizer import fit_vectorizer

TEXTS = [
    *(f"Hong Kong, bee{index}x; the honey" for index in range(8)),
    "",
    "hong-kong the_honey United-States of/the honey_bee1x 2020",
    "Bees make honey. " * 200 + "\n\n" + "A late goal! " * 300,
    "the",
]
INPUTS = {
    "strings": TEXTS,
    "token lists": [text.split() for text in TEXTS],
    "unsegmented": ["我们喜欢喝茶和咖啡还有果汁 the-tea", "", "今天天气很好我们去公园散步吧。"] * 4,
}


@pytest.fixture(scope="module", params=[(name, min_df) for name in INPUTS for min_df in (1, 2)], ids=str)
def fitted(request):
    name, min_df = request.param
    return fit_vectorizer(INPUTS[name], ("english",), ["United States"], min_df=min_df)


def test_normalized_tokens_match_normalize_after_selection(fitted):
    vectorizer, corpus = fitted
    selection = corpus.select(np.array([10, 8, 9, 10, 0]))
    for subset in (corpus, selection, selection.select(np.array([3, 2])), corpus.select(np.zeros(0, int))):
        actual, expected = subset.normalized_tokens, vectorizer.normalize(subset.raw_tokens)
        assert actual.passages.to_lists() == expected.passages.to_lists()
        assert actual.keys == expected.keys
        assert np.array_equal(actual.passage_offsets, expected.passage_offsets)
        assert np.array_equal(actual.is_stop_word, expected.is_stop_word)


def test_content_word_counts_match_vectorizing_each_raw_token(fitted):
    vectorizer, corpus = fitted
    raw_tokens = corpus.raw_tokens
    documents = Tokens.from_words(raw_tokens.words, raw_tokens.is_pretokenized)
    assert np.array_equal(corpus.content_word_counts, vectorizer.transform(documents).lengths)
