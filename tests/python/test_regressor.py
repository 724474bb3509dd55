import warnings

import lpdcs
import numpy as np
import pandas as pd
import polars as pl
import pytest
from lightgbm import LGBMRegressor
from lpdcs import AdaptiveLocalPoolRegressor as Regressor
from numpy.testing import assert_allclose, assert_array_equal
from reference import adaptive
from sklearn import ensemble, linear_model
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR
from sklearn.tree import DecisionTreeRegressor
from sklearn.utils.estimator_checks import check_estimator
from support import customers, saved_state, steps_and_curves


def covered(bounds, y):
    return (bounds[:, 0] <= y) & (y <= bounds[:, 1])


@pytest.mark.filterwarnings("ignore")
def test_estimator_checks():
    check_estimator(Regressor())


@pytest.mark.parametrize("rows", [20, 300, 2500])
def test_equals_the_reference(rows, kernel, tmp_path):
    X, y, Q, _ = steps_and_curves(rows, 0, queries=15)
    model = Regressor().fit(X, y)
    state, bounds = saved_state(model, tmp_path), model.predict_interval(Q, 0.8)
    assert_allclose(
        bounds, [adaptive.predict_interval(state, query, 0.8) for query in Q], atol=1e-9
    )
    assert_allclose(model.predict(Q), bounds.mean(axis=1), atol=1e-12)


def test_a_raw_table_through_every_interface(tmp_path):
    table, _ = customers(1500)
    y = table["age"].fillna(40) + 30 * (table["zip"].astype(float).fillna(0) % 2)
    model, Q = Regressor().fit(table[:1200], y[:1200]), table[1200:]
    expected = model.predict(Q)
    assert model.score(Q, y[1200:]) > 0.98
    assert_array_equal([model.predict_one(row) for row in Q.to_dict("records")], expected)
    assert_array_equal(model.predict(pl.from_pandas(Q.astype({"shop": float}))), expected)
    model.save(tmp_path / "model")
    loaded = lpdcs.load(tmp_path / "model")
    assert type(loaded) is Regressor
    assert not hasattr(loaded, "classes_")
    assert_array_equal(loaded.predict_interval(Q), model.predict_interval(Q))


def test_an_id_column_leaks_nothing():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {"x": rng.normal(size=3000), "id": rng.integers(1500, size=3000).astype(str)}
    )
    y = table["x"] + rng.normal(size=3000)
    assert Regressor().fit(table[:2000], y[:2000]).score(table[2000:], y[2000:]) > 0.45


@pytest.mark.parametrize("coverage", [0.5, 0.9])
@pytest.mark.parametrize("rows", [1000, 25_000])
def test_intervals_cover_and_follow_the_noise(rows, coverage):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows + 6000, 3))
    is_noisy = X[:, 1] > 0
    y = X[:, 0] + rng.standard_t(5, len(X)) * np.where(is_noisy, 1, 0.1)
    bounds = Regressor().fit(X[:rows], y[:rows]).predict_interval(X[rows:], coverage)
    assert covered(bounds, y[rows:]).mean() == pytest.approx(coverage, abs=0.03)
    widths = np.diff(bounds).ravel()
    assert widths[is_noisy[rows:]].mean() > 3 * widths[~is_noisy[rows:]].mean()


def test_a_table_of_few_kinds_of_row():
    rng = np.random.default_rng(0)
    X = rng.integers(0, (4, 3, 5), (13_000, 3))
    means = rng.normal(size=(4, 3, 5))[tuple(X.T)]
    y = means + rng.normal(size=len(X))
    model = Regressor().fit(X[3000:], y[3000:])
    assert np.abs(model.predict(X[:3000]) - means[:3000]).mean() < 0.08
    assert covered(model.predict_interval(X[:3000]), y[:3000]).mean() == pytest.approx(
        0.9, abs=0.02
    )


def test_oversampled_rows_leave_the_coverage_of_new_ones():
    X, y, Q, truth = steps_and_curves(1500, 0, queries=3000)
    times = np.random.default_rng(0).integers(1, 6, len(y))
    model = Regressor().fit(X.repeat(times, axis=0), y.repeat(times))
    assert covered(model.predict_interval(Q), truth).mean() == pytest.approx(0.9, abs=0.03)


def test_too_few_rows_promise_nothing():
    X, y, Q, _ = steps_and_curves(30, 0, queries=5)
    model = Regressor().fit(X, y)
    assert np.isfinite(model.predict_interval(Q, 0.9)).all()
    assert_array_equal(model.predict_interval(Q, 0.99), [[-np.inf, np.inf]] * 5)
    assert_array_equal(Regressor().fit(X[:1], [4.5]).predict(Q).round(2), [4.5] * 5)


@pytest.mark.parametrize("coverage", [0, 1, 90, np.nan, "0.9"])
def test_bad_coverage(coverage):
    X, y, Q, _ = steps_and_curves(30, 0)
    with pytest.raises(ValueError, match="coverage"):
        Regressor().fit(X, y).predict_interval(Q, coverage)


@pytest.mark.parametrize(("factor", "shift"), [(1, 1e4), (1e-120, 0), (3e100, -1e101), (-1.8, 32)])
@pytest.mark.parametrize("rows", [200, 1200])
def test_the_unit_of_the_target_changes_nothing_else(rows, factor, shift):
    table, _ = customers(rows + 100)
    y = (table["age"].fillna(9) / 9 + table["zip"].astype(float).fillna(0) % 3).to_numpy()
    plain, moved = (Regressor().fit(table[100:], own[100:]) for own in (y, y * factor + shift))
    restored = np.sort((moved.predict_interval(table[:100]) - shift) / factor)
    assert_allclose(restored, plain.predict_interval(table[:100]), atol=1e-5)


@pytest.mark.parametrize("wild", [-999, 1e6, 1e150])
@pytest.mark.parametrize("rows", [200, 2000])
def test_one_wild_target_spoils_no_distant_prediction(rows, wild):
    X, y, Q, truth = steps_and_curves(rows, 0)
    is_far = np.linalg.norm(Q - X[0], axis=1) > 2
    Q, truth = Q[is_far], truth[is_far]
    clean, spoiled = Regressor().fit(X, y), Regressor().fit(X, np.r_[wild, y[1:]])
    assert spoiled.score(Q, truth) > clean.score(Q, truth) - 0.05
    assert (
        np.diff(spoiled.predict_interval(Q)).mean()
        < 1.2 * np.diff(clean.predict_interval(Q)).mean()
    )


def test_far_targets_that_can_be_learned_are_kept():
    X, y, Q, _ = steps_and_curves(2000, 0)
    model = Regressor().fit(X, np.where(X[:, 4] > 1.5, 1e6, y))
    assert np.median(model.predict(Q[Q[:, 4] > 1.7])) == pytest.approx(1e6, rel=0.05)


def test_targets_as_users_hold_them():
    X, y, Q, _ = steps_and_curves(80, 0, queries=5)
    y = (10 * y).round()
    expected = Regressor().fit(X, y).predict(Q)
    for held in (
        y.tolist(),
        y.astype("i1"),
        y.astype(object),
        pd.Series(y, dtype="Int64"),
        pl.Series(y),
    ):
        assert_array_equal(Regressor().fit(X, held).predict(Q), expected)
    assert_allclose(Regressor().fit(X, np.full(80, 7)).predict_interval(Q), 7, atol=1e-6)


@pytest.mark.parametrize(
    ("y", "words"),
    [
        ([1, np.nan, 3], r"y is missing \(NaN\) in row 1"),
        ([1, None, 3], r"y is missing \(NaN\) in row 1"),
        (pd.Series([1, None, 3], dtype="Int64"), "y is missing"),
        ([1, 2, np.inf], "y is infinite or too large in row 2"),
        (["1", "2", "3"], "y must hold numbers, but has '1'"),
        (np.array([1, "a", 3], object), "y must hold numbers, but has 'a'"),
        (np.arange(3).astype("M8[D]"), "y must hold numbers"),
        (np.ones((3, 2)), "1d array"),
        ([1, 2], "X has 3 rows, but y has 2"),
    ],
)
def test_bad_targets_are_named(y, words):
    with pytest.raises(ValueError, match=words):
        Regressor().fit(np.eye(3), y)


def test_a_classifier_points_to_the_regressor(make_classifier):
    X, y, _, _ = steps_and_curves(200, 0)
    with pytest.raises(ValueError, match=r"Unknown label type.*AdaptiveLocalPoolRegressor"):
        make_classifier().fit(X, y)
    with pytest.warns(UserWarning, match="AdaptiveLocalPoolRegressor"):
        make_classifier().fit(X, (6 * y).astype(int))


def test_many_real_classes_get_no_warning():
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        lpdcs.AdaptiveLocalPoolClassifier().fit(steps_and_curves(260)[0], np.arange(260) % 26)


def test_a_record_speaks_in_the_unit_of_the_target():
    X, y, Q, _ = steps_and_curves(1000, 0, queries=20)
    X, Q, y = (
        pd.DataFrame(X, columns=list("abcde")),
        pd.DataFrame(Q, columns=list("abcde")),
        1000 * y,
    )
    model = Regressor().fit(X, y)
    for why, value in zip(model.explain(Q, contributions=True), model.predict(Q), strict=True):
        assert why.label == value
        assert why.base + sum(why.contributions.values()) == pytest.approx(value)
        assert abs(why.contributions["e"]) < 100
        assert_array_equal(why.neighbor_labels, y[why.neighbors])
        assert_array_equal(why.to_frame(X)["neighbor_label"], y[why.neighbors])
        assert float(str(why).partition(":")[0].replace(",", "")) == pytest.approx(value, abs=1)
        assert "%" not in str(why)
        assert "What moved the prediction" in why.to_html(X)


def from_library(name, cls, **options):
    return lambda: getattr(pytest.importorskip(name), cls)(**options)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "make",
    [
        linear_model.LinearRegression,
        linear_model.RidgeCV,
        linear_model.LassoCV,
        linear_model.HuberRegressor,
        lambda: linear_model.Lasso(0.01),
        lambda: make_pipeline(StandardScaler(), SVR()),
        lambda: MLPRegressor(hidden_layer_sizes=[8], max_iter=20),
        DecisionTreeRegressor,
        lambda: ensemble.RandomForestRegressor(5),
        lambda: ensemble.GradientBoostingRegressor(n_estimators=9),
        lambda: ensemble.HistGradientBoostingRegressor(loss="poisson", max_iter=9),
        lambda: LGBMRegressor(n_estimators=9, objective="tweedie", verbose=-1),
        from_library("xgboost", "XGBRegressor", n_estimators=9),
        from_library(
            "catboost", "CatBoostRegressor", iterations=9, verbose=0, allow_writing_files=False
        ),
    ],
)
def test_regressors_are_copied_into_the_engine(make):
    X, y, _, _ = steps_and_curves(120, 0)
    assert Regressor(pool=[make()]).fit(X, 1e4 * (y + 3)).python_members_ == {}
