"""Seeded topics."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from conftest import SUBJECTS, generate_planted_texts
from sklearn.feature_extraction.text import HashingVectorizer

from dedicom import TopicModel


def generate_subject_texts(subject, count, seed=0):
    rng = np.random.default_rng(seed)
    return [
        " ".join(f"{subject}_{i}" for i in rng.integers(15, size=8)) + " plainau plainbv"
        for _ in range(count)
    ]


def encode_by_hashing(texts):
    return HashingVectorizer(n_features=256).transform(texts).toarray()


@pytest.mark.parametrize(
    "options",
    [{}, {"encoder": SimpleNamespace(encode=encode_by_hashing)}, {"focus": "events"}],
    ids=["words", "encoder", "events"],
)
def test_seeds_recover_rare_subject_and_give_absent_one_no_share(options):
    texts = generate_planted_texts(np.eye(4)[np.arange(2000) % 4]) + generate_subject_texts("flu", 20)
    seeds = {"Flu": ["flu_0", "FLU_1", "flu shot"], "Chess": ["gambit"]}
    with pytest.warns(UserWarning) as warnings:
        model = TopicModel(6, seeds=seeds, **options).fit(texts, slices=np.arange(2020) % 3)
    assert {str(warning.message).split(": ")[-1] for warning in warnings} == {"flu shot.", "gambit."}
    shares = pd.DataFrame(model.transform(texts), columns=model.labels_)
    assert shares.Flu[2000:].mean() > 0.6
    assert shares.Flu[:2000].sum() < 1
    assert shares.Chess.sum() < 0.01
    assert {label[:3] for label in model.labels_} == {"Flu", "Che", *(subject[:3] for subject in SUBJECTS)}


def test_seed_matches_inflected_phrase(news):
    phrase_texts = [f"flu shots {text}" for text in generate_subject_texts("jab", 4)]
    texts = [*news.text, *phrase_texts, *generate_subject_texts("jab", 20, seed=1)]
    model = TopicModel(5, seeds={"Vaccines": ["Flu shot"]}).fit(texts)
    assert "flu shot" in model.topics().set_index("label").words["Vaccines"]


def test_wildcard_seed_expands_to_every_match(news):
    forms = ["Immigrants", "immigration", "immigrés"]
    subject_texts = generate_subject_texts("visa", 30)
    texts = [*news.text, *(f"{forms[d % 3]} {text}" for d, text in enumerate(subject_texts))]
    wildcard_model = TopicModel(5, seeds={"Migration": ["IMMIGR*"]}).fit(texts)
    explicit_model = TopicModel(5, seeds={"Migration": forms}).fit(texts)
    assert wildcard_model.transform(forms)[:, wildcard_model.labels_.index("Migration")].min() > 0.9
    assert np.allclose(wildcard_model.transform(texts), explicit_model.transform(texts), atol=0.05)
    with pytest.warns(UserWarning, match=r"not in the documents: emigr\*"):
        TopicModel(5, seeds={"Migration": ["immigr*", "emigr*"]}).fit(texts)


@pytest.mark.parametrize(
    ("seeds", "message"),
    [
        ({"All": ["*"]}, "almost any word"),
        (dict.fromkeys("abc", ("beeau",)), "3 seeded topics"),
        (["beeau"], "by label"),
        ({"Bees": []}, "at least one word"),
        ({"Bees": ["the", "12"]}, "stop words"),
    ],
)
def test_invalid_seeds_raise(news, seeds, message):
    with pytest.raises(ValueError, match=message):
        TopicModel(2, seeds=seeds).fit(news.text)


def test_cli_reads_seed_file(dedicom, news_file, tmp_path):
    seed_path, output_directory = tmp_path / "seeds.txt", tmp_path / "output"
    seed_path.write_text("Bees: beeau, beebv\n")
    result = dedicom("fit", news_file, "-k", 4, "--seeds", seed_path, "--out", output_directory)
    assert "Bees: " in result.output
    assert TopicModel.load(output_directory / "model.dedicom").seeds == {"Bees": ["beeau", "beebv"]}
