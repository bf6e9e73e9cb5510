from collections import Counter

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from dedicom import TopicModel, TopicTree
from dedicom.text.language import check_stop_words
from dedicom.text.vectorizer import fit_vectorizer

WORDS = ["beeau", "goalav"]
CONTAINERS = {
    "table": pd.DataFrame({"anything": WORDS}),
    "table with a word column": pd.DataFrame({"lexicon": "ours", "Word": WORDS}),
    "series with a blank": pd.Series([*WORDS, None]),
    "column vector": np.array(WORDS)[:, None],
    "rows": [[word] for word in WORDS],
    "arrow array": pa.array(WORDS),
    "arrow table": pa.table({"word": WORDS}),
    "counter": Counter(WORDS),
    "lists by name": {"names": WORDS[:1], "places": WORDS[1:]},
    "bytes": [word.encode() for word in WORDS],
    "lines": "\r\n".join(WORDS) + "\r\n",
}


@pytest.mark.parametrize("name", CONTAINERS)
def test_container_gives_its_words(name):
    assert check_stop_words(CONTAINERS[name]) == WORDS


def test_table_without_word_column_raises():
    with pytest.raises(ValueError, match="Pass the column"):
        check_stop_words(pd.DataFrame({"first": WORDS, "last": WORDS}))


def test_table_is_applied_and_saved_as_its_words(news, tmp_path):
    model = TopicModel(4, stop_words=CONTAINERS["table"]).fit(news.text)
    assert not set(WORDS) & set(model.vocabulary_)
    assert '"beeau, goalav"' in model.methods()
    model.save(tmp_path / "model.dedicom")
    assert TopicModel.load(tmp_path / "model.dedicom").stop_words == WORDS


def test_tree_saves_table_as_its_words(news, tmp_path):
    tree = TopicTree(1, [4], stop_words=CONTAINERS["table"]).fit(news.text)
    tree.save(tmp_path / "tree.dedicom")
    assert TopicTree.load(tmp_path / "tree.dedicom").stop_words == WORDS


@pytest.mark.parametrize("min_df", [1, 5])
@pytest.mark.parametrize(
    ("entry", "spellings"),
    [
        ("et al.", ["et al.", "et al., 2019", "Et Al (2020)"]),
        ("Dr. Smith", ["Dr. Smith", "Dr Smith"]),
        ("U.S. Army", ["U.S. Army"]),
        ("McDonald's", ["McDonald's", "McDonald’s"]),
        ("Acme - West", ["Acme - West", "Acme West"]),
        ("amazon.com", ["Amazon.com"]),
    ],
)
def test_punctuated_entry_leaves_no_trace(entry, spellings, min_df):
    texts = [f"honey {spelling} wax, hive{index}x" for index in range(6) for spelling in spellings]
    vectorizer, corpus = fit_vectorizer(texts, ("english",), [entry], min_df=min_df)
    assert [word for word in vectorizer.words if not word.startswith("hive")] == ["honey", "wax"]
    assert (corpus.lengths == 3).all()


def test_word_of_stop_phrase_is_kept_elsewhere():
    vectorizer, corpus = fit_vectorizer(["Roe et al. agree", "Al Gore"], ("english",), ["et al."])
    assert corpus.documents.to_lists() == [["roe", "agree"], ["al", "gore"]]
    assert "et" not in vectorizer.words
