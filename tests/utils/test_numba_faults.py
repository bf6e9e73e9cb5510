"""A damaged or unwritable Numba cache, or NUMBA_DISABLE_JIT=1, changes no result."""

import errno
import os
import pickle
import shutil
import subprocess
import sys

import numba
import numpy as np
import pandas as pd
import pytest
from numba.core import caching

from dedicom import TopicModel
from dedicom.utils.arrays import compile_kernel


def add_one(value):
    return value + 1


@pytest.fixture
def cache_directory(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


def count_cache_hits():
    """Call a fresh kernel, as a new process would, and return its number of cache hits."""
    kernel = compile_kernel(add_one)
    assert kernel(1) == 2
    return kernel.stats.cache_hits.total()


CORRUPTIONS = {
    "empty": lambda data: b"",
    "truncated": lambda data: data[: len(data) // 2],
    "zeroed_middle": lambda data: data[: len(data) // 2] + bytes(16) + data[len(data) // 2 + 16 :],
}


@pytest.mark.parametrize("corruption", CORRUPTIONS)
@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_corrupt_cache_file_is_rebuilt(suffix, corruption, cache_directory):
    assert count_cache_hits() == 0
    (path,) = cache_directory.rglob(f"*.{suffix}")
    path.write_bytes(CORRUPTIONS[corruption](path.read_bytes()))
    assert [count_cache_hits(), count_cache_hits()] == [0, 1]


def test_full_disk_disables_only_the_cache(cache_directory, monkeypatch):
    def raise_no_space(*arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    count_cache_hits()
    next(cache_directory.rglob("*.nbi")).write_bytes(b"")
    monkeypatch.setattr(caching.IndexDataCacheFile, "_open_for_write", raise_no_space)
    assert [count_cache_hits(), count_cache_hits()] == [0, 0]


def test_cache_directory_may_become_unwritable(cache_directory):
    kernel = compile_kernel(add_one)
    shutil.rmtree(cache_directory)
    cache_directory.touch()
    assert kernel(1) == 2


def test_kernel_compiles_without_any_cache_directory(monkeypatch):
    monkeypatch.setattr(caching.CacheImpl, "_locator_classes", [])
    assert count_cache_hits() == 0


FIT_PROGRAM = """
import pickle, sys, warnings
from dedicom import TopicModel
warnings.simplefilter("error", RuntimeWarning)
texts, slices = pickle.load(sys.stdin.buffer)
model = TopicModel(4).fit(texts, slices=slices)
pickle.dump([model.topics(), model.trends(), model.relations(), model.transform(texts)], sys.stdout.buffer)
"""


@pytest.mark.filterwarnings("ignore:.*repeat an earlier")
def test_disabled_jit_gives_the_same_results(news):
    corpus = pd.concat([news[::4], news[:20:4]], ignore_index=True)  # Repeats exercise the hashing kernels.
    result = subprocess.run(
        [sys.executable, "-c", FIT_PROGRAM],
        input=pickle.dumps((corpus.text, corpus.date)),
        env=os.environ | {"NUMBA_DISABLE_JIT": "1"},
        capture_output=True,
    )
    assert result.returncode == 0, result.stderr.decode()
    *tables, shares = pickle.loads(result.stdout)
    model = TopicModel(4).fit(corpus.text, slices=corpus.date)
    for actual, expected in zip(tables, [model.topics(), model.trends(), model.relations()], strict=True):
        pd.testing.assert_frame_equal(actual, expected, atol=1e-4, rtol=1e-3)
    np.testing.assert_allclose(shares, model.transform(corpus.text), atol=1e-4)
