"""Coding sheets as coders return them, validation, and corrected shares."""

import numpy as np
import pandas as pd
import pytest
from conftest import find_subject_topic, generate_planted_texts

from dedicom import TopicModel, open_corpus, plot


@pytest.fixture(scope="module")
def study():
    """The coder marks half of the documents on bees, and a tenth of those on films in group b."""
    rng = np.random.default_rng(0)
    subject, group = rng.integers(4, size=3000), rng.choice(["a", "b", "c"], 3000, p=[0.6, 0.37, 0.03])
    mark_probabilities = 0.5 * (subject == 0) + 0.1 * ((subject == 2) & (group == "b"))
    columns = {
        "Bees": rng.binomial(1, mark_probabilities),
        "Goals": (subject == 1) * 1,
        "weight": 1 + 4 * (subject == 0),
    }
    table = pd.DataFrame({"text": generate_planted_texts(np.eye(4)[subject]), "group": group} | columns)
    return table.assign(author=rng.integers(200, size=3000)).set_axis(rng.permutation(3000) + 5000)


@pytest.fixture(scope="module")
def seeded_model(study):
    return TopicModel(4, seeds={"Bees": ["beeau", "beeb*"], "Goals": "goalau"}).fit(
        study.text, slices=study.group
    )


@pytest.fixture
def sheet(seeded_model, study):
    blank_sheet = seeded_model.coding_sheet(study.text, 300)
    return blank_sheet.assign(**study.loc[blank_sheet.index, ["Bees", "Goals"]])


def test_coding_sheet_covers_slices_and_omits_scores(seeded_model, study):
    sheet = seeded_model.coding_sheet(study.text.sort_index(), 120)
    assert list(sheet) == ["text", *seeded_model.labels_, "document", "probability", "row_key", "model_key"]
    assert len(sheet) == 120
    assert sheet[seeded_model.labels_].isna().all(axis=None) and sheet.text.equals(study.text[sheet.index])
    assert study.group[sheet.index].value_counts().min() >= 15
    assert sheet.index.isin(seeded_model.coding_sheet(study.text, 400).index).mean() > 0.95
    with pytest.raises(ValueError, match="not the measured documents"):
        seeded_model.coding_sheet(study.text.tolist()[::-1])


def replace_marks(sheet, positive, negative):
    return sheet.assign(**sheet[["Bees", "Goals"]].map({1: positive, 0: negative}.get))


def save_with_title(sheet, path):
    path.write_text("Coded in May\n\n" + sheet.to_csv() + ",,,\n\n")


@pytest.mark.parametrize(
    ("suffix", "save"),
    [
        ("csv", lambda sheet, path: sheet.to_csv(path)),
        (
            "csv",
            lambda sheet, path: (
                replace_marks(sheet, "Yes", " no").sort_values("text").to_csv(path, index=False)
            ),
        ),
        ("csv", lambda sheet, path: sheet.to_csv(path, sep=";", decimal=",", encoding="utf-16")),
        ("csv", lambda sheet, path: sheet.rename(columns=str.upper).assign(notes="hard").to_csv(path)),
        ("csv", lambda sheet, path: sheet.drop(columns="document").to_csv(path)),
        ("csv", save_with_title),
        ("csv", lambda sheet, path: replace_marks(sheet, "✓", "✗").to_csv(path)),
        ("xlsx", lambda sheet, path: replace_marks(sheet, "X", None).sort_values("Bees").to_excel(path)),
        ("xlsx", lambda sheet, path: replace_marks(sheet, True, False).to_excel(path, index=False)),
    ],
)
def test_saved_sheet_variants_give_same_tables(seeded_model, sheet, tmp_path, suffix, save):
    save(sheet, path := tmp_path / f"coded.{suffix}")
    pd.testing.assert_frame_equal(
        seeded_model.corrected(path).trends(), seeded_model.corrected(sheet).trends()
    )
    pd.testing.assert_frame_equal(seeded_model.validate(path), seeded_model.validate(sheet))


def test_validate_tolerates_uncoded_rows_and_corrupted_texts(seeded_model, sheet):
    partial_sheet = sheet.assign(Bees=sheet.Bees[:200], text=sheet.text.where(np.arange(300) > 4, "caf?"))
    table = seeded_model.validate(partial_sheet).set_index("label")
    assert table.coded.to_dict() == {"Bees": 200, "Goals": 300}
    assert table.f1["Goals"] > 0.9 > table.search_f1["Goals"] and not table.false_negatives["Goals"]
    assert table.precision_low["Bees"] < 0.5 < table.precision_high["Bees"]
    assert len(table.false_positives["Bees"]) == 3


@pytest.mark.parametrize(
    ("corrupt", "message"),
    [
        (lambda sheet: replace_marks(sheet, 1, None), "may mean no, or not coded"),
        (
            lambda sheet: replace_marks(sheet, "x", None).assign(
                Bees=None, Goals=lambda table: table.Goals[:150]
            ),
            "have no x",
        ),
        (
            lambda sheet: sheet.assign(Goals=sheet.Goals.where((sheet.Goals == 1) | (np.arange(300) < 30))),
            "not a random",
        ),
        (lambda sheet: replace_marks(sheet, "y", "x"), "x may mean yes or no"),
        (lambda sheet: sheet[sheet.Goals == 1], "filtered out"),
        (lambda sheet: sheet.assign(Bees="maybe"), "'maybe'"),
        (lambda sheet: sheet.assign(Bees=sheet.Bees[:10]), "Only 10 rows"),
        (lambda sheet: sheet.drop(columns=["Bees", "Goals"]), "No topic is coded"),
        (
            lambda sheet: sheet.assign(text=generate_planted_texts(np.ones((300, 4)), seed=9)),
            "other documents",
        ),
        (lambda sheet: sheet.drop(columns="probability"), "not a simple random sample"),
        (lambda sheet: sheet.assign(probability=7), "probability"),
        (lambda sheet: pd.concat([sheet, sheet[:3]]), "twice"),
    ],
)
def test_invalid_sheet_raises_with_cause(seeded_model, sheet, corrupt, message):
    with pytest.raises(ValueError, match=message):
        seeded_model.corrected(corrupt(sheet))


def test_sheet_matches_marked_up_texts_and_is_independent_of_user_seed(seeded_model, study):
    texts = "<p>" + study.text + " &amp; more</p>"
    measurement = seeded_model.measure(texts)
    sheet = measurement.coding_sheet(texts, 300, topics="Bees").assign(Bees=study.Bees)
    assert measurement.validate(sheet.drop(columns="document").reset_index(drop=True)).equals(
        measurement.validate(sheet)
    )
    assert 0.4 < np.random.default_rng(0).random(3000)[sheet.document].mean() < 0.6


def test_simple_random_sample_matches_by_index_or_text(seeded_model, study):
    sample = study.sample(300, random_state=0)
    by_index, by_text = (
        seeded_model.corrected(codes).trends()
        for codes in (sample[["Bees"]], sample[["text", "Bees"]].reset_index(drop=True))
    )
    assert by_index.equals(by_text) and by_index.coded.sum() == 300


def test_sheet_remains_valid_after_merge_save_and_shuffle(seeded_model, study, sheet, tmp_path):
    seeded_model.merge(
        [find_subject_topic(seeded_model, "film"), find_subject_topic(seeded_model, "bank")]
    ).save(tmp_path / "m.dedicom")
    measurement = TopicModel.load(tmp_path / "m.dedicom").measure(study.text.sort_index(), study.group)
    assert np.allclose(
        measurement.corrected(sheet).trends().share, seeded_model.corrected(sheet).trends().share, atol=0.02
    )
    assert np.allclose(measurement.validate(sheet).search_f1, seeded_model.validate(sheet).search_f1)


@pytest.mark.parametrize("is_weighted", [False, True])
def test_corrected_shares_are_unbiased_and_covered(seeded_model, study, is_weighted):
    weights = study.weight if is_weighted else study.weight * 0 + 1
    measurement = seeded_model.measure(
        study.text, study.group, study.author, weights if is_weighted else None
    )
    rates = (study.Bees * weights).groupby(study.group).sum() / weights.groupby(study.group).sum()
    trends, effects = [], []
    for seed in range(40):
        sheet = measurement.coding_sheet(study.text, 300, seed)
        corrected = measurement.corrected(sheet.assign(Bees=study.Bees))
        trends.append(corrected.trends().assign(rate=rates.to_numpy()))
        effects.append(corrected.effects("group", study).iloc[1])
    table, effects = pd.concat(trends), pd.DataFrame(effects)
    errors = (table.share - table.rate).groupby(table["slice"])
    assert (errors.mean().abs() < 3 * errors.sem()).all()
    assert table.rate.between(table.low, table.high).mean() > 0.92
    assert ((effects.low < rates["b"] - rates["a"]) & (rates["b"] - rates["a"] < effects.high)).mean() >= 0.9
    assert np.isclose(corrected.compare("b", "a").difference[0], effects.estimate.iloc[-1])
    assert plot.compare(corrected, "a", "b").axes
    assert (
        plot.trends(corrected).axes
        and plot.validation(measurement.validate(sheet.assign(Bees=study.Bees))).axes
    )


def test_full_coding_gives_coder_rates(seeded_model, study):
    corrected = seeded_model.corrected(seeded_model.coding_sheet(study.text, 10_000).assign(Bees=study.Bees))
    assert np.allclose(corrected.trends().share, study.groupby("group").Bees.mean())
    assert corrected.trends().more_codes.isna().all()


def test_more_codes_halves_interval(seeded_model, study):
    large_study = pd.concat([study] * 10, ignore_index=True)
    large_study["text"] = [f"{text} n{i}x" for i, text in enumerate(large_study.text)]
    measurement = seeded_model.measure(large_study.text, clusters=large_study.index)

    def estimate_share(n):
        return (
            measurement.corrected(measurement.coding_sheet(large_study.text, n).assign(Bees=large_study.Bees))
            .trends()
            .iloc[0]
        )

    first = estimate_share(300)
    second = estimate_share(300 + first.more_codes)
    assert 0.4 < (second.high - second.low) / (first.high - first.low) < 0.6


def test_sheet_escapes_formulas_and_truncates_long_texts(seeded_model, study, tmp_path):
    texts = ["=" + study.text.iloc[0] + "\x01", study.text.iloc[1] + " beeau" * 9000, *study.text[2:40]]
    measurement = seeded_model.measure(texts)
    sheet = measurement.coding_sheet(texts, 40).assign(Bees=[0, 1] * 20)
    sheet.to_excel(tmp_path / "sheet.xlsx")
    assert sheet.text[0].startswith("'=") and measurement.validate(tmp_path / "sheet.xlsx").coded.item() == 40


def test_cli_draws_and_reads_coding_sheet(dedicom, study, tmp_path):
    study.to_csv(file := tmp_path / "study.csv")
    (tmp_path / "seeds.txt").write_text("<b>Bees: beeau")
    output_directory, arguments = tmp_path / "fit", [file, "--by", "group", "--cluster", "author"]
    result = dedicom(
        "fit",
        *arguments,
        "-k",
        4,
        "--seeds",
        tmp_path / "seeds.txt",
        "--sheet",
        200,
        "--out",
        output_directory,
    )
    assert result.exit_code == 0
    sheet = pd.read_csv(output_directory / "sheet.csv")
    sheet.assign(**{"<b>Bees": study.Bees.to_numpy()[sheet.document]}).to_csv(
        output_directory / "sheet.csv", index=False
    )
    assert "changed since" in dedicom("fit", *arguments, "--sheet", 200, "--out", output_directory).output
    assert (
        "cannot go with"
        in dedicom("fit", *arguments, "--sheet", 200, "--no-text", "--out", output_directory).output
    )

    for name, options in [("with_text", []), ("without_text", ["--no-text"])]:
        result = dedicom(
            "score",
            output_directory / "model.dedicom",
            *arguments,
            "--codes",
            output_directory / "sheet.csv",
            "--out",
            tmp_path / name,
            *options,
        )
        assert result.exit_code == 0 and pd.read_csv(tmp_path / name / "corrected.csv").coded.sum() == 200
        assert pd.read_csv(tmp_path / name / "validation.csv").false_positives.isna().item() == bool(options)
    text = (tmp_path / "with_text/methods.md").read_text()
    assert "200 clusters" in text and "prediction-powered" in text and "<b>" not in text
    measurement = TopicModel.load(output_directory / "model.dedicom").measure(open_corpus(file).text)
    assert len(measurement.coding_sheet(open_corpus(file).text)) == 400
