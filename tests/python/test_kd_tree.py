import pickle

import lpdcs
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from reference.neighbors import ranked, squared_distances


def with_outlier(X):
    X[len(X) // 2] = 1e120
    return X


KINDS = {
    "gaussian": lambda X: X,
    "grid": lambda X: X.round(),
    "tenths": lambda X: X.round(1),
    "identical": lambda X: 0 * X + 3,
    "binary": lambda X: (X > 1).astype(float),
    "offset": lambda X: 4e6 + X.round() / 100,
    "far clusters": lambda X: 4e6 * (X[:, :1] > 0) + X / 100,
    "near copies": lambda X: X.round() + X * 1e-9,
    "outlier": with_outlier,
    "uneven columns": lambda X: X * np.logspace(-8, 12, X.shape[1]),
    "heavy tails": lambda X: np.exp(40 * X),
    "tiny": lambda X: X * 1e-160,
    "huge": lambda X: X * 1e148,
    # From the center, these all lie nearer to each other's distance than rounding can tell.
    "shell": lambda X: X / np.linalg.norm(X, axis=1, keepdims=True) * (1 + 1e-5 * X[:, :1]),
    "knots": lambda X: X[np.arange(len(X)) // 40] + X * 3e-4,
}


def check(X, Q, k, n_jobs=None):
    distances, rows = lpdcs.KDTree(X, n_jobs).query(Q, k, n_jobs)
    for query, found, gaps in zip(Q, rows, distances, strict=True):
        assert_array_equal(found, ranked(X, query)[:k])
        assert_array_equal(gaps, np.sqrt(squared_distances(X[found], query)))


@pytest.mark.parametrize("kind", KINDS)
def test_equals_brute_force(kind, kernel):
    rng = np.random.default_rng(len(kind))
    for _ in range(12):
        rows, width = rng.choice([1, 5, 64, 65, 700, 1100, 3000]), rng.choice([1, 2, 3, 9, 40])
        both = KINDS[kind](rng.normal(size=(rows + 12, width)))
        X, Q = both[:rows], np.r_[both[rows:], both[:2], [[1e30] * width, [0] * width]]
        check(X, Q, rng.choice([1, 7, 9, 10, 20, 21, 48, 64, 65, 500, 600]))


@pytest.mark.parametrize("kind", ["gaussian", "grid", "far clusters", "binary"])
@pytest.mark.parametrize("k", [7, 200])
def test_shared_sweep_equals_brute_force(kind, k, kernel):
    both = KINDS[kind](np.random.default_rng(0).normal(size=(4030, 48)))
    both[1000:1400] = both[0]
    check(both[:4000], np.r_[both[4000:], both[:1] + 0.5], k)


@pytest.mark.parametrize("kind", ["gaussian", "grid", "knots"])
@pytest.mark.parametrize("width", [3, 7])
def test_walks_and_sweeps_of_a_deep_tree_mix(kind, width, kernel):
    rng = np.random.default_rng(width)
    X = KINDS[kind](rng.normal(size=(20_000, width)))
    check(X, X[::500] + rng.normal(size=(40, width)) * rng.choice([0, 0.1, 5], (40, 1)), 12)


@pytest.mark.parametrize("width", [5, 33])
def test_queries_far_outside_the_rows(width, kernel):
    rng = np.random.default_rng(width)
    Q = rng.normal(size=(60, width)) * np.logspace(0, 24, 60)[:, None]
    check(rng.normal(size=(1500, width)), Q, 7)


def test_shifted_queries_still_prune():
    X = np.random.default_rng(0).normal(size=(100_000, 6))
    assert lpdcs.KDTree(X)._tree.query(X[:100] + 30, 7, None)[2] / 100 < 20_000


@pytest.mark.parametrize("n_jobs", [1, 2, 5])
def test_threads_change_nothing(n_jobs):
    X = np.random.default_rng(0).normal(size=(40_000, 3)).round(1)
    expected = lpdcs.KDTree(X).query(X[:5000], 9)
    assert_array_equal(lpdcs.KDTree(X, n_jobs).query(X[:5000], 9, n_jobs), expected)
    check(X, X[:5], 9, n_jobs)


def test_a_reordered_batch_keeps_its_rows():
    X = np.random.default_rng(0).normal(size=(200_000, 3))
    assert_array_equal(lpdcs.KDTree(X).query(X[:20_000], 2, n_jobs=2)[1][:, 0], np.arange(20_000))


@pytest.mark.parametrize("values", [1, 3])
def test_copies_are_not_all_compared(values):
    X = np.random.default_rng(0).integers(values, size=(300_000, 2)).astype(float)
    check(X, X[:5] + 0.5, 7)
    compared = lpdcs.KDTree(X)._tree.query(X[:100], 7, None)[2] / 100
    assert compared < len(X) / 30


def test_far_clusters_still_prune():
    X = KINDS["far clusters"](np.random.default_rng(0).normal(size=(100_000, 2)))
    assert lpdcs.KDTree(X)._tree.query(X[:200], 7, None)[2] / 200 < 1000


def test_keeps_its_own_copy_and_pickles():
    X = np.arange(6.0).reshape(3, 2)
    tree = lpdcs.KDTree(X)
    X[:] = 0
    assert pickle.loads(pickle.dumps(tree)).query([[4, 5]], 10**9)[1].tolist() == [[2, 1, 0]]


@pytest.mark.parametrize(
    ("X", "Q", "k", "cause"),
    [
        ([[np.nan]], [[0]], 1, "NaN"),
        ([[0]], [[np.inf]], 1, "infinity"),
        ([[1e200]], [[0]], 1, "too large"),
        ([[0]], [[0, 1]], 1, "2 features"),
        (np.empty((0, 2)), [[0, 1]], 1, "0 sample"),
        ([[0]], [[0]], 0, "k must be at least 1"),
        ([[0]], [[0]], 1.5, "k must be an integer"),
    ],
)
def test_bad_input(X, Q, k, cause):
    with pytest.raises(ValueError, match=cause):
        lpdcs.KDTree(X).query(Q, k)


def test_unknown_kernel():
    with pytest.raises(ValueError, match="no kernel named"):
        lpdcs.use_kernel("mmx")
