"""Reports reuse the tokens and scores that a fit or a measurement has stored."""

import pickle
from collections import defaultdict
from copy import copy

import numpy as np
import pandas as pd
import pytest

from dedicom import TopicTree, report
from dedicom.models import input as model_input
from dedicom.text.vectorizer import Vectorizer
from dedicom.topics.topics import Topics

WORDS_PER_DOCUMENT = 20  # In the fixture `news`.


@pytest.fixture
def call_sizes(monkeypatch):
    """The input size of each call, by step: tokens for "normalize", and documents for the others."""
    sizes = defaultdict(list)

    def record_calls(target, name, step, get_size, argument_index=-1):
        function = getattr(target, name)

        def call_function(*arguments, **options):
            sizes[step].append(get_size(arguments[argument_index]))
            return function(*arguments, **options)

        monkeypatch.setattr(target, name, call_function)

    record_calls(model_input, "tokenize_texts", "tokenize", len, argument_index=0)
    record_calls(Vectorizer, "normalize", "normalize", lambda tokens: len(tokens.ids))
    record_calls(Topics, "score", "score", len)
    record_calls(Topics, "compute_document_weights", "score", len)
    return sizes


@pytest.fixture(scope="module")
def tree(news):
    return TopicTree(n_topics=4, n_subtopics=1, fixed={"1": 2}).fit(news.text, slices=news.date)


@pytest.fixture(params=["fit", "rename", "merge", "drop", "split", "tree"])
def estimator(request, model, tree, news):
    return {
        "fit": lambda: model,
        "rename": lambda: copy(model).rename({1: "Mine"}),
        "merge": lambda: model.merge([1, 2]),
        "drop": lambda: model.drop(1),
        "split": lambda: model.split(1, news.text),
        "tree": lambda: tree,
    }[request.param]()


def test_report_of_fitted_texts_reuses_tokens_and_scores(estimator, news, call_sizes):
    assert "quotes documents" in report(estimator, texts=news.text.tolist()).html
    assert not call_sizes["tokenize"] and not call_sizes["score"]
    # The quotes of a view have at most the corpus's 180 distinct tokens, and the corpus has 12,000 tokens.
    assert 0 < sum(call_sizes["normalize"]) <= 2 * 180


@pytest.mark.parametrize("estimator", ["fit", "tree"], indirect=True)
def test_report_of_other_texts_scores_them(estimator, news, call_sizes):
    report(estimator, texts=news.text[1:])
    assert call_sizes["tokenize"] == [599] and 599 in call_sizes["score"]
    assert 599 * WORDS_PER_DOCUMENT in call_sizes["normalize"]


@pytest.mark.parametrize("estimator", ["merge", "tree"], indirect=True)
def test_report_from_stored_scores_equals_report_from_new_scores(estimator, news):
    unpickled = pickle.loads(pickle.dumps(estimator))  # A pickle has no stored corpus.
    assert report(estimator, texts=news.text).html == report(unpickled, texts=news.text).html


def test_score_command_scores_once_per_set_of_topics(dedicom, model, news, tmp_path, call_sizes):
    rng = np.random.default_rng(0)
    flu_words = [f"flu{first}{second}" for first in "abc" for second in "uvwx"]
    texts = [*news.text, *(" ".join(rng.choice(flu_words, WORDS_PER_DOCUMENT)) for _ in range(100))]
    pd.DataFrame({"text": texts}).to_csv(tmp_path / "new.csv")
    model.save(tmp_path / "model.dedicom")

    result = dedicom("score", tmp_path / "model.dedicom", tmp_path / "new.csv", "--out", tmp_path / "out")
    assert result.exit_code == 0 and "Emerging topics:" in result.output
    assert call_sizes["score"] == [700, 700]  # By the model's topics, and by the emerging ones.
    assert call_sizes["normalize"].count(700 * WORDS_PER_DOCUMENT) == 2
