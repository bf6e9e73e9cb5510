"""Stand-ins and synthetic data that several test modules use."""

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import HashingVectorizer

from dedicom import open_corpus
from dedicom.text import streaming


class HashingEncoder:
    """A stand-in for a sentence encoder that hashes token counts."""

    def encode(self, texts):
        return HashingVectorizer(n_features=256).transform(texts).toarray()


def make_rare_texts(prefix, count, seed=0):
    """Return `count` texts of eight terms that start with `prefix` and two terms of the common pool."""
    rng = np.random.default_rng(seed)
    return [
        " ".join(f"{prefix}_{i}" for i in rng.integers(15, size=8)) + " plainau plainbv" for _ in range(count)
    ]


def open_streamed_texts(texts, directory):
    """Write `texts` to a file in `directory`, and open it with a sample budget of two thirds of its size."""
    path = directory / "texts.parquet"
    pd.DataFrame({"text": texts}).to_parquet(path)
    character_count = sum(len(text) + streaming.DOCUMENT_OVERHEAD_CHARACTERS for text in texts)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(streaming, "MAX_SAMPLE_CHARACTERS", character_count * 2 // 3)
        streamed_texts = open_corpus(path).text
    assert not streamed_texts.is_fully_sampled
    return streamed_texts


CATEGORY_WORDS = {
    "Waiting": ["waiting", "delay", "queue", "hours"],
    "Staff, manner": ["staff", "nurse", "rude", "receptionist"],
    "Parking": ["parking", "car", "barrier", "spaces"],
}


def make_coded_comments(count=900, seed=0):
    """Return comments with a ward and a `label`, and their marks. Waiting is commoner in the north."""
    rng = np.random.default_rng(seed)
    wards = rng.choice(["north", "south"], count)
    rates = np.where((wards == "north")[:, None], [0.5, 0.25, 0.15], [0.2, 0.25, 0.15])
    marks = pd.DataFrame(rng.random((count, 3)) < rates, 10 + 2 * np.arange(count), list(CATEGORY_WORDS))
    fillers = [
        "clinic",
        "visit",
        "monday",
        "letter",
        "scan",
        "tablet",
        "doctor",
        "mother",
        "knee",
        "blood",
        "phone",
        "room",
    ]
    texts, labels = [], []
    for row in marks.to_numpy():
        names = marks.columns[row]
        words = [rng.choice(CATEGORY_WORDS[name]) for name in names if rng.random() < 0.9]
        texts.append("the " + " and the ".join(rng.permutation([*words, *rng.choice(fillers, 3)])))
        labels.append("|".join(names))
    return pd.DataFrame({"text": texts, "ward": wards, "label": labels}, marks.index), marks.astype(int)
