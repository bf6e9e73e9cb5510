"""Differences in shares against plain counts of the labels' words: the tables, the report's lead and the command."""

import html
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from conftest import find_subject_topic
from helpers import open_streamed_texts

from dedicom import TopicModel, report
from dedicom.reporting.html import render_page
from dedicom.reporting.page_content import build_model_content
from dedicom.reporting.rare_words import remove_rare_words
from dedicom.topics.stability import LazyDiagnostics
from dedicom.utils.parallel import Lazy


def make_texts(rng, count, pool, term_probabilities=None, length=10, pool_size=60):
    """Return `count` texts of `length` words of `pool`, plus each term with its probability."""
    texts = []
    for _ in range(count):
        terms = [
            term for term, probability in (term_probabilities or {}).items() if rng.random() < probability
        ]
        texts.append(
            " ".join(
                rng.permutation([*terms, *(f"{pool}_{i}" for i in rng.integers(pool_size, size=length))])
            )
        )
    return texts


def fit_groups(texts_by_slice, k=3):
    texts = pd.Series(texts_by_slice, name="text").explode()
    table = texts.rename_axis("group").reset_index().sample(frac=1, random_state=0)
    model = TopicModel(k, encoder=None).fit(table.text, slices=table.group, clusters="independent")
    return model, table


def find_topic(model, term):
    """Return the id and the label of the one topic whose label has `term`."""
    ((topic_id, label),) = [pair for pair in enumerate(model.labels_, 1) if term in pair[1].split(", ")]
    return topic_id, label


def list_findings(page):
    return [html.unescape(text) for text in re.findall(r"<li[^>]*><span>(.*?)</span>", page)]


def list_stated_differences(page, label):
    return [text for text in list_findings(page) if text.startswith(f"“{label}”")]


def compute_rates(texts, terms):
    """Return each text's uses of the comma-separated `terms` per 1,000 words."""
    counts = sum(texts.str.count(rf"\b{term}\b") for term in terms.split(", "))
    return 1000 * counts / texts.str.split().str.len()


def test_difference_is_withheld_if_a_label_word_opposes_it():
    rng = np.random.default_rng(0)
    praise = {"refurbished": 0.6, "new": 0.8, "works": 0.8}
    model, table = fit_groups(
        {
            "happy": make_texts(rng, 150, "praise", praise, pool_size=100)
            + make_texts(rng, 225, "fault")
            + make_texts(rng, 225, "ship"),
            "unhappy": make_texts(rng, 90, "praise", praise, pool_size=100)
            + make_texts(rng, 255, "fault", {"refurbished": 0.35})
            + make_texts(rng, 255, "ship", {"refurbished": 0.35}),
        }
    )
    document_rates = table.text.str.contains("refurbished").groupby(table.group).mean()
    assert document_rates.unhappy > 2 * document_rates.happy

    topic_id, label = find_topic(model, "works")
    assert set(label.split(", ")) == set(praise) and not label.startswith("refurbished")
    row = model.compare("unhappy", "happy").iloc[topic_id - 1]
    assert row.difference < 0 and row.q_value < 0.05
    assert (row.opposed_by, row.corroborated) == ("refurbished", False)
    page = report(model).html
    assert list_stated_differences(page, label) == []
    assert any("listed only in the tables" in text for text in list_findings(page))


def test_shift_is_withheld_if_the_label_words_do_not_move():
    rng = np.random.default_rng(0)
    terms = ["trade", "international", "cooperation"]
    texts_by_year = {}
    for year in range(1977, 1983):
        # From 1980 the subject keeps its terms, and other words take the place of its usual context.
        foreign = make_texts(rng, 80, "treaty", dict.fromkeys(terms, 0.8))
        if year >= 1980:
            foreign[:40] = make_texts(rng, 40, "tax", dict.fromkeys(terms, 0.8))
        texts_by_year[year] = foreign + make_texts(rng, 60, "tax") + make_texts(rng, 60, "school")
    model, _ = fit_groups(texts_by_year)

    topic_id, label = find_topic(model, "trade")
    shifts = model.shifts().set_index("topic")
    row = shifts.loc[topic_id]
    assert row["slice"] == "1980" and row.after < row.before
    assert not row.corroborated and "fell" not in row.summary
    assert row.after_rate == pytest.approx(row.before_rate, rel=0.1)
    assert list_stated_differences(report(model).html, label) == []
    assert re.match(
        r"rose in 1980.*, carried by the words? tax_", shifts.summary[find_subject_topic(model, "tax")]
    )


def test_finding_names_the_only_label_word_that_differs():
    rng = np.random.default_rng(0)
    terms, neutral_terms = (
        dict.fromkeys(["illegal", "border", "immigration"], 0.8),
        dict.fromkeys(["illegal", "immigration"], 0.4),
    )
    model, _ = fit_groups(
        {
            "treated": make_texts(rng, 250, "wall", terms)
            + make_texts(rng, 125, "job")
            + make_texts(rng, 125, "law"),
            "control": make_texts(rng, 50, "wall", terms)
            + make_texts(rng, 200, "job", neutral_terms)
            + make_texts(rng, 200, "law", neutral_terms)
            + make_texts(rng, 50, "law"),
        }
    )
    topic_id, label = find_topic(model, "border")
    assert label.startswith("border") and set(label.split(", ")) == set(terms)
    row = model.compare("treated", "control").iloc[topic_id - 1]
    assert row["first"] > 3 * row["second"]
    assert (row.carried_by, row.corroborated) == ("border", True)
    (finding,) = list_stated_differences(report(model).html, label)
    assert finding.endswith(", carried by the word border.")


def test_longer_documents_do_not_raise_the_rate():
    rng = np.random.default_rng(0)
    model, _ = fit_groups({"all": make_texts(rng, 200, "bee") + make_texts(rng, 200, "goal")}, k=2)
    short_texts = make_texts(rng, 360, "bee", length=8) + make_texts(rng, 240, "goal", length=8)
    long_texts = make_texts(rng, 240, "bee", length=80) + make_texts(rng, 360, "goal", length=80)
    table = model.measure(short_texts + long_texts, np.repeat(["short", "long"], 600), "independent")
    row = table.compare("short", "long").iloc[find_subject_topic(model, "bee") - 1]

    has_term = compute_rates(pd.Series(short_texts + long_texts), row.terms) > 0
    assert has_term[600:].mean() > has_term[:600].mean()
    assert row.first_rate > row.second_rate and row.corroborated


@pytest.fixture(scope="module")
def weighted_news(news):
    return news.assign(month=news.date.str[:7], weight=np.random.default_rng(0).gamma(2, size=len(news)))


def assert_rates_match_pandas(source, table):
    def compute_mean_rate(mask, terms):
        return np.average(compute_rates(table.text[mask], terms), weights=table.weight[mask])

    for row in source.compare("2020-04", "2020-01").itertuples():
        expected = [compute_mean_rate(table.month == month, row.terms) for month in ("2020-04", "2020-01")]
        assert [row.first_rate, row.second_rate] == pytest.approx(expected, rel=1e-5)
    changes = source.changes()
    assert changes.query("kind == 'affinity'").corroborated.isna().all()
    for row in changes.query("kind == 'share'").itertuples():
        expected = [
            compute_mean_rate(mask, row.terms)
            for mask in (table.month == row.slice, table.month != row.slice)
        ]
        assert [row.value_rate, row.others_rate] == pytest.approx(expected, rel=1e-5)
    shifts = source.shifts()
    assert len(shifts)
    for row in shifts.itertuples():
        masks = table.month.between(row.since, row.slice, "left"), table.month.between(row.slice, row.until)
        expected = [compute_mean_rate(mask, row.terms) for mask in masks]
        assert [row.before_rate, row.after_rate] == pytest.approx(expected, rel=1e-5)


@pytest.mark.filterwarnings("ignore:A loaded model has no relations")
@pytest.mark.parametrize("storage", ["memory", "streamed", "loaded"])
def test_rates_match_pandas_after_edits(weighted_news, storage, tmp_path):
    table = weighted_news
    texts = open_streamed_texts(table.text.tolist(), tmp_path) if storage == "streamed" else table.text
    model = TopicModel(4, encoder=None, seeds={"Films": ["filmau"]})
    model.fit(texts, slices=table.month, sample_weight=table.weight).rename({1: "Renamed"})
    if storage == "loaded":
        model.save(tmp_path / "model.dedicom")
        model = TopicModel.load(tmp_path / "model.dedicom")
    others = [topic_id for topic_id in range(1, 5) if topic_id != find_subject_topic(model, "bee")]

    edited_models = [model, model.merge(others), model.drop(others[0])]
    edited_models.append(model.split(others[0], texts, slices=table.month, sample_weight=table.weight))
    for edited in edited_models:
        assert_rates_match_pandas(edited, table)
        assert edited.compare("2020-04", "2020-01").terms.str.count(",").between(2, 4).all()


def test_rates_match_pandas_in_sum_of_measurements(weighted_news):
    head, tail = weighted_news[:300], weighted_news[300:]
    model = TopicModel(4, encoder=None).fit(
        head.text, slices=pd.PeriodIndex(head.month, freq="M"), sample_weight=head.weight
    )
    model = model.drop(find_subject_topic(model, "goal"))  # Its own measurement still has the dropped terms.
    total = model.measurement_ + model.measure(
        tail.text, pd.PeriodIndex(tail.month, freq="M"), sample_weight=tail.weight
    )
    assert_rates_match_pandas(total, weighted_news)


def test_drift_rates_match_pandas(model, news):
    new_texts = news.text[news.subject < 2]
    table = model.drift(new_texts)
    for row in table[:-1].itertuples():
        expected = [compute_rates(texts, row.terms).mean() for texts in (news.text, new_texts)]
        assert [row.fitted_rate, row.new_rate] == pytest.approx(expected, rel=1e-5)
    assert table.corroborated[:-1].all() and table.corroborated.isna().iloc[-1]


def test_score_command_withholds_uncorroborated_drift(dedicom, model, news, tmp_path):
    bee_id, goal_id = find_subject_topic(model, "bee"), find_subject_topic(model, "goal")
    bee_label, goal_label = model.labels_[bee_id - 1], model.labels_[goal_id - 1]
    texts = news.text[news.subject != 1].str.replace(bee_label.replace(", ", "|"), "", regex=True)
    model.save(tmp_path / "model.dedicom")
    texts.to_csv(tmp_path / "new.csv")
    output = dedicom(
        "score", tmp_path / "model.dedicom", tmp_path / "new.csv", "--out", tmp_path / "out"
    ).output

    row = pd.read_csv(tmp_path / "out/comparison.csv").iloc[bee_id - 1]
    assert row.low > 0 and row.new_rate == 0 and not row.corroborated
    assert bee_label not in output and "listed only in the tables" in output
    assert f"“{goal_label}”, carried by the words" in output
    assert list_stated_differences((tmp_path / "out/report.html").read_text("utf-8"), bee_label) == []


def test_unstable_topic_makes_no_headline(model):
    results, b = model.measurement_, find_subject_topic(model, "bee") - 1
    diagnostics = results.topics.lazy_diagnostics.diagnostics
    diagnostics = diagnostics._replace(stability=np.where(np.arange(4) == b, 0.4, diagnostics.stability))
    topics = replace(results.topics, lazy_diagnostics=LazyDiagnostics(Lazy.from_value(diagnostics)))
    page = render_page(build_model_content(replace(results, topics=topics), None, None, include_text=False))

    assert list_stated_differences(report(model).html, model.labels_[b])
    (finding,) = [text for text in list_findings(page) if model.labels_[b] in text]
    assert "might not come back" in finding


def test_rare_label_words_are_removed_from_tables():
    rng = np.random.default_rng(0)
    rare_texts = [f"zebulon gout clinic {word}" for word in ("ache", "toe", "knee", "heel")]
    texts = make_texts(rng, 60, "bee") + make_texts(rng, 60, "goal") + rare_texts
    model = TopicModel(3, encoder=None, seeds={"Gout": ["gout"]}).fit(
        texts, slices=[*np.arange(120) % 2, *[0] * 4]
    )
    assert "zebulon" in model.compare(0, 1).to_csv()

    masked = remove_rare_words(model.measurement_)
    assert "zebulon" not in masked.compare(0, 1).to_csv() + masked.changes().to_csv()
    assert "zebulon" not in str(build_model_content(model.measurement_, None, None, include_text=False))
