"""A coding sheet is tied to its documents and to its model's topics."""

from copy import copy
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import find_subject_topic, generate_planted_texts

from dedicom import TopicModel
from dedicom.io.coding_sheet import match_sheet_rows_to_documents, read_coding_sheet
from dedicom.io.row_keys import encode_row_keys
from dedicom.models.identity import compute_topic_identities
from dedicom.models.topic_model import copy_with_results

KEY_COLUMNS = ["row_key", "model_key"]
SEEDS = {"Bees": "beea*", "Goals": "goala*"}


@pytest.fixture(scope="module")
def corpus():
    rng = np.random.default_rng(0)
    subject = rng.choice(4, 1200, p=[0.4, 0.3, 0.2, 0.1])
    columns = {"Bees": (subject == 0) * 1, "Goals": (subject == 1) * 1}
    group = rng.choice(["a", "b", "c"], 1200, p=[0.6, 0.35, 0.05])
    return pd.DataFrame({"text": generate_planted_texts(np.eye(4)[subject]), "group": group} | columns)


@pytest.fixture(scope="module")
def seeded_model(corpus):
    return TopicModel(4, seeds=SEEDS).fit(corpus.text, slices=corpus.group)


@pytest.fixture(scope="module")
def keyed_sheet(seeded_model, corpus):
    return seeded_model.coding_sheet(corpus.text, 200).assign(Bees=corpus.Bees, Goals=corpus.Goals)


@pytest.fixture(params=["keyed", "unkeyed"])
def sheet(request, keyed_sheet):
    """An unkeyed sheet is what earlier versions drew."""
    return keyed_sheet.drop(columns=KEY_COLUMNS if request.param == "unkeyed" else [])


@pytest.fixture(scope="module")
def expected_f1(seeded_model, keyed_sheet):
    return get_f1(seeded_model, keyed_sheet)


def get_f1(model, sheet):
    return model.validate(sheet).set_index("label").f1.to_dict()


def get_digests(model):
    return [identity.digest for identity in compute_topic_identities(model.topics_, model.vectorizer_.words)]


def test_codes_match_after_rename_and_save(seeded_model, corpus, sheet, expected_f1, tmp_path):
    renamed = copy(seeded_model).rename({find_subject_topic(seeded_model, "bee"): "Wasps"})
    renamed.save(tmp_path / "model.dedicom")
    measurement = TopicModel.load(tmp_path / "model.dedicom").measure(corpus.text, corpus.group)
    expected = {"Wasps": expected_f1["Bees"], "Goals": expected_f1["Goals"]}
    assert get_f1(renamed, sheet) == get_f1(measurement, sheet) == pytest.approx(expected)
    assert get_f1(renamed, sheet.rename(columns={"Bees": "Wasps"})) == pytest.approx(expected)


def test_swapped_labels_are_resolved_by_model_key_and_ambiguous_without_it(
    seeded_model, keyed_sheet, expected_f1
):
    swapped = copy(seeded_model).rename(
        {find_subject_topic(seeded_model, "bee"): "Goals", find_subject_topic(seeded_model, "goal"): "Bees"}
    )
    assert get_f1(swapped, keyed_sheet) == {"Goals": expected_f1["Bees"], "Bees": expected_f1["Goals"]}
    with pytest.raises(ValueError, match="ambiguous"):
        swapped.validate(keyed_sheet.drop(columns=KEY_COLUMNS))


@pytest.fixture(scope="module")
def split_model(seeded_model, corpus):
    return seeded_model.split(find_subject_topic(seeded_model, "bee"), corpus.text)


def test_codes_are_refused_for_the_remainder_of_a_split(split_model, sheet):
    with pytest.raises(ValueError, match=r"split|another model"):
        split_model.corrected(sheet)


def test_sheet_drawn_after_a_split_is_accepted(split_model, corpus):
    sheet = split_model.coding_sheet(corpus.text, 200).assign(Bees=corpus.Bees)
    assert get_f1(split_model, sheet) == get_f1(split_model, sheet.drop(columns=KEY_COLUMNS))


def test_codes_are_refused_for_a_merged_topic_with_the_same_label(seeded_model, sheet):
    merged = seeded_model.merge(
        [find_subject_topic(seeded_model, "bee"), find_subject_topic(seeded_model, "film")]
    )
    assert "Bees" in merged.labels_
    with pytest.raises(ValueError, match=r"merged|another model"):
        merged.validate(sheet)


def test_codes_match_after_edits_of_other_topics(seeded_model, split_model, keyed_sheet, expected_f1):
    dropped = seeded_model.drop(find_subject_topic(seeded_model, "bee"))
    for edited in (dropped, split_model):
        assert get_f1(edited, keyed_sheet.assign(Bees=None)) == pytest.approx({"Goals": expected_f1["Goals"]})
    with pytest.raises(ValueError, match="dropped"):
        dropped.validate(keyed_sheet)
    sheet_by_id = keyed_sheet.assign(Bees=None).rename(
        columns={"Goals": f"topic_{find_subject_topic(seeded_model, 'goal')}"}
    )
    assert get_f1(seeded_model, sheet_by_id) == {"Goals": expected_f1["Goals"]}
    with pytest.raises(ValueError, match="ids have changed"):
        dropped.validate(sheet_by_id)


def test_another_fit_is_refused_unless_model_key_is_deleted(corpus, keyed_sheet):
    other_model = TopicModel(5, seeds=SEEDS).fit(corpus.text, slices=corpus.group)
    with pytest.raises(ValueError, match="another model, with 4 topics"):
        other_model.validate(keyed_sheet)
    assert other_model.validate(keyed_sheet.drop(columns="model_key")).coded.tolist() == [200, 200]


def test_digests_ignore_rounding_and_topic_order(seeded_model):
    scorer, order = seeded_model.topics_.scorer, np.array([2, 0, 3, 1])
    noise = 1 + 1e-5 * np.random.default_rng(0).standard_normal(scorer.profiles.shape)
    topics = replace(
        seeded_model.topics_, scorer=replace(scorer, profiles=(scorer.profiles * noise)[:, order])
    )
    perturbed = copy_with_results(seeded_model, replace(seeded_model.measurement_, topics=topics))
    assert get_digests(perturbed) == [get_digests(seeded_model)[index] for index in order]


def test_merge_has_the_digests_of_a_new_measurement(split_model, corpus):
    edited = split_model.merge([2, 5]).drop(3)
    assert (
        edited.measurement_.topic_identities_for_sheets
        == edited.measure(corpus.text[:100]).topic_identities_for_sheets
    )


def test_keys_are_stable_across_versions():
    """Regression values. Sheets that are with coders store them."""
    fixtures = Path(__file__).parents[1] / "fixtures"
    assert get_digests(TopicModel.load(fixtures / "speeches_3.dedicom"))[:2] == [181419488, 3511769919]
    fingerprints = np.array([5, 7], np.uint64)
    assert encode_row_keys(np.array([1]), fingerprints[1:], np.array([0.25]), fingerprints) == [
        "r1-00000007-3b1276a6ee02-3fd0000000000000"
    ]


@pytest.mark.parametrize("header", ["Wasps", "topic_9", ""])
@pytest.mark.parametrize("suffix", ["csv", "xlsx", None])
def test_coded_column_without_a_topic_is_an_error(seeded_model, sheet, tmp_path, header, suffix):
    sheet = sheet.assign(Bees=["unsure", *sheet.Bees[1:]]).rename(columns={"Bees": header})
    with pytest.raises(ValueError, match="name no topic"):
        seeded_model.validate(save_sheet(sheet, tmp_path, suffix))


def save_sheet(sheet, directory, suffix):
    if suffix is None:
        return sheet
    path = directory / f"sheet.{suffix}"
    {"csv": sheet.to_csv, "xlsx": sheet.to_excel, "parquet": sheet.to_parquet}[suffix](path)
    return path


@pytest.mark.parametrize("header", ["Bees", "BEES ", "probability", "text"])
@pytest.mark.parametrize("suffix", ["csv", "xlsx", None])
def test_duplicate_headers_are_an_error(seeded_model, keyed_sheet, tmp_path, header, suffix):
    sheet = pd.concat([keyed_sheet, (1 - keyed_sheet.Bees).rename(header)], axis=1)
    with pytest.raises(ValueError, match="duplicate columns"):
        seeded_model.validate(save_sheet(sheet, tmp_path, suffix))


def test_topic_coded_under_its_label_and_its_id_is_an_error(seeded_model, sheet):
    with pytest.raises(ValueError, match="duplicate columns for topic"):
        seeded_model.validate(
            sheet.assign(**{f"topic_{find_subject_topic(seeded_model, 'bee')}": 1 - sheet.Bees})
        )


@pytest.mark.parametrize("column", ["text", "document", "probability"])
@pytest.mark.parametrize("is_rest_sorted", [False, True])
def test_separately_sorted_column_is_an_error(seeded_model, sheet, tmp_path, column, is_rest_sorted):
    first, second = sheet, sheet.sort_values("text")
    if is_rest_sorted:
        first, second = second, first
    with pytest.raises(ValueError, match="sorted apart"):
        seeded_model.validate(
            save_sheet(first.assign(**{column: second[column].to_numpy()}), tmp_path, "csv")
        )


def test_two_swapped_texts_are_an_error(seeded_model, sheet):
    with pytest.raises(ValueError, match="in 2 of 200 rows"):
        seeded_model.validate(sheet.assign(text=sheet.text.to_numpy()[[1, 0, *range(2, 200)]]))


def test_reordered_corpus_requires_the_text_column(seeded_model, corpus, sheet, expected_f1):
    shuffled = corpus.sample(frac=1, random_state=0).reset_index(drop=True)
    measurement = seeded_model.measure(shuffled.text, shuffled.group)
    assert get_f1(measurement, sheet) == pytest.approx(expected_f1)
    assert get_f1(seeded_model, sheet.drop(columns="text")) == pytest.approx(expected_f1)
    with pytest.raises(ValueError, match="no column text"):
        measurement.validate(sheet.drop(columns="text"))


@pytest.mark.parametrize("number_format", ["{:.2f}", "{:.0%}", "{:.2E}", "{:.9f}"])
def test_rounded_probabilities_are_restored(seeded_model, keyed_sheet, tmp_path, number_format):
    rounded = keyed_sheet.probability.map(number_format.format).str.replace(".", ",")
    sheet = keyed_sheet.assign(probability=rounded).sort_values("text")
    sheet.to_csv(path := tmp_path / "sheet.csv", sep=";", index=False)
    expected = seeded_model.corrected(keyed_sheet).trends()
    pd.testing.assert_frame_equal(seeded_model.corrected(path).trends(), expected)
    unkeyed = seeded_model.corrected(sheet.drop(columns=KEY_COLUMNS)).trends()
    assert np.allclose(unkeyed.share, expected.share, atol=0.01)


def test_deleted_rows_and_other_slices_are_accepted(seeded_model, corpus, sheet):
    assert seeded_model.validate(sheet[:90]).coded.tolist() == [90, 90]
    assert seeded_model.measure(corpus.text).validate(sheet).coded.tolist() == [200, 200]


@pytest.mark.parametrize("column", KEY_COLUMNS)
def test_edited_key_is_an_error(seeded_model, keyed_sheet, column):
    with pytest.raises(ValueError, match=column):
        seeded_model.validate(keyed_sheet.assign(**{column: ["x", *keyed_sheet[column][1:]]}))


def test_sheet_is_read_from_parquet_and_from_the_coded_worksheet(
    seeded_model, corpus, keyed_sheet, expected_f1, tmp_path
):
    assert get_f1(seeded_model, save_sheet(keyed_sheet, tmp_path, "parquet")) == expected_f1
    with pd.ExcelWriter(path := tmp_path / "book.xlsx") as workbook:
        corpus[["text"]].to_excel(workbook, sheet_name="data")
        corpus.sample(100, random_state=0)[["text", "Bees"]].to_excel(workbook, sheet_name="codes")
    assert seeded_model.validate(path).coded.tolist() == [100]


@pytest.fixture(scope="module")
def two_topic_model(corpus):
    return TopicModel(2).fit(corpus.text, slices=corpus.group)


def test_topic_id_is_refused_for_another_fit(seeded_model, two_topic_model, sheet):
    sheet_by_id = sheet.assign(Goals=None).rename(columns={"Bees": "topic_1"})
    for row_count in (200, 131, 47):
        assert seeded_model.validate(sheet_by_id[:row_count]).topic.tolist() == [1]
    with pytest.raises(ValueError, match="another model"):
        two_topic_model.validate(sheet_by_id)


@pytest.mark.parametrize(
    "index",
    [
        None,
        pd.Index([2.0, np.nan, 0.0]),
        pd.CategoricalIndex([2, 1, 0]),
        pd.date_range("2020", periods=3),
        pd.period_range("2020", periods=3, freq="M"),
        pd.interval_range(-1, 2),
        pd.MultiIndex.from_product([[0], [0, 1, 2]]),
    ],
)
def test_row_numbers_of_a_file_do_not_identify_documents(index, tmp_path):
    sheet = pd.DataFrame({"text": ["a", "b", "c"], "Tax": [1, 0, 1]}, index)
    fingerprints = np.arange(3, dtype=np.uint64)
    assert match_sheet_rows_to_documents(read_coding_sheet(sheet), None, fingerprints, index).tolist() == [
        0,
        1,
        2,
    ]
    sheet.to_csv(path := tmp_path / "sheet.csv", index=False)
    with pytest.raises(ValueError, match="which measured documents"):
        match_sheet_rows_to_documents(read_coding_sheet(path), None, fingerprints, index)


def test_sheet_without_rows_is_an_error(seeded_model, keyed_sheet, tmp_path):
    with pytest.raises(ValueError, match="no rows"):
        seeded_model.validate(save_sheet(keyed_sheet[:0], tmp_path, "csv"))
