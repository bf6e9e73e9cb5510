"""The solvers agree with dense references, recover planted factors and validate their input."""

from itertools import islice

import numpy as np
import pandas as pd
import pytest
import torch
from scipy import sparse
from scipy.linalg import subspace_angles
from scipy.optimize import linear_sum_assignment
from sklearn.base import clone
from sklearn.preprocessing import normalize

from dedicom import DEDICOM
from dedicom.decomposition import sparse_tensor
from dedicom.decomposition.adam import iter_adam_epochs
from dedicom.decomposition.coordinate_descent import iter_coordinate_descent_epochs
from dedicom.decomposition.multiplicative import initialize_tnmf, iter_multiplicative_epochs, iter_tnmf_epochs
from dedicom.decomposition.nmf import fit_nmf, iter_nmf_epochs
from dedicom.decomposition.sparse_tensor import SparseMatrix, SparseTensor

SOLVER_OPTIONS = [{"solver": "auto"}, {"solver": "mu"}, {"constraint": "row-stochastic"}]
parametrize_solvers = pytest.mark.parametrize("options", SOLVER_OPTIONS, ids=["auto", "mu", "adam"])
parametrize_shapes = pytest.mark.parametrize(
    ("t", "symmetric"), [(1, True), (1, False), (3, True), (3, False)]
)


def make_random_tensor(t, symmetric, n=30, seed=0):
    rng = np.random.default_rng(seed)
    S = rng.random((t, n, n)) * (rng.random((t, n, n)) < 0.3)
    return S + S.mT if symmetric else S


def apply_constraint(X):
    return ((X - X.mean(0)) / X.std(0, correction=0)).softmax(1)


@parametrize_shapes
def test_multiplicative_updates_match_dense_reference(t, symmetric):
    S, rng = make_random_tensor(t, symmetric), np.random.default_rng(1)
    A, R = rng.random((30, 4)), rng.random((t, 4, 4))
    model = DEDICOM(4, solver="mu", max_iter=20, tol=0).fit(S, A=A, R=R)
    for loss in model.loss_curve_:
        G = A.T @ A
        A = A * (S @ A @ R.mT + S.mT @ A @ R).sum(0) / (A @ (R @ G @ R.mT + R.mT @ G @ R).sum(0))
        R = R * (A.T @ S @ A) / (A.T @ A @ R @ A.T @ A)
        assert loss == pytest.approx(((S - A @ R @ A.T) ** 2).sum(), rel=1e-5)
    assert model.n_iter_ == 20 and np.allclose(model.A_, A, atol=1e-4)


@parametrize_shapes
def test_adam_matches_autograd_reference(t, symmetric):
    S, rng = torch.tensor(make_random_tensor(t, symmetric)), np.random.default_rng(1)
    X, R = (torch.tensor(rng.random(shape), requires_grad=True) for shape in [(30, 4), (t, 4, 4)])
    model = DEDICOM(4, "row-stochastic", max_iter=20, tol=0).fit(S, A=X, R=R)
    optimizers = torch.optim.Adam([X], lr=0.001), torch.optim.Adam([R], lr=0.01)

    def compute_dense_loss():
        return ((S - apply_constraint(X) @ R @ apply_constraint(X).T) ** 2).sum()

    for loss in model.loss_curve_:
        for optimizer in optimizers:
            optimizer.zero_grad()
            compute_dense_loss().backward()
            optimizer.step()
        assert loss == pytest.approx(compute_dense_loss().item(), rel=1e-5)
    assert np.allclose(model.A_.sum(axis=1), 1)


@parametrize_solvers
@parametrize_shapes
def test_fit_recovers_planted_factors(options, t, symmetric):
    rng = np.random.default_rng(2)
    A = apply_constraint(
        torch.tensor(np.kron(np.eye(3), np.ones((12, 1))) + 0.2 * rng.random((36, 3)))
    ).numpy()
    R = 0.3 * rng.random((t, 3, 3)) + np.eye(3) * rng.uniform(1, 3, (t, 1, 3))
    S = A @ (R + R.mT if symmetric else R) @ A.T
    # The paper's random initializations can end in a local minimum, so take the best of three.
    models = [DEDICOM(3, max_iter=2000, lr_A=0.01, random_state=seed, **options).fit(S) for seed in range(3)]
    model = max(models, key=lambda model: model.explained_)
    cosines = normalize(A, axis=0).T @ normalize(model.A_, axis=0)
    # Overlapping columns can be mixed a little at no cost, so only their span is determined exactly.
    assert model.explained_ > 0.999 and subspace_angles(A, model.A_).max() < 0.03
    assert cosines[linear_sum_assignment(-cosines)].min() > 0.9


@parametrize_solvers
@pytest.mark.parametrize("seed", range(12))
def test_loss_curve_matches_dense_loss_for_any_shape_and_scale(options, seed):
    rng = np.random.default_rng(seed)
    t, n = rng.integers(1, 4), rng.integers(1, 12)
    S = make_random_tensor(t, seed % 2, n, seed)
    S[:, -1], S[:, :, 0], S[1:2] = 0, 0, 0
    S[0, 0, -1] = 1
    S *= 10.0 ** rng.choice([-30, -3, 0, 5, 30])
    model = DEDICOM(rng.integers(1, n + 1), max_iter=30, **options).fit(S)
    assert np.isfinite(model.A_).all() and np.isfinite(model.R_).all() and model.A_.min() >= 0
    expected_loss = ((S - model.A_ @ model.R_ @ model.A_.T) ** 2).sum()
    assert model.loss_curve_[-1] == pytest.approx(expected_loss, rel=1e-3, abs=1e-4 * (S**2).sum())


@parametrize_shapes
def test_coordinate_descent_is_deterministic_and_monotonic(t, symmetric):
    S = make_random_tensor(t, symmetric)
    first_model, second_model = (DEDICOM(4, random_state=seed).fit(S) for seed in (0, 1))
    assert np.array_equal(first_model.A_, second_model.A_) and first_model.R_.min() >= 0
    assert first_model.n_iter_ < 500
    epochs = iter_coordinate_descent_epochs(
        SparseTensor([sparse.csr_array(M) for M in S]),
        torch.tensor(first_model.A_ + 0.1),
        torch.tensor(first_model.R_),
    )
    losses = [((torch.tensor(S) - A @ R @ A.T) ** 2).sum() for A, R, _ in islice(epochs, 30)]
    assert (np.diff(losses) < 1e-9).all() and losses[-1] < losses[0]


@parametrize_solvers
def test_fit_is_invariant_to_input_type(options):
    S = (10 * make_random_tensor(2, False, n=8)).round()
    labels = list("abcdefgh")
    inputs = [
        S.astype(np.int16),
        S.astype(np.float16),
        S.tolist(),
        list(S),
        torch.tensor(S),
        torch.tensor(S).to_sparse(),
        [sparse.csc_matrix(M) for M in S],
        sparse.coo_array(S),
        [torch.tensor(M).to_sparse() for M in S],
        [pd.DataFrame(M, labels, labels).iloc[:, ::-1] for M in S],
        [pd.DataFrame(M).iloc[:, ::-1] for M in S],
    ]
    model = DEDICOM(2, max_iter=10, **options)
    expected = clone(model).fit(S).A_
    assert all(np.array_equal(clone(model).fit(S).A_, expected) for S in inputs)


@pytest.mark.parametrize(
    ("S", "options", "message"),
    [
        (np.ones((3, 4)), {}, "square"),
        (np.ones(3), {}, "square"),
        ([], {}, "square"),
        ("S", {}, "square"),
        ([np.eye(3), np.eye(4)], {}, "one shape"),
        (np.eye(3) * np.nan, {}, "NaN"),
        (np.full((3, 3), np.inf), {}, "infinit"),
        (np.zeros((3, 3)), {}, "all zero"),
        (-np.eye(3), {}, "Negative"),
        (np.eye(3) * 1j, {}, "Complex"),
        (np.eye(1), {}, "more than the 1 rows"),
        (np.eye(3), {"device": "cuda:99"}, "not available"),
        (np.eye(3), {"solver": "adam"}, "solver"),
        (np.eye(3), {"constraint": "row-stochastic", "solver": "mu"}, "solver"),
        (np.eye(3), {"max_iter": 0}, "max_iter"),
        (pd.DataFrame(np.eye(2), list("ab"), list("ac")), {}, "labels"),
    ],
)
def test_invalid_input_raises_specific_error(S, options, message):
    with pytest.raises(ValueError, match=message):
        DEDICOM(2, **options).fit(S)


def test_fit_does_not_densify_large_matrix():
    S = sparse.random_array((300_000, 300_000), density=1e-6, rng=0)
    assert DEDICOM(2, solver="mu", max_iter=2).fit(S).A_.shape == (300_000, 2)


@pytest.mark.parametrize("row_indices", [[0, 6], [0, 1, 2, 4, 6]], ids=["copy", "view"])
def test_selected_rows_match_dense_rows(row_indices, monkeypatch):
    monkeypatch.setattr(sparse_tensor, "MIN_LARGE_MATRIX_NNZ", 0)
    rng = np.random.default_rng(0)
    X = sparse.random_array((7, 5), density=0.4, format="csr", rng=rng)
    A = rng.random((5, 2))
    W = rng.random((len(row_indices), 2))
    actual = SparseMatrix(X).select_rows(np.array(row_indices))
    expected = X.toarray()[row_indices]
    assert np.allclose(actual @ torch.tensor(A), expected @ A)
    assert np.allclose(actual.T @ torch.tensor(W), expected.T @ W)
    assert actual.squared_norm == pytest.approx(np.sum(expected**2))


def test_epoch_does_not_synchronize_with_device(monkeypatch):
    """Tensors on torch's meta device have no values, so reading one, or mixing in a CPU tensor, raises."""
    monkeypatch.setattr(SparseMatrix, "__matmul__", lambda X, A: A.new_empty(X.shape[0], A.shape[1]))
    S = SparseTensor([sparse.csr_array(M, dtype=np.float32) for M in make_random_tensor(2, False)])
    S.is_symmetric = False
    A, R, W = (torch.empty(shape, device="meta") for shape in [(30, 3), (2, 3, 3), (2, 30, 3)])
    for epochs in [
        iter_coordinate_descent_epochs(S, A, R),
        iter_multiplicative_epochs(S, A, R),
        iter_adam_epochs(S, A, R, 0.1, 0.1),
        iter_tnmf_epochs(S, W, A),
        iter_nmf_epochs(S.matrix, A.T, 0.1, 0.1),
    ]:
        next(epochs)
        assert all(tensor.is_meta for tensor in next(epochs))


@pytest.mark.skipif(not torch.cuda.is_available(), reason="There is no CUDA device.")
def test_cuda_losses_match_cpu():
    S = make_random_tensor(3, False, n=200)

    def compute_losses(device):
        models = [
            DEDICOM(4, max_iter=20, tol=0, device=device, **options).fit(S) for options in SOLVER_OPTIONS
        ]
        ((W, H),) = fit_nmf(SparseMatrix(sparse.csr_array(S[0]), device), [4])
        tensor = SparseTensor([sparse.csr_array(M) for M in S], device)
        initial_factors = [initialize_tnmf(tensor, 4, np.random.default_rng(seed)) for seed in range(2)]
        W_batch, H_batch = (
            tensor.matrix.make_dense_tensor(np.stack(factors)) for factors in zip(*initial_factors)
        )
        epochs = iter_tnmf_epochs(tensor, W_batch.transpose(0, 1), H_batch)
        return [
            *(model.loss_curve_[-1] for model in models),
            *next(epochs)[2].tolist(),
            ((S[0] - W @ H) ** 2).sum(),
        ]

    assert compute_losses("cuda") == pytest.approx(compute_losses("cpu"), rel=1e-3)
