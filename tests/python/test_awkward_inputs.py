"""Inputs that have broken other libraries, through every classifier."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import lpdcs
import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.exceptions import NotFittedError
from sklearn.utils.estimator_checks import check_estimator
from support import overlapping


def unaligned(X):
    packed = np.zeros(X.shape, [("pad", "u1"), ("value", "f8")])
    packed["value"] = X
    return packed["value"]


def read_only(X):
    return np.broadcast_to(X, X.shape)


CONTAINERS = [
    *(
        lambda X, dtype=dtype: X.astype(dtype)
        for dtype in ("f4", "f2", ">f8", "i8", "i1", "g", "O")
    ),
    np.asfortranarray,
    lambda X: np.repeat(X[::-1], 2, axis=1)[::-1, ::2],
    unaligned,
    read_only,
    np.ma.masked_invalid,
    np.ndarray.tolist,
    pd.DataFrame,
    lambda X: pd.DataFrame(X, columns=list("abcd")).astype({"a": "Int64", "b": "int8", "c": "O"}),
    lambda X: pl.DataFrame(X, orient="row").cast({"column_0": pl.Int32}),
]
LABELS = [
    np.array(["no", "yes"]),
    np.array(["é <b>", "中"], object),
    np.array([b"a", b"b"]),
    np.array([-1, 1], np.int8),
    np.array([3, 2**63 + 1], np.uint64),
    np.array([3.0, 7.0], np.float32),
    np.array([False, True]),
    np.array(["2020-01-01", "2021-01-01"], "datetime64[D]"),
    np.array([1, 2], "timedelta64[s]"),
]


@pytest.mark.filterwarnings("ignore")
def test_estimator_checks(make_classifier):
    check_estimator(make_classifier())


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "cls", [lpdcs.ENNFilter, lpdcs.RNGFilter, lpdcs.SGHPool, lpdcs.PerceptronPool]
)
def test_estimator_checks_of_pools_and_filters(cls):
    check_estimator(cls())


def test_any_container_gives_the_same_answer(make_classifier):
    X, y, Q = (np.round(10 * part) if part.ndim == 2 else part for part in overlapping(80))
    clean = make_classifier().fit(X, y)
    for hold in CONTAINERS:
        model = make_classifier().fit(hold(X), y)
        assert_array_equal(model.predict_proba(hold(Q)), clean.predict_proba(Q))
        row = hold(Q).iloc[0] if isinstance(hold(Q), pd.DataFrame) else hold(Q)[0]
        row = row.row(0) if isinstance(row, pl.DataFrame) else row
        assert model.predict_one(row) == clean.predict(Q)[0]


def test_labels_come_back_as_given(make_classifier, tmp_path):
    X, y, Q = overlapping(80)
    expected = make_classifier().fit(X, y).predict(Q)
    for labels in LABELS:
        model = make_classifier().fit(X, labels[y])
        assert_array_equal(model.predict(Q), labels[expected], strict=True)
        assert model.predict_one(Q[0]) == labels[expected[0]]
        if not isinstance(model, lpdcs.CustomSelection):
            model.save(tmp_path / "model")
            assert_array_equal(
                lpdcs.load(tmp_path / "model").predict(Q), labels[expected], strict=True
            )
    for hold in (list, pd.Categorical, pl.Series, lambda y: pd.Series(y, dtype="string")):
        model = make_classifier().fit(X, hold(LABELS[0][y].tolist()))
        assert model.predict(Q).tolist() == LABELS[0][expected].tolist()


@pytest.mark.parametrize(
    ("y", "cause"),
    [
        (["a", None, "b", "a"], "missing labels"),
        (["a", np.nan, "b", "a"], "missing labels"),
        (["1", 1, "b", "a"], "mixes label types"),
        ([0, np.nan, 1, 0], "NaN"),
        ([0, None, 1, 0], "missing labels"),
        ([0.5, 1.5, 2.25, 0], "continuous"),
        (np.ma.masked_equal([0, 1, 2, 0], 2), "missing labels"),
        ([0, 1, 0], "3 labels"),
    ],
)
def test_bad_labels(y, cause, make_classifier):
    with pytest.raises(ValueError, match=cause):
        make_classifier().fit(np.eye(4), y)


@pytest.mark.parametrize(("bad", "cause"), [(-np.inf, "infinity"), (1e300, "too large")])
def test_bad_values_are_named_and_harm_nothing(bad, cause, make_classifier):
    X, y, Q = overlapping(80)
    model = make_classifier().fit(X, y)
    expected, spoiled = model.predict_proba(Q), X.copy()
    spoiled[70, 2] = bad
    for call in (model.predict, model.explain, lambda X: model.fit(pd.DataFrame(X[:, 1:]), y)):
        with pytest.raises(ValueError, match=f"{cause}.* row 70"):
            call(spoiled)
    with pytest.raises(ValueError, match=cause):
        model.predict_one(spoiled[70])
    assert_array_equal(model.predict_proba(Q), expected)


def test_bad_shapes(make_classifier):
    X, y, Q = overlapping(80)
    with pytest.raises(NotFittedError):
        make_classifier().predict_one(Q[0])
    model = make_classifier().fit(X, y)
    for call, value, cause in [
        (model.predict, Q[:, :3], "3 features"),
        (model.predict, Q[:0], "0 sample"),
        (model.predict, Q[0], "2D array"),
        (model.predict_one, Q[0, :3], "3 features"),
        (model.predict_one, Q[:1], "1-D row"),
    ]:
        with pytest.raises(ValueError, match=cause):
            call(value)


@pytest.mark.parametrize("library", [pd, pl])
def test_columns_are_checked_by_name(library, make_classifier):
    X, y, _ = overlapping(80)
    frame = library.DataFrame(dict(zip("abcd", X.T, strict=True)))
    model = make_classifier().fit(frame, y)
    for wrong in (frame[list("bacd")], library.DataFrame(dict(zip("abcx", X.T, strict=True)))):
        with pytest.raises(ValueError, match="feature names should match"):
            model.predict(wrong)
    with pytest.raises(ValueError, match="feature names should match"):
        model.predict_one(pd.Series(X[0], list("bacd")))


@pytest.mark.filterwarnings("ignore:Number of distinct clusters")
@pytest.mark.parametrize(
    ("X", "y"),
    [
        ([[1.0, 2.0]], [5]),
        ([[0, 1], [1, 0]], [0, 1]),
        ([[0, 1], [1, 0], [2, 2]], [4, 4, 4]),
        ([[0, 7], [1, 7], [2, 7], [3, 7], [9, 7]], [0, 0, 0, 0, 1]),
        ([[-1, 0], [1, 0], [-2, 0], [2, 0]], [0, 0, 1, 1]),
        ([[3, 3]] * 9, [0, 1, 2] * 3),
    ],
    ids=["one row", "two rows", "one class", "lone row", "same centroid", "contradictory"],
)
def test_degenerate_data_uses_what_there_is(X, y, make_classifier):
    model, Q = make_classifier().fit(X, y), [*X, [1e9, -1e9]]
    shares = model.predict_proba(Q)
    assert shares.min() >= 0
    assert_allclose(shares.sum(axis=1), 1)
    assert_array_equal(model.predict(Q), np.unique(y)[shares.argmax(axis=1)])


@pytest.mark.filterwarnings("ignore:Number of distinct clusters")
def test_many_copies_of_few_rows(make_classifier):
    X = np.random.default_rng(0).integers(2, size=(300_000, 2))
    assert make_classifier().fit(X, X[:, 0]).score(X[:200], X[:200, 0]) == 1


def test_the_size_of_a_column_does_not_matter(make_classifier):
    X, y, Q = overlapping(80)
    sizes = 2.0 ** np.array([-600, 0, 400, 20])
    expected = make_classifier().fit(X, y).predict_proba(Q)
    assert_array_equal(make_classifier().fit(X * sizes, y).predict_proba(Q * sizes), expected)


@pytest.mark.filterwarnings("ignore:Number of distinct clusters")
def test_large_offsets_and_outliers_keep_their_neighbors(make_selector):
    X, y, Q = overlapping(80)
    X, Q = 4e6 + X / 100, 4e6 + Q / 100
    X[3] = 1e30
    model = make_selector(scale=False, region="knn", dsel_filter=None).fit(X, y)
    assert_array_equal([r.neighbors for r in model.explain(Q)], lpdcs.KDTree(X).query(Q, 7)[1])


def test_numpy_numbers_and_absurd_sizes(make_classifier):
    X, y, Q = overlapping(40)
    plain = {
        k: v
        for k, v in make_classifier().get_params(deep=False).items()
        if type(v) in (int, float, bool)
    }
    model = make_classifier(**{k: np.array(v)[()] for k, v in plain.items()}, n_jobs=np.int8(2))
    assert_array_equal(
        model.fit(X, y).predict_proba(Q), make_classifier().fit(X, y).predict_proba(Q)
    )
    if "k" in plain:
        bounded = [
            make_classifier(k=k, n_jobs=k).fit(X, y).predict_proba(Q) for k in (10**9, 10**30)
        ]
        assert_array_equal(*bounded)


def test_a_row_is_answered_alone(make_classifier):
    X, y, Q = overlapping(classes=3, queries=600)
    model = make_classifier().fit(X, y)
    shares, order = model.predict_proba(Q), np.random.default_rng(0).permutation(600)
    assert_array_equal(model.predict_proba(Q[order]), shares[order])
    assert_array_equal([model.predict_proba(row[None])[0] for row in Q[:50]], shares[:50])
    assert_array_equal([model.predict_one(row) for row in Q], shares.argmax(axis=1))
    assert_array_equal(pickle.loads(pickle.dumps(model, 0)).predict(Q), shares.argmax(axis=1))


def test_many_threads_share_a_model(make_classifier):
    X, y, Q = overlapping(queries=600)
    model = make_classifier(n_jobs=2).fit(X, y)
    with ThreadPoolExecutor(6) as threads:
        for shares in threads.map(model.predict_proba, [Q] * 12):
            assert_array_equal(shares, model.predict_proba(Q))


def test_fitting_again_starts_afresh(make_classifier):
    X, y, Q = overlapping(80)
    model = make_classifier().fit(pd.DataFrame(X[:, :2], columns=["a", "b"]), y + 5)
    parameters = model.set_params(scale=False).get_params()
    fresh = make_classifier(scale=False).fit(X, y)
    assert_array_equal(model.fit(X, y).predict_proba(Q), fresh.predict_proba(Q))
    assert model.get_params() == parameters
    assert not hasattr(model, "feature_names_in_")
