"""Merging, dropping and splitting topics, and copying the edited model."""

import copy
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import generate_planted_texts

from dedicom import TopicModel, report
from dedicom.topics.fit import DedicomFitter

FORMAT_1_PATH = Path(__file__).parents[1] / "fixtures/model_1.dedicom"


def copy_by_pickle(model):
    return pickle.loads(pickle.dumps(model))


@pytest.mark.parametrize("directed", [False, True])
def test_edits_preserve_other_topics(directed, tmp_path):
    texts = generate_planted_texts(np.random.default_rng(0).dirichlet([0.3] * 4, 900))
    slices = np.arange(900) % 3
    model = TopicModel(4, directed=directed).fit(texts, slices=slices).rename({4: "Mine"})
    shares = model.transform(texts)
    edited = model.merge([1, 3]).split(1, texts).drop(2).merge([1, 3, 4], "Again")
    assert edited.labels_ == ["Again", "Mine"]
    assert model.n_topics_ == 4
    assert edited.topics().words[1] == model.topics().words[3]

    expected = np.column_stack([shares[:, 0] + shares[:, 2], shares[:, 3]])
    edited.save(tmp_path / "m.dedicom")
    for candidate in (edited, TopicModel.load(tmp_path / "m.dedicom")):
        assert np.allclose(candidate.transform(texts), expected)
        measurement = candidate.measure(texts, slices)
        for table in ("trends", "other", "relations"):
            pd.testing.assert_frame_equal(
                getattr(candidate, table)(), getattr(measurement, table)(), rtol=1e-4
            )
        assert candidate.diagnostics().notna().all(axis=None)
        assert "Again" in report(candidate, texts=texts).html


def test_split_recovers_merged_topics(model, news):
    edited = model.merge([1, 2]).split(1, news.text)
    actual = {words[0][:-2] for words in edited.topics().words[[3, 4]]}
    expected = {words[0][:-2] for words in model.topics().words[:2]}
    assert actual == expected
    assert edited.measurement_.slices == model.measurement_.slices
    assert edited.topics().share[0] < 0.05


@pytest.mark.parametrize("is_format_1", [False, True])
def test_loaded_model_supports_merge_and_drop(model, is_format_1, tmp_path):
    model.save(tmp_path / "m.dedicom")
    loaded = TopicModel.load(FORMAT_1_PATH if is_format_1 else tmp_path / "m.dedicom")
    with pytest.warns(UserWarning, match="measure"):
        merged = loaded.merge([1, 2])
    shares = loaded.trends().pivot(index="slice", columns="topic", values="share")
    assert np.allclose(merged.trends().query("topic == 1").share, shares[1] + shares[2], equal_nan=True)
    expected_other = loaded.other().share + shares[1].to_numpy()
    assert np.allclose(loaded.drop(1).other().share, expected_other, equal_nan=True)
    assert merged.relations().query("source == 1").affinity.isna().all()
    merged.save(tmp_path / "merged.dedicom")
    assert TopicModel.load(tmp_path / "merged.dedicom").labels_ == merged.labels_


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda model, texts: model.merge([2]), "two or more"),
        (lambda model, texts: model.merge([2, 2]), "two or more"),
        (lambda model, texts: model.merge([1, 5]), "from 1 to 4"),
        (lambda model, texts: model.drop(0), "from 1 to 4"),
        (lambda model, texts: model.drop([1, 2, 3, 4]), "every topic"),
        (lambda model, texts: model.split(9, texts), "from 1 to 4"),
        (lambda model, texts: model.split(1, texts, n=1), "number of parts"),
        (lambda model, texts: model.split(1, ["nothing known"], slices=["all"]), "too little"),
    ],
)
def test_invalid_edit_raises(model, news, edit, message):
    with pytest.raises(ValueError, match=message):
        edit(model, news.text)


@pytest.mark.parametrize("make_copy", [copy.deepcopy, copy_by_pickle])
def test_copy_of_edited_model_runs_no_fit_and_holds_no_text(news, make_copy, monkeypatch):
    model = TopicModel(4).fit(news.text).split(1, news.text).merge([2, 3])
    with monkeypatch.context() as patch:
        patch.setattr(DedicomFitter, "fit", lambda *_: pytest.fail("Copying ran a fit."))
        restored = make_copy(model)
    assert restored.measurement_.scored is None
    pd.testing.assert_frame_equal(restored.diagnostics(), model.diagnostics())
    pd.testing.assert_frame_equal(restored.relations(), model.relations())
