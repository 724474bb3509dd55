"""What must not change an answer: the order of rows or classes, repeats, units, stray values."""

import lpdcs
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.decomposition import PCA
from sklearn.metrics import log_loss
from sklearn.metrics.pairwise import cosine_distances
from sklearn.preprocessing import Normalizer
from support import CLASSIFIERS, customers, overlapping

pytestmark = pytest.mark.filterwarnings("ignore:Number of distinct clusters")
Adaptive = lpdcs.AdaptiveLocalPoolClassifier
TRAIN = 900


def problem(kind, seed=0):
    """X and y, of which the first TRAIN rows are for fitting."""
    rng = np.random.default_rng(seed)
    if kind == "table":
        return customers(TRAIN + 1500, seed)
    X = rng.normal(size=(TRAIN + 1500, 3))
    X = {"untied": X, "ratings": X.round().clip(-2, 2), "flags": np.sign(X)}[kind]
    scores = 3 * X @ [[1, -1, 0], [1, 0, -1], [0, 1, -0.5]] + rng.gumbel(size=X.shape)
    return pd.DataFrame(X), scores[:, : 2 if kind == "ratings" else 3].argmax(axis=1)


@pytest.fixture(params=["untied", "ratings", "flags", "table"])
def data(request):
    return problem(request.param)


def accuracy(make, X, y, rows=slice(TRAIN)):
    return make().fit(X.iloc[rows], y[rows]).score(X[TRAIN:], y[TRAIN:])


def stable(make):
    """With enough members that another draw of them changes little."""
    has_pool = "pool" in make.keywords
    return lambda: make(pool=lpdcs.PerceptronPool(40)) if has_pool else make()


def test_the_order_of_rows_changes_nothing(data, make_classifier):
    X, y = data
    expected = make_classifier().fit(X[:TRAIN], y[:TRAIN]).predict_proba(X[TRAIN:])
    for rows in (np.argsort(y[:TRAIN]), np.random.default_rng(0).permutation(TRAIN)):
        model = make_classifier().fit(X.iloc[rows], y[rows])
        assert_array_equal(model.predict_proba(X[TRAIN:]), expected)


def test_renaming_classes_leaves_accuracy_alone(data, make_classifier):
    (X, y), make = data, stable(make_classifier)
    backward = -np.unique(y, return_inverse=True)[1]
    assert accuracy(make, X, backward) == pytest.approx(accuracy(make, X, y), abs=0.035)


def test_repeating_rows_leaves_accuracy_alone(data, make_classifier):
    (X, y), make = data, stable(make_classifier)
    twice = accuracy(make, X, y, np.tile(np.arange(TRAIN), 2))
    assert twice > accuracy(make, X, y) - 0.04


def test_units_and_constant_columns_leave_accuracy_alone(data, make_classifier):
    (X, y), make = data, stable(make_classifier)
    rounded = (
        np.float32(0.1)
        * np.arange(1, len(X) + 1, dtype="f4")
        / np.arange(1, len(X) + 1, dtype="f4")
    )
    changed = X.assign(
        one=7,
        word="a",
        nothing=np.nan,
        rounded=rounded,
        summed=(X.index + 0.1 - X.index).to_numpy().clip(0.1 - 2e-17, 0.1 + 2e-17),
    )
    changed[X.columns[0]] = X.iloc[:, 0] * 1800 + 32
    assert accuracy(make, changed, y) == pytest.approx(accuracy(make, X, y), abs=0.035)


@pytest.mark.parametrize("kind", ["ratings", "flags"])
def test_hardness_and_filters_ignore_the_order_of_rows_and_classes(kind):
    X, y = problem(kind)
    rows = np.argsort(y, kind="stable")
    assert_allclose(lpdcs.kdn(X.iloc[rows], -y[rows]), lpdcs.kdn(X, y)[rows], atol=1e-12)
    for edit in (lpdcs.ENNFilter(), lpdcs.ENNFilter(rule="majority"), lpdcs.RNGFilter()):
        kept = edit.fit(X, y).sample_indices_
        assert_array_equal(np.sort(rows[edit.fit(X.iloc[rows], -y[rows]).sample_indices_]), kept)


@pytest.mark.parametrize("flip", [0, 1])
def test_where_geometry_says_nothing_the_counts_decide(flip, make_classifier):
    X = np.repeat([[0.0], [1.0]], 1000, axis=0)
    y = np.repeat([0, 1, 0, 1], [900, 100, 100, 900]) ^ flip
    assert make_classifier().fit(X, y).predict([[0], [0.1], [1]]).tolist() == [flip, flip, 1 - flip]


@pytest.mark.parametrize("model", [lpdcs.LocalPoolClassifier(), Adaptive()], ids=repr)
def test_tied_rows_give_their_class_shares(model):
    counts = np.array([[300, 280, 220, 200], [10, 90, 440, 460]])
    X, y = np.repeat(np.argwhere(counts), counts.ravel(), axis=0).T
    X, y = np.r_[X, 5][:, None], np.r_[y, 0]
    assert_allclose(model.fit(X, y).predict_proba([[0], [1]]), counts / 1000, atol=0.01)


def test_kdn_of_tied_rows_is_the_share_of_other_classes():
    y = np.repeat([0, 1], [90, 11])
    assert_allclose(lpdcs.kdn(np.zeros((101, 1)), y), np.where(y == 0, 0.11, 0.9))


def test_row_numbers_stay_the_callers_among_ties(make_classifier):
    X, y = problem("ratings")
    X = X.to_numpy()
    model = make_classifier().fit(X, y)
    for row, why in enumerate(model.explain(X[:30])):
        scaled = (X[why.neighbors] - X[row]) / X.std(axis=0)
        assert_array_equal(why.distances == 0, ~scaled.any(axis=1))
        if not isinstance(model, Adaptive):
            assert_allclose(why.distances, np.linalg.norm(scaled, axis=1))


def test_the_adaptive_pool_gains_from_more_categorical_rows():
    rng = np.random.default_rng(0)
    X = rng.integers(0, (4, 3, 5), (53_000, 3))
    chance = rng.beta(0.8, 0.8, (4, 3, 5))[tuple(X.T)]
    y = rng.random(len(X)) < chance
    excess = [
        log_loss(y[:3000], Adaptive().fit(X[-rows:], y[-rows:]).predict_proba(X[:3000]))
        - log_loss(y[:3000], chance[:3000])
        for rows in (500, 5000, 50_000)
    ]
    assert excess[0] > excess[1] > excess[2]
    assert excess[2] < 0.003


@pytest.mark.parametrize("repeats", ["twice", "some", "one class"])
def test_copies_do_not_vouch_for_each_other(repeats):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(4000, 20))
    y = rng.random(4000) < 1 / (1 + np.exp(-X[:, :8].sum(axis=1) / 2))
    times = {"twice": 2, "some": rng.integers(1, 6, 1000), "one class": 1 + 4 * y[:1000]}[repeats]
    rows, weight = np.repeat(np.arange(1000), times), "balanced" if repeats == "one class" else None
    losses = [
        log_loss(y[1000:], Adaptive(weight).fit(X[some], y[some]).predict_proba(X[1000:]))
        for some in (rows, slice(1000))
    ]
    assert losses[0] == pytest.approx(losses[1], abs=0.01)


@pytest.fixture(params=["AdaptiveLocalPoolClassifier", "LocalPoolClassifier", "KNORAE"])
def make(request):
    return stable(CLASSIFIERS[request.param])


@pytest.mark.parametrize(
    "cells",
    [
        [-999],
        [1e30],
        [-1e150, 1e150],
        [-999, 9999, 1e20],
        [-999] * 30,
        [-1e9] * 300,
        [10.0**n for n in range(3, 27)],
    ],
    ids=len,
)
def test_wild_cells_do_not_erase_their_column(cells, make):
    X, y = lpdcs.datasets.make_p2(TRAIN + 1500, random_state=0)
    spoiled = X.copy()
    spoiled[: len(cells), 0] = cells
    clean = accuracy(make, pd.DataFrame(X), y, slice(len(cells), TRAIN))
    assert accuracy(make, pd.DataFrame(spoiled), y) > clean - 0.035


@pytest.mark.parametrize("share", [0.3, 0.5, 0.8])
def test_a_sentinel_can_fill_most_of_its_column(share, make):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(TRAIN + 300, 2))
    y = X[:, 0] > 0
    X[: int(share * TRAIN), 0] = -999
    assert make().fit(X[:TRAIN], y[:TRAIN]).score(X[TRAIN:], y[TRAIN:]) > 0.9


@pytest.mark.parametrize("wild", [-999, 30, 1e150])
def test_a_wild_value_in_a_useless_column_of_a_query(wild, make):
    X, y, _ = overlapping(TRAIN + 500, 12)
    X[:, 0] = np.random.default_rng(0).normal(size=len(X))
    model, Q = make().fit(X[:TRAIN], y[:TRAIN]), X[TRAIN:].copy()
    Q[:, 0] = wild
    assert model.score(Q, y[TRAIN:]) > model.score(X[TRAIN:], y[TRAIN:]) - 0.04


def test_a_far_cluster_stays_apart(make):
    X, y, _ = overlapping(TRAIN + 500)
    y = np.random.default_rng(0).random(len(X)) < 0.1
    X[y, 0] = -999
    assert make().fit(X[:TRAIN], y[:TRAIN]).score(X[TRAIN:], y[TRAIN:]) > 0.99


def test_ordinary_columns_keep_their_values():
    rng = np.random.default_rng(0)
    size = 3000
    X = np.column_stack(
        [
            rng.normal(size=size),
            rng.lognormal(size=size),
            rng.exponential(size=size) * (rng.random(size) < 0.03),
            np.arange(size) == 5,
            rng.integers(1, 6, size),
            rng.poisson(0.05, size),
            20_240_102 + 2 * rng.integers(0, 3, size),
            4e6 + rng.normal(size=size) / 100,
            rng.normal(size=size) + 1000 * (rng.random(size) < 0.2),
        ]
    )
    assert_array_equal(lpdcs.LocalPoolClassifier().fit(X, X[:, 0] > 0).encode(X), X)


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_a_column_that_is_constant_but_for_rounding_is_constant(dtype):
    X, y, _ = overlapping()
    factors = np.arange(1, 201, dtype=dtype)
    X = np.c_[X.astype(dtype), np.array(0.1, dtype) * factors / factors]
    assert np.ptp(X[:, -1]) > 0
    assert np.ptp(lpdcs.LocalPoolClassifier().fit(X, y).encode(X)[:, -1]) == 0


def test_a_space_is_used_as_given():
    X, y, Q = overlapping()
    X, Q = (part * [1, 10, 100, 1] + 5 for part in (X, Q))
    records = lpdcs.KNORAU(space=Normalizer()).fit(X, y).explain(Q)
    assert_array_equal([why.neighbors for why in records], cosine_distances(Q, X).argsort()[:, :7])
    rescaled = lpdcs.KNORAU(space=Normalizer(), scale=True).fit(X, y).explain(Q)
    assert any((a.neighbors != b.neighbors).any() for a, b in zip(records, rescaled, strict=True))


def test_the_mahalanobis_recipe_on_collinear_columns():
    X, y, Q = overlapping()
    X, Q = (np.c_[part, part[:, 0] + part[:, 1], 2 * part[:, 2]] for part in (X, Q))
    gaps = Q[:, None] - X
    true = np.einsum("qri,ij,qrj->qr", gaps, np.linalg.pinv(np.cov(X.T), 1e-10), gaps).argsort()
    space = PCA(np.linalg.matrix_rank(X - X.mean(axis=0)), whiten=True)
    records = lpdcs.KNORAU(space=space).fit(X, y).explain(Q)
    assert_array_equal([why.neighbors for why in records], true[:, :7])
