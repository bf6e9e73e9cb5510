"""Torch's thread count is limited during a call, restored after it, and safe in a forked process."""

import multiprocessing
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch

from dedicom import DEDICOM, TopicModel
from dedicom.utils import threads

TIMEOUT_SECONDS = 120


@pytest.fixture(autouse=True)
def two_threads():
    thread_count = torch.get_num_threads()
    torch.set_num_threads(2)
    yield
    torch.set_num_threads(thread_count)


def get_thread_count_of_new_thread():
    with ThreadPoolExecutor(1) as executor:
        return executor.submit(torch.get_num_threads).result()


def test_thread_count_follows_idle_cores(monkeypatch):
    monkeypatch.setattr(threads, "count_idle_cores", lambda: 1)
    with threads.limit_threads():
        assert torch.get_num_threads() == 1
        monkeypatch.setattr(threads, "count_idle_cores", lambda: 64)
        threads.update_thread_count()
        assert torch.get_num_threads() == 2
        with threads.limit_threads(single_threaded=True):
            assert torch.get_num_threads() == 1
        assert torch.get_num_threads() == 2


def test_thread_count_is_restored_after_exception():
    with pytest.raises(ZeroDivisionError), threads.limit_threads(single_threaded=True):
        raise ZeroDivisionError
    assert torch.get_num_threads() == get_thread_count_of_new_thread() == 2


def test_thread_count_is_restored_after_overlapping_calls():
    has_second_call_started = threading.Event()
    has_first_call_ended = threading.Event()

    def run_second_call():
        with threads.limit_threads(single_threaded=True):
            has_second_call_started.set()
            assert has_first_call_ended.wait(TIMEOUT_SECONDS)
        return torch.get_num_threads()

    with ThreadPoolExecutor(1) as executor:
        with threads.limit_threads(single_threaded=True):
            future = executor.submit(run_second_call)
            assert has_second_call_started.wait(TIMEOUT_SECONDS)
        has_first_call_ended.set()
        assert future.result() == 2
    assert torch.get_num_threads() == get_thread_count_of_new_thread() == 2


def fit_models(texts):
    model = TopicModel(4).fit(texts)
    factorization = DEDICOM(2, max_iter=2, tol=0).fit(np.random.default_rng(0).random((500, 500)))
    return model.labels_, model.transform(texts), factorization.explained_


@pytest.mark.skipif(sys.platform != "linux", reason="Forking after a fit is supported only on Linux.")
@pytest.mark.filterwarnings("ignore:This process")
def test_forked_process_fits_after_parent_has_fitted(news, monkeypatch):
    with threads.limit_threads(single_threaded=True):
        expected_labels, expected_shares, expected_explained = fit_models(news.text)
    torch.ones(2000, 2000).exp()  # Starts torch's thread pool.
    monkeypatch.setattr(threads, "count_idle_cores", lambda: 2)  # A busy machine would hide a deadlock.
    with multiprocessing.get_context("fork").Pool(1) as pool:
        labels, shares, explained = pool.apply_async(fit_models, [news.text]).get(TIMEOUT_SECONDS)
    assert labels == expected_labels
    assert np.allclose(shares, expected_shares)
    assert explained == pytest.approx(expected_explained)
