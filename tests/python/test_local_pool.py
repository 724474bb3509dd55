from itertools import product

import lpdcs
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from reference import local_pool, neighbors
from support import overlapping

OPTIONS = [
    *(
        {"method": method, "region": region, "pair": pair}
        for method, region, pair in product(
            ["ola", "lca", "mcb"], ["knn", "knne"], ["nearest", "farthest"]
        )
    ),
    {},
    {"k": 1, "pool_size": 2},
    {"k": 3, "pool_size": 1, "hardness_k": 11, "scale": False},
    {"k": 60, "pool_size": 4, "method": "mcb"},
    {"k": 500, "pool_size": 2},
    {"hardness_threshold": 0.5},
    {"hardness_threshold": -1},
]


@pytest.mark.parametrize("options", OPTIONS, ids=str)
@pytest.mark.parametrize(("features", "classes"), [(2, 2), (11, 5)])
def test_equals_the_reference(options, features, classes):
    X, y, Q = overlapping(150, features, classes, seed=len(str(options)), queries=30)
    y[0] = y[1] = 0
    expected = np.tile(local_pool.predict_proba(X, y, Q, **options), (20, 1))
    for kernel, n_jobs in product(lpdcs.available_kernels()[::-1], [1, 3]):
        lpdcs.use_kernel(kernel)
        model = lpdcs.LocalPoolClassifier(**options, n_jobs=n_jobs).fit(X, y)
        assert_array_equal(model.predict_proba(np.tile(Q, (20, 1))), expected)
        assert_array_equal(model.predict(Q), expected[: len(Q)].argmax(axis=1))


@pytest.mark.parametrize("region", ["knn", "knne"])
def test_small_and_well_separated_classes(region):
    X, y, Q = overlapping(200, 3, 2)
    X[y == 1] += 3
    y[:3], y[3] = 2, 3
    Q = np.r_[Q + 3 * (np.arange(60) % 2)[:, None], X[:4] + 0.01]
    model = lpdcs.LocalPoolClassifier(region=region).fit(X, y)
    assert_array_equal(model.predict_proba(Q), local_pool.predict_proba(X, y, Q, region=region))


def test_hardness_is_kdn_after_scaling():
    X, y, Q = overlapping()
    X *= [1, 100, 1, 0.01]
    expected = neighbors.kdn(neighbors.standardize(X, Q)[0], y, 5)
    assert_array_equal(lpdcs.LocalPoolClassifier(hardness_k=5).fit(X, y).hardness_, expected)


@pytest.mark.parametrize(
    "options",
    [
        {"k": 0},
        {"k": 2.5},
        {"k": True},
        {"pool_size": 0},
        {"pool_size": 10**9},
        {"method": "knora-e"},
        {"region": None},
        {"pair": "near"},
        {"hardness_k": -1},
        {"hardness_threshold": np.nan},
        {"scale": "yes"},
        {"n_jobs": 0},
    ],
    ids=str,
)
def test_bad_parameters_are_named(options):
    with pytest.raises(ValueError, match=f"{next(iter(options))} must be"):
        lpdcs.LocalPoolClassifier(**options).fit(*overlapping()[:2])


def test_hit_rate():
    X, y, _ = overlapping()
    assert lpdcs.hit_rate(lpdcs.LocalPoolClassifier(), X + 100 * y[:, None], y) == 1
    model = lpdcs.LocalPoolClassifier().fit(X, y)
    # Only a member that is right on a row can be the one that was made for it.
    assert 0.5 < lpdcs.hit_rate(model, X, y) <= model.predict_proba(X)[np.arange(200), y].mean()
