from pathlib import Path

import numpy as np
import pandas as pd

from dedicom import TopicModel, TopicTree, read_corpus


def test_methods_text_reports_input_options_and_edits_after_loading(news, tmp_path):
    table = pd.concat([news, news[:7]], ignore_index=True).assign(author=np.arange(607) % 30, w=1.0)
    table.loc[[10, 11, 12], "text"] = "[removed]"
    table.loc[[20, 21], "w"] = 0
    table.to_csv(tmp_path / "news.csv")
    corpus = read_corpus(tmp_path / "news.csv", by="date", freq="month", keep=["author", "w"], distinct=True)
    original = TopicModel(4, window=9, seeds={"Bees": "beea*"}, stop_words=["plainau"])
    original.fit(corpus.text, slices=corpus.slice, clusters=corpus.author, sample_weight=corpus.w)
    edited = original.merge([1, 2], "Two").rename({1: "Pair"}).split(1, corpus.text).drop(1)
    edited.set_params(window=3).save(tmp_path / "model.dedicom")
    loaded = TopicModel.load(tmp_path / "model.dedicom")

    methods_text = loaded.methods()
    assert methods_text == edited.methods()
    assert "merged" not in original.methods() + repr(original)
    expected_phrases = [
        "595 documents",
        "news.csv",
        "9 rows that repeated",
        "1 that had no text",
        "2 that had a weight of 0",
        "plainau",
        "4 topics",
        "within 9 words",
        "beea*",
        "weighted mean",
        "30 clusters",
        "Hillebrand, Biesner",
    ]
    assert [phrase for phrase in expected_phrases if phrase not in methods_text] == []
    expected_edits = ['into "Two"', 'renamed "Two" to "Pair"', 'from "Pair"', 'dropped "Pair"']
    for text in (methods_text, repr(loaded)):
        offsets = [text.index(edit) for edit in expected_edits]
        assert offsets == sorted(offsets)


def test_tree_methods_text_names_nmf_and_topic_range(news):
    methods_text = TopicTree(1, range(2, 6)).fit(news.text).methods()
    assert "NMF" in methods_text
    assert "from 2 to 5" in methods_text
    assert "DEDICOM" not in methods_text


def test_format_2_methods_text_reports_missing_edit_history():
    model = TopicModel.load(Path(__file__).parents[1] / "fixtures/model_2.dedicom")
    assert "no record of edits" in model.methods()
