import numpy as np
import pandas as pd
import pytest
from conftest import find_subject_topic, generate_planted_texts
from helpers import make_rare_texts

from dedicom import TopicModel


@pytest.fixture(scope="module")
def new_texts(news):
    """New texts from the distribution of `news`."""
    return generate_planted_texts(np.eye(4)[news.subject], seed=1)


def test_same_distribution_has_no_drift_and_no_emerging_topic(model, new_texts):
    assert (model.drift(new_texts).q_value >= 0.05).all()
    emerging = model.emerging(new_texts)
    assert len(emerging.topics()) == 0
    assert emerging.transform(new_texts).shape == (600, 0)


def test_score_command_reports_drift_and_emerging_topic(dedicom, model, new_texts, tmp_path):
    model_path, corpus_path, output_directory = (
        tmp_path / name for name in ("model.dedicom", "new.csv", "out")
    )
    model.save(model_path)
    pd.DataFrame({"text": new_texts + make_rare_texts("flu", 100)}).to_csv(corpus_path)
    result = dedicom("score", model_path, corpus_path, "--out", output_directory)
    assert result.exit_code == 0
    assert "flu_" in result.output

    other_row = pd.read_csv(output_directory / "comparison.csv").iloc[-1]
    assert other_row.label == "other"
    assert other_row.low < 100 / 700 < other_row.high
    assert other_row.q_value < 0.05
    assert pd.read_csv(output_directory / "emerging.csv").label.str.contains("flu").tolist() == [True]
    shares = pd.read_csv(output_directory / "documents.csv").filter(like="topic_")
    assert np.allclose(shares[:600], model.transform(new_texts), atol=1e-5)


@pytest.mark.filterwarnings("ignore:.*rows repeat", "ignore:Neighbouring rows")
def test_drift_lists_rising_and_lost_words(model, new_texts):
    topic_index = find_subject_topic(model, "bee") - 1
    lost_word = model.labels_[topic_index].split(", ")[0]
    rising_words = [word for word in model.topics().words[topic_index] if word != lost_word][-2:]
    texts = [text.replace(lost_word, "") for text in new_texts + [" ".join(rising_words)] * 200]

    for drift in (model.drift(texts), model.drift(model.measure(texts[:350]) + model.measure(texts[350:]))):
        assert set(drift.rising_words[topic_index][:2]) == set(rising_words)
        assert lost_word in drift.lost_words[topic_index]
        assert not drift.drop(index=[topic_index, 4]).filter(like="words").map(len).any(axis=None)


def test_emerging_ignores_subjects_of_fitted_texts(news):
    texts = [*news.text, *make_rare_texts("flu", 60)]
    assert TopicModel(2).fit(texts).emerging(texts, slices=[*news.subject, *[9] * 60]).n_topics_ == 0


def test_emerging_ignores_new_names_in_known_subject(model, news, new_texts):
    rng = np.random.default_rng(0)
    texts = [
        " ".join([text, *(f"name_{i}" for i in rng.integers(8, size=6))]) if subject == 0 else text
        for text, subject in zip(new_texts, news.subject)
    ]
    emerging = model.emerging(texts + make_rare_texts("flu", 60))
    assert ["flu" in label for label in emerging.labels_] == [True]


def test_lost_words_ignores_word_whose_rate_halves(model, new_texts):
    word = model.labels_[0].split(", ")[0]
    texts = [text.replace(word, "") if index % 3 else text for index, text in enumerate(new_texts)]
    assert not model.drift(texts).lost_words.map(len).any()


def test_emerging_finds_subject_of_single_slice(model, news):
    texts = generate_planted_texts(np.eye(4)[np.tile(news.subject, 3)], seed=1) + make_rare_texts("flu", 60)
    emerging = model.emerging(texts, slices=np.append(np.arange(1800) % 6, [5] * 60))
    assert emerging.n_topics_ == 1
    assert emerging.trends().share.argmax() == 5


def test_drift_rejects_measurement_of_another_model(model, news):
    with pytest.raises(ValueError, match="another model"):
        model.drift(TopicModel(4).fit(news.text[:300]).measure(news.text))
