"""Alignment of slices, clusters, weights and covariates with rows, and the privacy of saved sums."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import statsmodels.formula.api as smf
from conftest import find_subject_topic

from dedicom import TopicModel, TopicTree, open_corpus, plot, read_corpus
from dedicom.models import archive

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "ignore:Slices with fewer")


@pytest.fixture(scope="module")
def people(news):
    rng = np.random.default_rng(0)
    age = np.where(news.subject == 0, rng.integers(50, 90, 600), rng.integers(18, 90, 600))
    columns = {
        "age": age.astype(np.int8),
        "year": rng.integers(2015, 2021, 600),
        "g": rng.choice(["a", "b"], 600),
    }
    return news.assign(**columns).set_axis([f"id{i}" for i in range(600)])


@pytest.fixture(scope="module")
def measurement(model, people):
    return model.measure(people.text)


def test_columns_are_aligned_by_index(model, people):
    shuffled = people.sample(frac=1, random_state=0)
    fitted = TopicModel(4).fit(shuffled.text, slices=people.date, sample_weight=people.age)
    expected = model.measure(people.text, people.date, sample_weight=people.age.to_numpy())
    assert fitted.documents().index.equals(shuffled.index)
    joined = people.join(fitted.documents())
    assert (joined.topic[joined.subject == 0] == find_subject_topic(fitted, "bee")).all()
    assert np.allclose(np.sort(fitted.trends().share.dropna()), np.sort(expected.trends().share.dropna()))
    assert fitted.effects("age", people).equals(fitted.effects("age", shuffled))
    assert (
        TopicTree(1, 4)
        .fit(shuffled.text, slices=people.date)
        .model()
        .documents()
        .index.equals(shuffled.index)
    )


def test_filtered_texts_align_with_unfiltered_columns(model, people):
    subset = people[people.age > 40]
    assert model.measure(subset.text, people.g).trends().equals(model.measure(subset.text, subset.g).trends())


def test_mismatched_index_raises(model, measurement, people):
    reindexed = people.reset_index()
    for call in (
        lambda: model.measure(people.text, reindexed.g),
        lambda: model.measure(people.text, clusters=reindexed.g),
        lambda: measurement.effects("age", reindexed),
    ):
        with pytest.raises(ValueError, match="set_axis"):
            call()
    with pytest.raises(ValueError, match="different indexes"):
        model.measure(list(people.text), people.g, people.age[::-1])


def test_integer_weights_equal_repeated_rows(model, people):
    weights = np.arange(600) % 3
    weighted = model.measure(people.text, people.g, sample_weight=weights)
    rows = people.iloc[np.repeat(range(600), weights)]
    with pytest.warns(match="200 of the rows repeat"):
        repeated = model.measure(rows.text, rows.g)
    assert np.allclose(weighted.trends().share, repeated.trends().share)
    assert np.allclose(weighted.relations().affinity, repeated.relations().affinity)
    scaled = model.measure(people.text, people.g, sample_weight=1e6 * weights)
    for name in ("trends", "relations", "anova"):
        pd.testing.assert_frame_equal(getattr(scaled, name)(), getattr(weighted, name)())


@pytest.mark.parametrize("weights", [[1] * 5, [-1] * 600, [np.nan, *[1] * 599], ["heavy"] * 600, [0] * 600])
def test_invalid_weights_raise(model, people, weights):
    with pytest.raises(ValueError, match="weight"):
        model.measure(people.text, sample_weight=weights)


@pytest.mark.filterwarnings("ignore:.*rows repeat", "ignore:.*no slice")
def test_drift_of_fitted_texts_is_zero(news):
    texts = [*news.text, *["beeau beeav"] * 200, *[news.text[0]] * 100]
    model = TopicModel(4).fit(texts, slices=[*news.date, *[None] * 300], sample_weight=np.arange(1, 901))
    for drift in (model.drift(texts), model.drift(texts, sample_weight=np.arange(1, 901))):
        assert np.allclose(drift.difference, 0) and drift.q_value.min() > 0.9


@pytest.mark.parametrize(
    ("formula", "reference_formula"),
    [
        ("age + I(age**2)", "years + I(years**2)"),
        ("age + I(age^2)", "years + I(years**2)"),
        ("year + I(year**2)", "I(year - 2017) + I((year - 2017)**2)"),
    ],
)
def test_quadratic_term_matches_statsmodels(measurement, people, formula, reference_formula):
    table = people.join(measurement.documents()).assign(years=people.age.astype(float))
    fit = smf.ols(f"topic_1 ~ {reference_formula}", table).fit(cov_type="HC3")
    row = measurement.effects(formula, people).query("topic == 1").iloc[-1]
    assert np.isclose(row.estimate, fit.params.iloc[-1], rtol=1e-5)
    assert np.isclose(row.high - row.low, np.ptp(fit.conf_int().iloc[-1]), rtol=0.08)


@pytest.mark.parametrize(("column", "marker"), [("age", "Prefer not to say"), ("age", "NA"), ("g", "NA")])
def test_missing_value_marker_is_not_a_category(measurement, people, column, marker):
    is_missing = np.arange(600) < 3
    with pytest.warns(match=f"3 documents lack {column}"):
        actual = measurement.effects(
            column, people.assign(**{column: people[column].astype(str).mask(is_missing, marker)})
        )
        expected = measurement.effects(column, people.assign(**{column: people[column].mask(is_missing)}))
    pd.testing.assert_frame_equal(actual, expected)


def test_random_effects_raise_with_remedy(measurement, people):
    for formula in ("age|g", "age + (1|g)"):
        with pytest.raises(ValueError, match="clusters="):
            measurement.effects(formula, people)


def test_margins_of_single_factor_equal_group_means(model, measurement, people):
    table = measurement.margins("g", people)
    assert np.allclose(
        table.sort_values(["g", "topic"]).share, model.measure(people.text, people.g).trends().share
    )
    curve = measurement.margins("g + bs(age, df=4)", people, by="age")
    (line, *_) = plot.margins(curve, topics=[2]).axes[0].lines
    assert np.allclose(line.get_xydata(), curve.query("topic == 2")[["age", "share"]])


def test_compare_words_without_topic_gives_document_frequencies(model, news):
    table = model.compare_words(news.text, None, "2020-04", "2020-01").set_index("word")
    expected = news.text.str.contains(table.index[0]).groupby(news.date).mean()
    assert table.index[0].startswith("bee") and np.allclose(table.iloc[0, :2], expected.iloc[[2, 0]])


@pytest.mark.parametrize("freq", ["Q-SEP", "Y-JUN"])
def test_fiscal_period_keeps_its_name(model, people, freq):
    dates = pd.to_datetime(people.year.astype(str) + "-11-15")
    periods = dates.dt.to_period(freq)
    measurement = model.measure(people.text, periods)
    assert measurement.documents().slice.astype(str).equals(periods.astype(str))
    assert (
        measurement.slice_name(dates.iloc[0])
        == measurement.slice_name(periods.iloc[0])
        == str(periods.iloc[0])
    )


def test_slices_accept_blanks_timestamps_and_arrow_dictionaries(model, news):
    for blank in (None, "", " "):
        with pytest.warns(match="100 documents have no slice"):
            assert model.measure(news.text, [blank] * 100 + ["a", "b"] * 250).slices == ["a", "b"]
    hours = pd.Timestamp("2020-03-04 09:00") + pd.to_timedelta(np.arange(600) // 4, "min")
    assert model.measure(news.text, hours).slices == [f"2020-03-04 {hour:02}:00" for hour in (9, 10, 11)]
    levels = pa.DictionaryArray.from_arrays(np.arange(600) % 3, ["low", "medium", "high"], ordered=True)
    assert model.measure(news.text, levels).slices == ["low", "medium", "high"]


def test_missing_cluster_names_are_separate_clusters(model, news):
    authors = [f"author {i}" for i in range(600)]
    actual = model.measure(news.text, clusters=["[deleted]", "N/A"] * 150 + authors[300:])
    pd.testing.assert_frame_equal(actual.trends(), model.measure(news.text, clusters=authors).trends())


def test_shift_summary_names_both_segments(model):
    step = model.shifts().iloc[0]
    assert "(2020-01 to 2020-02) to" in step.summary and (step.since, step.until) == ("2020-01", "2020-04")
    assert 0 < step.low < step.after - step.before < step.high


def test_distinct_drops_repeats_across_files(tmp_path):
    rows = ["I would recommend this", "I would not recommend this", "i would recommend this!"]
    for name in ("a.csv", "b.csv"):
        pd.DataFrame({"text": [*rows, name]}).to_csv(tmp_path / name)
    expected = [*rows[:2], "a.csv", "b.csv"]
    assert read_corpus(tmp_path, distinct=True).text.tolist() == expected
    assert list(open_corpus(tmp_path, distinct=True).text) == expected


def test_cli_applies_weights_and_distinct(dedicom, people, tmp_path):
    pd.concat([people, people[:9]]).to_csv(file := tmp_path / "a.csv")
    command = ["fit", file, "-k", 4, "--by", "g", "--weight", "age", "--out", tmp_path / "out"]
    assert "9 of the rows repeat" in dedicom(*command).output
    assert "repeat" not in dedicom(*command, "--distinct").output.replace(str(tmp_path), "")
    rows = pd.read_csv(tmp_path / "out/documents.csv").query("slice == 'a'")
    assert rows.weight.tolist() == people.query("g == 'a'").age.tolist()
    share = pd.read_csv(tmp_path / "out/trends.csv").share[0]
    assert np.isclose(share, np.average(rows.topic_1, weights=rows.weight), atol=1e-4)


def test_saved_file_reveals_no_cluster_totals(news, tmp_path):
    author = np.arange(600) % 40
    model = TopicModel(4).fit(news.text, slices=news.date, clusters=author)
    model.save(tmp_path / "m.dedicom")
    saved = archive.read_archive(tmp_path / "m.dedicom", "TopicModel")[1]["model"]
    totals = model.documents().groupby(author).topic_1.sum().to_numpy()
    stored = saved["spanning.x"][..., 0].sum(axis=0)
    assert np.isclose(stored @ stored, totals @ totals) and not np.isclose(stored[:, None], totals).any()
    assert abs(np.corrcoef(stored, totals)[0, 1]) < 0.5
