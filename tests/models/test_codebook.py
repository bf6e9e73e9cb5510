import pickle
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from conftest import call_or_skip
from helpers import HashingEncoder, make_coded_comments, open_streamed_texts
from sklearn.base import clone
from sklearn.metrics import precision_recall_fscore_support, roc_auc_score

from dedicom import Codebook, TopicModel, plot
from dedicom.models import classifier
from dedicom.topics.static_encoder import load_static_encoder

COMMENTS, MARKS = make_coded_comments()
NAMES = list(MARKS)


def fit_codebook(codes=None, texts=COMMENTS.text, encoder=None, categories=NAMES, **options):
    options.setdefault("slices", COMMENTS.ward)
    return Codebook(categories, language="english", encoder=encoder).fit(texts, codes, **options)


def code_sheet(codebook, n=150, seed=0, texts=COMMENTS.text):
    sheet = codebook.coding_sheet(texts, n, seed)
    return sheet.assign(**MARKS.loc[sheet.index])


def to_label_column(sheet, labels):
    return sheet.drop(columns=NAMES).assign(label=labels.loc[sheet.index])


@pytest.fixture(scope="module")
def untrained():
    return fit_codebook()


@pytest.fixture(scope="module")
def sheet(untrained):
    return code_sheet(untrained)


@pytest.fixture(scope="module")
def trained(sheet):
    return fit_codebook(sheet)


def test_names_alone_rank_documents_but_give_no_prevalence(untrained):
    examples = untrained.examples(COMMENTS.text, "parking")
    assert MARKS.Parking.iloc[examples.document].all() and len(examples) == 5
    for method in (untrained.trends, untrained.validate, lambda: untrained.compare("north", "south")):
        with pytest.raises(ValueError, match="about 400 documents"):
            method()
    assert untrained.documents().categories.isna().all()


def test_trends_are_near_the_coders_rates(trained):
    trends = trained.trends()
    expected = MARKS.groupby(COMMENTS.ward).mean().to_numpy().ravel()
    assert (np.abs(trends.share - expected) < trends.high - trends.low).all()
    assert np.allclose(
        trained.trends(pooled=True).share,
        np.average(trends.share.to_numpy().reshape(2, 3), 0, trends.documents[::3]),
    )
    assert (trained.compare("north", "south").q_value < 0.05).tolist() == [True, False, False]
    assert len(plot.trends(trained).axes) == 3 and plot.compare(trained, "north", "south")


def test_census_equals_weighted_least_squares():
    weights = pd.Series(np.random.default_rng(0).uniform(1, 3, len(MARKS)), MARKS.index)
    clusters = np.arange(len(MARKS)) // 9
    codebook = fit_codebook(MARKS, clusters=clusters, sample_weight=weights)
    expected = smf.wls("Waiting ~ ward", COMMENTS.join(MARKS), weights=weights).fit(
        cov_type="cluster", cov_kwds={"groups": clusters}
    )
    actual = codebook.effects("ward", COMMENTS).query("label == 'Waiting'")
    assert np.allclose(actual.estimate, expected.params)
    assert np.allclose(actual[["low", "high"]], expected.conf_int(), atol=0.004)
    trends = codebook.trends().query("label == 'Waiting'")
    assert np.allclose(trends.share, expected.params.cumsum()) and np.allclose(trends.low, trends.high)
    assert np.allclose(codebook.margins("ward", COMMENTS).query("label == 'Waiting'").share, trends.share)


def test_validation_equals_scikit_learn_on_cross_fitted_probabilities():
    codes = MARKS.sample(200, random_state=0)
    codebook = fit_codebook(codes, slices=None)
    predicted = codebook.documents().loc[codes.index, NAMES] >= 0.5
    expected = np.transpose(precision_recall_fscore_support(codes, predicted)[:3])
    assert np.allclose(codebook.validate()[["precision", "recall", "f1"]], expected)


def test_random_codes_are_not_reproduced_by_cross_fitting(sheet):
    noise = np.random.default_rng(0).integers(2, size=(len(sheet), 3))
    documents = fit_codebook(sheet.assign(**dict(zip(NAMES, noise.T)))).documents()
    assert abs(np.corrcoef(documents.loc[sheet.index, NAMES].to_numpy().ravel(), noise.ravel())[0, 1]) < 0.2


@pytest.mark.parametrize("separator", ["|", "; ", ", ", "\n"])
def test_label_column_gives_the_same_trends(sheet, trained, separator):
    labels = COMMENTS.label.str.replace("|", separator).str.upper().replace("", "None")
    pd.testing.assert_frame_equal(fit_codebook(to_label_column(sheet, labels)).trends(), trained.trends())


def test_saved_and_sorted_sheet_gives_the_same_trends(sheet, trained, tmp_path):
    crosses = sheet.assign(**sheet[NAMES].map({1: "x", 0: ""}.get))
    crosses.sort_values("text").to_excel(tmp_path / "sheet.xlsx")
    pd.testing.assert_frame_equal(fit_codebook(tmp_path / "sheet.xlsx").trends(), trained.trends())


def test_shuffled_documents_give_the_same_trends(sheet, trained):
    order = COMMENTS.drop_duplicates("text", keep=False).index
    shuffled = COMMENTS.loc[
        COMMENTS.index.to_series().mask(COMMENTS.index.isin(order), pd.Series(order[::-1], order))
    ]
    actual = fit_codebook(sheet, shuffled.text, slices=shuffled.ward).trends()
    assert np.allclose(actual.share, trained.trends().share, atol=1e-5)


def test_mostly_blank_label_column_is_refused():
    labels = COMMENTS.label.replace("", None).where(np.arange(len(COMMENTS)) % 5 == 0)
    with pytest.raises(ValueError, match="may mean no category, or not coded"):
        fit_codebook(labels)


def test_empty_string_means_none_beside_missing_values():
    is_coded = pd.Series(np.arange(len(COMMENTS)) % 5 == 0, COMMENTS.index)
    actual, expected = fit_codebook(COMMENTS.label.where(is_coded)), fit_codebook(MARKS[is_coded])
    pd.testing.assert_frame_equal(actual.trends(), expected.trends())


def test_unmarked_and_uncoded_categories_and_rows_are_reported(sheet):
    codes = sheet.assign(Parking=0, Waiting=None)
    codes.loc[codes.index[-30:], NAMES] = None
    with pytest.warns(UserWarning) as caught:
        trends = fit_codebook(codes).trends(pooled=True).set_index("label")
    messages = " ".join(str(warning.message) for warning in caught)
    assert (
        "no prevalence: Waiting" in messages and "upper limit: Parking" in messages and "30 rows" in messages
    )
    assert "Waiting" not in trends.index and trends.coded.tolist() == [120, 120]
    assert trends.share["Parking"] < 0.002 and 0.01 < trends.high["Parking"] < 0.05


def test_chosen_rows_are_refused_as_codes_and_train_as_examples():
    selected_marks = MARKS[MARKS.Parking == 1].head(60).combine_first(MARKS.head(30))
    numbered = selected_marks.set_axis(["1", "2", "3"], axis=1)
    for codes in (selected_marks, numbered):
        with pytest.raises(ValueError, match="examples="):
            fit_codebook(codes, categories=list(codes))
    codebook = fit_codebook(examples=numbered, categories=list(numbered))
    assert roc_auc_score(MARKS.Parking, codebook.predict_proba(COMMENTS.text)["3"]) > 0.9
    with pytest.raises(ValueError, match="random sample"):
        codebook.trends()


def test_rows_added_to_a_sheet_never_enter_the_correction(sheet, trained):
    added = pd.DataFrame({"text": ["no parking spaces"] * 40, "Waiting": 0, "Staff, manner": 0, "Parking": 1})
    with pytest.warns(UserWarning, match="40 rows have no row_key"):
        actual = fit_codebook(pd.concat([sheet, added])).trends()
    assert actual.coded.equals(trained.trends().coded)
    assert np.allclose(actual.share, trained.trends().share, atol=0.02)


def test_second_sheet_favours_uncertain_rows_and_adds_to_the_first(sheet, trained):
    second = code_sheet(trained, 100)
    probabilities = trained.documents().loc[second.index, NAMES]
    assert not second.index.isin(sheet.index).any()
    assert np.corrcoef((probabilities * (1 - probabilities)).sum(axis=1), second.probability)[0, 1] > 0.5
    actual = fit_codebook([second, sheet]).trends()
    assert actual.coded.sum() == 3 * 250
    pd.testing.assert_frame_equal(fit_codebook(pd.concat([sheet, second])).trends(), actual)
    with pytest.raises(ValueError, match="not sheet 1"):
        fit_codebook(second)


def test_second_sheet_of_all_remaining_rows_is_exact(sheet, trained):
    trends = fit_codebook([sheet, code_sheet(trained, len(COMMENTS))]).trends()
    expected = MARKS.groupby(COMMENTS.ward).mean().to_numpy().reshape(-1, 1)
    assert np.allclose(trends[["share", "low", "high"]], expected)


def test_predictions_narrow_intervals_only_if_informative(sheet, trained, tmp_path):
    def compute_width(codebook):
        return codebook.trends().eval("high - low").mean()

    COMMENTS[["text", "label"]].iloc[::-1].to_csv(tmp_path / "labels.csv", index=False)
    (0.9 * MARKS).to_csv(tmp_path / "scores.csv", index=False, sep=";", decimal=",")
    for predictions in (COMMENTS.label, MARKS.iloc[::-1], tmp_path / "labels.csv", tmp_path / "scores.csv"):
        assert compute_width(fit_codebook(sheet, predictions=predictions)) < 0.8 * compute_width(trained)
    noise = np.random.default_rng(0).normal(size=MARKS.shape)
    assert compute_width(fit_codebook(sheet, predictions=noise)) < 1.05 * compute_width(trained)


def test_predictions_for_only_the_coded_rows_are_refused(sheet):
    with pytest.raises(ValueError, match="blank for 83%"):
        fit_codebook(sheet, predictions=MARKS.loc[sheet.index].reindex(MARKS.index))


def test_nonresponses_are_missing_data(sheet, trained):
    extra = pd.DataFrame({"text": ["Don't know", "nothing", None] * 40, "ward": "north"}, range(5000, 5120))
    comments = pd.concat([COMMENTS, extra])
    with pytest.warns(UserWarning, match="decline to answer"):
        codebook = fit_codebook(sheet, comments.text, slices=comments.ward)
    assert np.allclose(codebook.trends().share, trained.trends().share, atol=1e-5)
    assert codebook.nonresponse().eval("rows - text").tolist() == [120, 0]
    assert not codebook.predict_proba(extra.text).any(axis=None)


def test_streamed_and_batched_texts_give_the_same_probabilities(trained, tmp_path, monkeypatch):
    expected = trained.predict_proba(COMMENTS.text)
    monkeypatch.setattr(classifier, "_MAX_BATCH_TOKENS", 1000)
    streamed = open_streamed_texts(COMMENTS.text.tolist(), tmp_path)
    assert np.allclose(trained.predict_proba(streamed), expected, atol=1e-5)

    sheet = fit_codebook(texts=streamed, slices=None).coding_sheet(streamed, 150)
    codebook = fit_codebook(
        sheet.assign(**MARKS.iloc[sheet.document].set_axis(sheet.index)), streamed, slices=None
    )
    assert np.allclose(codebook.trends().share, MARKS.mean(), atol=0.04)


@pytest.mark.parametrize("kind", ["words", "static", "object"])
def test_loaded_codebook_scores_as_before_and_holds_no_document(kind, sheet, tmp_path):
    if kind == "static":
        call_or_skip(load_static_encoder)
    encoder = {"words": None, "static": "auto", "object": HashingEncoder()}[kind]
    codebook, path = fit_codebook(sheet, encoder=encoder), tmp_path / "codebook.dedicom"
    codebook.save(path)
    loaded = Codebook.load(path, encoder if kind == "object" else None)
    assert (loaded.predict(COMMENTS.text) == MARKS).mean(axis=None) > 0.95
    pd.testing.assert_frame_equal(loaded.predict_proba(COMMENTS.text), codebook.predict_proba(COMMENTS.text))
    pd.testing.assert_frame_equal(loaded.trends(), codebook.trends())
    assert loaded.methods() == codebook.methods() and np.allclose(
        loaded.validate().f1, codebook.validate().f1
    )
    assert "and the clinic" not in zipfile.ZipFile(path).read("dedicom.json").decode()
    with pytest.raises(ValueError, match="keeps nothing of single documents"):
        loaded.compare("north", "south")
    with pytest.raises(ValueError, match=r"Codebook\.load"):
        TopicModel.load(path)


def test_codebook_of_format_4_scores_as_when_saved():
    directory = Path(__file__).parents[1] / "fixtures"
    expected = pd.read_json(directory / "codebook_4.json").set_index("text")
    assert np.allclose(
        Codebook.load(directory / "codebook_4.dedicom").predict_proba(expected.index), expected, atol=1e-5
    )


def test_codebook_can_be_cloned_and_pickled(trained):
    assert clone(trained).get_params() == trained.get_params()
    pd.testing.assert_frame_equal(pickle.loads(pickle.dumps(trained)).trends(), trained.trends())


def test_topic_model_gives_a_codebook_and_uses_its_classifier():
    model = TopicModel(4, language="english", encoder=None).fit(COMMENTS.text).rename({1: "Parking"})
    assert list(model.to_codebook().fit(COMMENTS.text).categories_) == model.labels_
    sheet = model.coding_sheet(COMMENTS.text, 200)
    sheet["Parking"] = MARKS.Parking
    plain, classified = (model.corrected(sheet, texts).trends().iloc[0] for texts in (None, COMMENTS.text))
    assert classified.high - classified.low < 0.7 * (plain.high - plain.low)
    assert abs(classified.share - MARKS.Parking.mean()) < classified.high - classified.low
    with pytest.raises(ValueError, match="not the measured documents"):
        model.corrected(sheet, COMMENTS.text.tolist()[::-1])
