"""Clusters that are not named: known groups first, and then blocks, with ambiguous results marked_rows."""

import pickle

import numpy as np
import pandas as pd
import pytest
from conftest import find_subject_topic, generate_planted_texts

from dedicom import TopicModel, open_corpus, read_corpus

pytestmark = pytest.mark.filterwarnings("ignore:.*rows repeat")


@pytest.fixture(scope="module")
def articles():
    """900 articles on 90 days. Each day favours a subject, and a tenth give one short text."""
    rng = np.random.default_rng(0)
    subjects = np.where(rng.random(900) < 0.5, rng.integers(4, size=90).repeat(10), rng.integers(4, size=900))
    texts = np.where(
        rng.random(900) < 0.1, "beeau beeav", generate_planted_texts(np.eye(4)[subjects], seed=1)
    )
    dates = pd.date_range("2021-01-01", periods=90).repeat(10)
    return pd.DataFrame({"text": texts, "date": dates, "section": subjects})


@pytest.fixture(scope="module")
def reviews():
    """Independent reviews, sorted by subject within each rating. Bees have 30% of one rating and 20% of the other."""
    subjects = np.repeat([0, 1, 2, 3] * 2, [180, 140, 140, 140, 120, 160, 160, 160])
    texts = generate_planted_texts(np.eye(4)[subjects], seed=2)
    return pd.DataFrame({"text": texts, "rating": np.repeat(["low", "high"], 600)})


def assert_same_tables(actual, expected):
    for name in ("trends", "relations", "anova"):
        pd.testing.assert_frame_equal(getattr(actual, name)(), getattr(expected, name)(), atol=1e-9)


@pytest.mark.parametrize(
    "input_kind", ["file", "streamed", "table", "reset index", "list", "edited", "pickled"]
)
def test_days_are_clusters_in_any_row_order(model, articles, input_kind, tmp_path):
    expected = model.measure(articles.text, articles.date.dt.to_period("M"), articles.date)
    in_memory = input_kind not in ("file", "streamed")
    (articles if in_memory else articles.sort_values("section")).to_csv(path := tmp_path / "articles.csv")
    corpus = (open_corpus if input_kind == "streamed" else read_corpus)(path, by="date", freq="month")
    if in_memory:
        corpus = corpus.sample(frac=1, random_state=0, ignore_index=input_kind in ("reset index", "list"))
        corpus = pickle.loads(pickle.dumps(corpus)) if input_kind == "pickled" else corpus
    texts = (
        list(corpus.text)
        if input_kind == "list"
        else corpus.text.str.upper()
        if input_kind == "edited"
        else corpus.text
    )
    actual = model.measure(texts, corpus.slice)
    assert actual.statistics.cluster_unit == "day"
    assert_same_tables(actual, expected)


def test_corpus_with_row_groups_round_trips_through_parquet(articles, tmp_path):
    articles.to_csv(tmp_path / "articles.csv")
    corpus = read_corpus(tmp_path / "articles.csv", by="date", freq="month")
    corpus.to_parquet(tmp_path / "corpus.parquet")
    assert pd.read_parquet(tmp_path / "corpus.parquet").equals(corpus)


def test_daily_slices_are_invariant_to_row_order(model, reviews):
    days = pd.to_datetime(reviews.rating.map({"low": "2021-01-04", "high": "2021-01-05"}))
    actual = model.measure(reviews.text, days)
    expected = model.measure(reviews.text.sample(frac=1, random_state=0), days)
    pd.testing.assert_frame_equal(actual.trends(), expected.trends())
    with pytest.warns(match="row order is ambiguous"):
        assert "note" in actual.changes()


@pytest.mark.parametrize("has_slices", [False, True])
def test_repeated_index_labels_are_clusters(model, articles, has_slices):
    paragraphs = articles.set_axis("speech " + articles.date.astype(str)).sample(frac=1, random_state=0)
    slices = paragraphs.date.dt.month if has_slices else None
    actual, expected = (model.measure(paragraphs.text, slices, names) for names in (None, paragraphs.index))
    pd.testing.assert_frame_equal(actual.trends(), expected.trends())


def test_index_of_concatenated_tables_is_ignored(model, articles):
    table = articles.set_axis(np.arange(900) % 300)
    actual = model.measure(table.text, table.date.dt.month)
    pd.testing.assert_frame_equal(
        actual.trends(), model.measure(articles.text, articles.date.dt.month).trends()
    )


def test_caption_files_are_clusters(model, articles, tmp_path):
    for number, texts in articles.text.groupby(np.arange(900) // 60):
        captions = (
            f"00:00:{i:02}.000 --> 00:00:{i:02}.900\n<v {'AB'[i % 2]}>{text}" for i, text in enumerate(texts)
        )
        (tmp_path / f"{number}.vtt").write_text("\n\n".join(["WEBVTT", *captions]))
    corpus = read_corpus(tmp_path, by="speaker", keep="file").sample(frac=1, random_state=0)
    actual = model.measure(corpus.text, corpus.slice)
    assert_same_tables(actual, model.measure(corpus.text, corpus.slice, corpus.file))


def test_sum_of_measurements_shares_day_clusters(model, articles, tmp_path):
    articles.to_csv(tmp_path / "articles.csv")
    corpus = read_corpus(tmp_path / "articles.csv", by="date", freq="month")
    expected, even, odd = (
        model.measure(part.text, part.slice) for part in (corpus, corpus[::2], corpus[1::2])
    )
    assert_same_tables(even + odd, expected)


@pytest.fixture(scope="module")
def sorted_model(reviews):
    return TopicModel(4).fit(reviews.text, slices=reviews.rating)


def test_independent_clusters_equal_shuffled_rows(sorted_model, reviews):
    actual = sorted_model.measure(reviews.text, reviews.rating, "independent")
    assert_same_tables(
        actual, sorted_model.measure(reviews.text.sample(frac=1, random_state=0), reviews.rating)
    )
    assert actual.compare("low", "high").q_value[find_subject_topic(sorted_model, "bee") - 1] < 0.001
    with pytest.raises(ValueError, match='"independent"'):
        sorted_model.measure(reviews.text, clusters="author")


@pytest.mark.parametrize("case", ["compare", "changes", "anova", "effects", "loaded", "merged", "drift"])
def test_result_that_depends_on_row_order_is_marked(sorted_model, reviews, case, tmp_path):
    model, label = sorted_model, sorted_model.labels_[find_subject_topic(sorted_model, "bee") - 1]
    if case in ("loaded", "merged"):
        model.save(tmp_path / "model.dedicom")
        model = TopicModel.load(tmp_path / "model.dedicom")
    if case == "merged":
        with pytest.warns(match="no relations"):
            model = model.merge([find_subject_topic(model, "goal"), find_subject_topic(model, "film")])
    with pytest.warns(match='clusters="independent" .* clusters= '):
        if case == "drift":
            model = TopicModel(4).fit(reviews.text[600:])
            table, label = (
                model.drift(reviews.text[:600]),
                model.labels_[find_subject_topic(model, "bee") - 1],
            )
        elif case in ("changes", "anova"):
            table = getattr(model, case)().rename(columns={"source_label": "label"})
        else:
            table = model.effects("slice") if case == "effects" else model.compare("low", "high")
    marked_rows = table[table.note != ""]
    assert label in set(marked_rows.label) and (marked_rows.q_value > 0.05).all()
    assert marked_rows.note.str.contains("--independent").all()


def test_unambiguous_table_has_no_note(model):
    assert "note" not in model.changes()


def test_cli_and_report_state_both_remedies(dedicom, reviews, tmp_path):
    reviews.to_csv(path := tmp_path / "reviews.csv")
    command = ["fit", path, "-k", 4, "--by", "rating", "--out", output_directory := tmp_path / "out"]
    output, page = dedicom(*command).output, (output_directory / "report.html").read_text()
    assert output.count("--independent") == 1 and "--cluster" in output
    assert "--independent" in page and "differs clearly" not in page
    assert "note" in pd.read_csv(output_directory / "changes.csv")

    assert "--independent" not in dedicom(*command, "--independent").output
    assert (pd.read_csv(output_directory / "changes.csv").q_value < 0.001).any()
    assert "--cluster" in dedicom(*command, "--independent", "--cluster", "rating").output

    TopicModel(4).fit(reviews.text[600:]).save(tmp_path / "model.dedicom")
    reviews[:600].to_csv(path)
    output = dedicom("score", tmp_path / "model.dedicom", path, "--out", tmp_path / "scored").output
    assert "--independent" in output and "differs clearly" not in output
    assert "differs clearly" not in (tmp_path / "scored/report.html").read_text()
