"""Device selection, convergence warnings and scikit-learn compatibility."""

import numpy as np
import pytest
import torch
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import estimator_checks

from dedicom import DEDICOM, TopicModel, TopicTree
from dedicom.decomposition import sparse_tensor


def test_unsupported_gpu_is_skipped_by_auto_and_rejected_by_name(monkeypatch):
    def raise_no_kernel_image(*arguments, **options):
        raise RuntimeError("CUDA error: no kernel image is available for execution on the device")

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch, "eye", raise_no_kernel_image)
    monkeypatch.setattr(sparse_tensor, "_get_device_error", sparse_tensor._get_device_error.__wrapped__)
    assert sparse_tensor.choose_device("auto", 10**8).type == "cpu"
    with pytest.raises(ValueError, match="no kernel image"):
        sparse_tensor.choose_device("cuda", 10)


def test_gpu_out_of_memory_raises_memory_error_with_remedy(monkeypatch, news):
    def raise_out_of_memory(*arguments, **options):
        raise torch.OutOfMemoryError("CUDA out of memory.")

    monkeypatch.setattr(torch.linalg, "qr", raise_out_of_memory)
    for estimator in (TopicModel(4), TopicTree()):
        with pytest.raises(MemoryError, match='device="cpu"'):
            estimator.fit(news.text)


def test_reaching_max_iter_issues_convergence_warning():
    S = np.random.default_rng(0).random((60, 60))
    with pytest.warns(ConvergenceWarning, match="max_iter=3"):
        DEDICOM(4, max_iter=3).fit(S)


@pytest.mark.filterwarnings("ignore")
def test_dedicom_passes_scikit_learn_estimator_checks():
    estimator_checks.check_estimator(DEDICOM(2))
