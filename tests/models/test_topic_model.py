from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from conftest import SUBJECTS, find_subject_topic, generate_planted_texts
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from dedicom import TopicModel, plot
from dedicom.io.slices import check_slices
from dedicom.stats.measurement import build_measurement
from dedicom.utils import validation

parametrize_focus = pytest.mark.parametrize("focus", ["themes", "events"])


def assert_one_topic_per_subject(model):
    """Each topic's top words must all have the prefix of one planted subject."""
    prefixes = ["".join({word[:-2] for word in words}) for words in model.topics().words]
    assert sorted(prefixes) == sorted(SUBJECTS)


def test_fit_recovers_planted_topics(model, news):
    assert_one_topic_per_subject(model)
    topic_ids = np.array([find_subject_topic(model, subject) for subject in SUBJECTS])
    assert np.array_equal(model.transform(news.text).argmax(axis=1) + 1, topic_ids[news.subject])
    assert model.topics().share.is_monotonic_decreasing
    assert np.allclose(model.factors_.A_.T, model.components_)


def test_similar_words_embeddings_and_examples_match_planted_topic(model, news):
    bee_id = find_subject_topic(model, "bee")
    assert model.similar("BeeAu", 5).word.str.startswith("bee").all()
    assert model.embeddings().loc["beeau"].idxmax() == bee_id
    assert (news.subject[model.examples(news.text, bee_id).document] == 0).all()


@parametrize_focus
def test_fit_is_invariant_to_row_order(news, focus):
    shuffled = news.sample(frac=1, random_state=1)
    actual = TopicModel(4, focus=focus).fit(shuffled.text, slices=shuffled.date)
    expected = TopicModel(4, focus=focus).fit(news.text, slices=news.date)
    assert np.array_equal(actual.components_, expected.components_)
    pd.testing.assert_frame_equal(actual.changes(), expected.changes())


def test_transform_is_independent_of_batch(model, news):
    texts = [*news.text[:5], "", None, "unheard of", np.nan]
    shares = model.transform(texts)
    assert np.allclose(shares, [model.transform([text])[0] for text in texts], atol=1e-12)
    assert np.allclose(shares.sum(axis=1), [1] * 5 + [0] * 4, atol=0.05)
    assert model.transform([]).shape == (0, 4)
    assert np.allclose(TopicModel(4).fit_transform(news.text)[:5], shares[:5], atol=1e-12)


def test_fit_is_invariant_to_container_type(model, news):
    for texts in (
        news.text.tolist(),
        news.text.to_numpy(),
        news.text.str.split(),
        iter(news.text),
        news.text.astype("category"),
    ):
        assert np.array_equal(TopicModel(4).fit(texts).components_, model.components_)


def test_model_follows_sklearn_conventions(news):
    pipeline = make_pipeline(TopicModel(4, stop_words=["BeeAu"]), LogisticRegression())
    assert clone(pipeline).fit(news.text, news.subject).score(news.text, news.subject) == 1
    model = pipeline[0].fit(news.text).rename({2: "Mine"})
    assert model.get_feature_names_out()[1] == "2 Mine"
    assert "beeau" not in model.vocabulary_
    with pytest.raises(NotFittedError):
        TopicModel().trends()


def test_topics_exclude_boilerplate_addresses_and_digits(news):
    footer = " Sign up today, receive our weekly newsletter free: https://example.org/x{0} me{0}@example.org {0} A{0}B"
    model = TopicModel(4).fit([text + footer.format(i) * (i % 2) for i, text in enumerate(news.text)])
    assert {word[:-2] for words in model.topics().words for word in words} == set(SUBJECTS)


def test_positional_slices_warn(news):
    with pytest.warns(match="slices="):
        TopicModel(4).fit(news.text, news.date)


def test_detected_non_english_language_warns(news):
    with pytest.warns(match="read as German"):
        TopicModel(4).fit(news.text + " der die das und nicht ein eine mit von zu ist auf")


def test_set_params_after_fit_preserves_results(news, tmp_path):
    fitted = TopicModel(4).fit(news.text, slices=news.date)
    expected_shares, expected_changes = fitted.transform(news.text), fitted.changes()
    fitted.set_params(n_topics=9, language="german", stop_words=["beeau"], window=2, directed=True)
    fitted.save(tmp_path / "model.dedicom")
    for model in (fitted, TopicModel.load(tmp_path / "model.dedicom")):
        assert np.array_equal(model.transform(news.text), expected_shares)
        assert model.changes().equals(expected_changes)
        pd.testing.assert_frame_equal(model.measure(news.text, news.date).changes(), expected_changes)


def test_empty_period_has_nan_shares(model):
    march = model.trends().query("slice == '2020-03'")
    assert (march.documents == 0).all()
    assert march.share.isna().all()
    assert np.isnan(plot.trends(model).axes[0].lines[0].get_ydata()[2])


def test_changes_rank_tripled_share_first(model):
    top_change, bee_id = model.changes().iloc[0], find_subject_topic(model, "bee")
    assert (top_change["slice"], top_change.source, top_change.target) == ("2020-04", bee_id, bee_id)
    assert top_change.q_value < 1e-6
    assert 1 < top_change.change < 2


@parametrize_focus
def test_changes_rank_planted_affinity_first(focus):
    slices = np.repeat(range(4), 500)
    mixtures = np.eye(4)[np.arange(2000) % 4] + 0.03
    mixtures[(slices == 2) & (np.arange(2000) % 8 < 2)] = [0.53, 0.53, 0.03, 0.03]  # Mean shares stay equal.
    model = TopicModel(4, focus=focus).fit(generate_planted_texts(mixtures), slices=slices)
    top_increase = model.changes().query("q_value < 0.05 and change > 0").iloc[0]
    assert top_increase["slice"] == "2"
    assert {top_increase.source, top_increase.target} == {
        find_subject_topic(model, "bee"),
        find_subject_topic(model, "goal"),
    }


@pytest.fixture(scope="module")
def null_trials():
    """1,200 texts, and 100 random assignments of them to four slices of unequal size."""
    rng = np.random.default_rng(0)
    texts = generate_planted_texts(rng.dirichlet([0.2] * 4, 1200))
    return texts, rng.choice(4, (100, 1200), p=np.array([1, 2, 4, 8]) / 15)


def count_false_positives(change_tables):
    assert all(len(changes) for changes in change_tables)
    return sum((changes.q_value < 0.05).any() for changes in change_tables)


def test_random_slices_bound_false_positive_rate_for_themes(null_trials):
    """Themes do not depend on the slices, so one fit serves every trial. Three refits check that."""
    texts, assignments = null_trials
    results = TopicModel(4).fit(texts).measurement_
    change_tables = [
        build_measurement(
            results.labels,
            replace(results.records, slices=check_slices(slices, len(texts))),
            label_terms=results.label_terms,
        ).changes()
        for slices in assignments
    ]
    for slices, actual in zip(assignments[:3], change_tables):
        pd.testing.assert_frame_equal(actual, TopicModel(4).fit(texts, slices=slices).changes())
    assert count_false_positives(change_tables) <= 10


def test_random_slices_bound_false_positive_rate_for_events(null_trials):
    texts, assignments = null_trials
    model = TopicModel(4, focus="events")
    assert count_false_positives([model.fit(texts, slices=slices).changes() for slices in assignments]) <= 10


def test_events_fit_recovers_persistent_topics_with_many_slices():
    texts = generate_planted_texts(np.eye(4)[np.arange(3200) % 4] + 0.03)
    assert_one_topic_per_subject(TopicModel(4, focus="events").fit(texts, slices=np.arange(3200) // 80))


def test_directed_affinity_follows_word_order():
    bee_texts, goal_texts = (
        generate_planted_texts(np.eye(4)[[subject] * 300], seed=subject) for subject in (0, 1)
    )
    texts = [f"{bee_text} {goal_text}" for bee_text, goal_text in zip(bee_texts, goal_texts)]
    texts += generate_planted_texts(np.eye(4)[[0, 1] * 300], seed=2)
    model = TopicModel(2, directed=True, window=10).fit(texts)
    relations = model.relations().set_index(["source", "target"])
    bee_id, goal_id = find_subject_topic(model, "bee"), find_subject_topic(model, "goal")
    assert relations.low[bee_id, goal_id] > relations.high[goal_id, bee_id]


@pytest.mark.filterwarnings("ignore:5 documents have no slice")
def test_small_slice_warns_and_is_not_tested(news):
    with pytest.warns(match="too small for an interval: few"):
        model = TopicModel(4).fit(news.text, slices=["few"] * 5 + [None] * 5 + ["many"] * 590)
    trends = model.trends().set_index("slice")
    assert trends.low["few"].isna().all()
    assert trends.low["many"].notna().all()
    assert trends.documents.sum() == 4 * 595
    assert model.changes().empty
    assert model.measurement_.untested() == ["few"]


def test_fit_without_slices_has_pooled_tables_only(news):
    model = TopicModel("auto", focus="events").fit(news.text)
    assert model.n_topics_ == 4
    assert np.allclose(model.trends().share, model.topics().share)
    assert len(model.relations()) == 16
    assert plot.affinity(model).axes
    with pytest.raises(ValueError, match="slices"):
        model.changes()


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        ("one long string", "not one string"),
        ([], "too little text"),
        (["", None], "too little text"),
        (["bees make honey"] * 3, "too little text"),
        ([1, 2], "strings"),
        (["a", ["b"]], "strings"),
        (pd.DataFrame({"text": ["a"]}), "one column"),
        ([f"word{chr(97 + i % 20)}" for i in range(200)], "too little varied text"),
    ],
)
def test_invalid_texts_raise(texts, message):
    with pytest.raises(ValueError, match=message):
        TopicModel(4).fit(texts)


@pytest.mark.parametrize(
    ("options", "slices", "message"),
    [
        ({}, range(600), "nearly every row"),
        ({}, [1, 2], "one for each"),
        ({}, "date", "a list or a column"),
        ({"n_topics": 1001}, None, "1,000"),
        ({"n_topics": 2.5}, None, "whole number"),
        ({"language": "elvish"}, None, "english"),
        ({"focus": "x"}, None, "themes"),
        ({"max_words": 10**7}, None, "2,000,000"),
        ({"window": 0}, None, "window"),
    ],
)
def test_invalid_options_or_slices_raise(news, options, slices, message):
    with pytest.raises(ValueError, match=message):
        TopicModel(**options).fit(news.text, slices=slices)


def test_fit_exceeding_available_memory_raises(news, monkeypatch):
    monkeypatch.setattr(validation, "get_available_memory", lambda: 10**7)
    with pytest.raises(MemoryError, match="Reduce n_topics"):
        TopicModel(50).fit(news.text, slices=np.arange(600) // 3)


@pytest.mark.filterwarnings("ignore:Slices with fewer", "ignore:.*rows repeat", "error::RuntimeWarning")
@pytest.mark.parametrize("seed", range(25))
def test_degenerate_corpus_gives_finite_results_or_raises(seed, tmp_path):
    rng = np.random.default_rng(seed)
    document_count = rng.choice([2, 30, 200])
    vocabulary_size = rng.choice([3, 12, 300])
    max_length = rng.choice([2, 5, 80])
    texts = [
        [f"w{i}" for i in rng.zipf(1.2, rng.integers(max_length + 1)) % vocabulary_size]
        for _ in range(document_count)
    ]
    model = TopicModel(rng.integers(1, 5), focus=rng.choice(["themes", "events"]), directed=seed % 2)
    slices = rng.integers(1 + document_count // 70, size=document_count)
    try:
        shares = model.fit_transform(texts, slices=slices)
    except ValueError as error:
        assert "too little" in str(error)
        assert document_count < 200 or vocabulary_size < 300 or max_length < 5
        return
    assert (shares >= 0).all()
    assert (shares.sum(axis=1) <= 1 + 1e-9).all()
    assert np.isfinite(model.embeddings()).all(axis=None)
    assert np.isfinite(model.relations().dropna()[["affinity", "low", "high"]]).all(axis=None)
    model.save(tmp_path / "model.dedicom")
    assert np.allclose(TopicModel.load(tmp_path / "model.dedicom").transform(texts), shares)
