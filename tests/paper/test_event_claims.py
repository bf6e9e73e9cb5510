"""A claim about a news event holds only if some topic is about that event."""

from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from dedicom.paper.claims import evaluate_event_timing
from dedicom.paper.runner import collect_experiment_scores, summarize_claim_verdicts


@pytest.mark.parametrize(
    ("top_words", "strengths", "expected"),
    [
        (["coronavirus", "cases"], [1, 1, 8], "holds"),
        (["masks", "gloves", "gowns"], [1, 1, 8], "holds"),
        (["stimulus", "markets", "masks"], [1, 1, 8], "fails"),
        (["coronavirus", "cases"], [9, 1, 8], "fails"),
    ],
)
def test_event_timing_requires_topic_about_event(top_words, strengths, expected):
    R = np.array([np.diag([1.0, strength]) for strength in strengths])
    study = SimpleNamespace(
        slice_names=["2020-01", "2020-02", "2020-03"],
        get_fits=lambda run: [SimpleNamespace(compute_normalized_R=lambda: R)],
        get_topic_words=lambda fit: [["iran", "strike"], top_words],
    )
    assert evaluate_event_timing(study, "coronavirus", [3, 9], "2020-03", rises=True)["verdict"] == expected


def test_saved_verdicts_match_scorecard_prose(tmp_path):
    saved_verdicts = summarize_claim_verdicts(collect_experiment_scores(tmp_path)[0]).verdict
    expected = {"floyd": "holds", "weinstein": "fails", "coronavirus": "fails"}
    expected |= {"The signed R ties": "fails", "R shows relations": "fails", "Topics span": "mixed"}
    assert {name: saved_verdicts.filter(like=name).item() for name in expected} == expected
    page = (Path(__file__).parents[2] / "nbs/scorecard.ipynb").read_text(encoding="utf-8")
    assert "the event has a topic in 10 seeds" in page
