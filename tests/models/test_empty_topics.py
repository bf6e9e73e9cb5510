import numpy as np
import pandas as pd
import pytest
from conftest import generate_planted_texts

from dedicom import TopicModel

pytestmark = pytest.mark.filterwarnings("ignore:Slices with fewer", "ignore:.* repeat an earlier one")


def make_interviews(count):
    """Return `count` lists of 12 answers, three on each of four subjects."""
    return pd.Series([generate_planted_texts(np.eye(4)[np.arange(12) % 4], seed) for seed in range(count)])


@pytest.mark.parametrize("count", [1, 3])
def test_documents_that_mix_all_subjects_raise_and_the_remedy_works(count):
    interviews = make_interviews(count)
    with pytest.raises(ValueError, match="each paragraph or answer as a row"):
        TopicModel(4).fit(interviews.str.join(" "))
    answers = interviews.explode()
    model = TopicModel(4).fit(answers.tolist(), clusters=answers.index.tolist())
    np.testing.assert_allclose(model.topics().share, 0.25, atol=0.05)


def test_few_short_documents_are_split_into_paragraphs(tmp_path):
    texts = make_interviews(6).str.join("\n\n")
    model = TopicModel(4).fit(texts)
    np.testing.assert_allclose(model.topics().share, 0.25, atol=0.05)
    model.save(tmp_path / "model.dedicom")
    vectorizer = TopicModel.load(tmp_path / "model.dedicom").vectorizer_
    assert len(vectorizer.transform(texts.tolist() * 20).passages) == 12 * 120


@pytest.mark.parametrize("count", [6, 40])
def test_documents_with_the_same_words_raise(count):
    rng = np.random.default_rng(0)
    subjects = [[f"{name}{letter}" for letter in "abcfhjkm"] for name in ("bee", "goal", "film", "bank")]
    texts = [" ".join(" and ".join(rng.choice(words, 10)) for words in subjects * 4) for _ in range(count)]
    with pytest.raises(ValueError, match=f"{count} distinct passages, for 4 topics: 4 would be empty"):
        TopicModel(4).fit(texts)


def test_more_topics_than_distinct_texts_raises():
    texts = generate_planted_texts(np.eye(4), length=40) * 30
    with pytest.raises(ValueError, match=r"4 distinct passages.*lower n_topics"):
        TopicModel(10).fit(texts)
    np.testing.assert_allclose(TopicModel(4).fit(texts).topics().share, 0.25, atol=0.02)


def test_empty_topics_of_seeded_fit_warn():
    texts = generate_planted_texts(np.eye(4), length=40) * 30
    with pytest.warns(match="of the 10 topics are empty"):
        TopicModel(10, seeds={"Bees": ["bee*"]}).fit(texts)


def test_single_topic_warns(news):
    with pytest.warns(match="n_topics=1"):
        TopicModel(1).fit(news.text)
