"""Results do not depend on torch's settings, the device, the terminal's encoding or the container."""

import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import torch
from helpers import HashingEncoder

from dedicom import DEDICOM, TopicModel, TopicTree, report
from dedicom.utils import validation


def test_fit_accepts_torch_device_and_float64_default_dtype(news, tmp_path):
    expected = TopicModel(4).fit_transform(news.text)
    torch.set_default_dtype(torch.float64)
    try:
        assert np.allclose(
            TopicModel(4, device=torch.device("cpu")).fit_transform(news.text), expected, atol=1e-4
        )
        model = TopicModel(
            4, device=torch.device("cpu"), encoder=HashingEncoder(), seeds={"Bees": ["beeau"]}
        ).fit(news.text)
        tree = TopicTree(1, range(2, 6), "overlap", random_state=None, device=torch.device("cpu")).fit(
            news.text
        )
        for estimator in (model.split(1, news.text), tree):
            estimator.save(tmp_path / "m.dedicom")
            report(estimator, texts=news.text)
        assert TopicTree.load(tmp_path / "m.dedicom").device == "cpu" and tree.n_topics_ == 4
        assert DEDICOM(2, "row-stochastic", max_iter=5, tol=0, random_state=None).fit(np.eye(4)).n_iter_ == 5
    finally:
        torch.set_default_dtype(torch.float32)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="There is no CUDA device.")
@pytest.mark.parametrize(
    "options", [{"n_topics": 4}, {"n_topics": "auto"}, {"n_topics": 4, "encoder": HashingEncoder()}]
)
def test_cuda_shares_match_cpu(news, options):
    actual, expected = (
        TopicModel(device=device, **options).fit(news.text).transform(news.text) for device in ("cuda", "cpu")
    )
    assert np.allclose(actual, expected, atol=0.01)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="There is no CUDA device.")
@pytest.mark.parametrize("criterion", ["modularity", "overlap"])
def test_cuda_topic_count_matches_cpu(news, criterion):
    actual, expected = (
        TopicTree(1, range(2, 7), criterion, device=device).fit(news.text) for device in ("cuda", "cpu")
    )
    assert actual.n_topics_ == expected.n_topics_ == 4


@pytest.mark.parametrize(
    ("expression", "expected_status"), [("sys.exit(0)", 0), ("sys.exit(3)", 3), ("1 / 0", 1)]
)
def test_cli_preserves_exit_status_and_runs_exit_handlers(expression, expected_status):
    program = f"import atexit, sys; from dedicom import cli; cli.main = lambda: (atexit.register(print, 'bye'), {expression}); cli.run()"
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (expected_status, "bye\n")


def test_cli_replaces_characters_that_stdout_cannot_encode(news, tmp_path):
    news.assign(text=news.text.str.replace("bee", "łza")).to_csv(tmp_path / "a.csv")
    command = [
        sys.executable,
        "-c",
        "from dedicom.cli import run; run()",
        "fit",
        "a.csv",
        "-k",
        "4",
        "--out",
        "{out}",
    ]
    result = subprocess.run(
        command, cwd=tmp_path, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, capture_output=True
    )
    assert result.returncode == 0 and b"?za" in result.stdout
    assert pd.read_csv(tmp_path / "{out}" / "topics.csv").label.str.startswith("łza").any()


@pytest.mark.parametrize(
    ("cgroup_entry", "limit_path"),
    [
        ("0::/slurm/job_7/step_0", "slurm/job_7/memory.max"),
        ("0::/", "memory.max"),
        ("4:memory:/slurm/job_7", "memory/slurm/job_7/memory.limit_in_bytes"),
        ("4:memory:/docker/not-mounted", "memory/memory.limit_in_bytes"),
    ],
)
def test_cgroup_memory_limit_is_read_and_enforced(cgroup_entry, limit_path, tmp_path, monkeypatch):
    files = {
        "proc/self/cgroup": f"3:cpu:/other\n{cgroup_entry}\n",
        "sys/fs/cgroup/slurm/memory.max": "max",
        f"sys/fs/cgroup/{limit_path}": "1000\n",
    }
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content)
    assert (limits := validation.read_cgroup_memory_limits(tmp_path)) == [1000]
    if sys.platform == "linux":
        monkeypatch.setattr(validation, "read_cgroup_memory_limits", lambda: limits)
        with pytest.raises(MemoryError):
            validation.check_memory(1e6, "This", "")
