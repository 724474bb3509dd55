"""What the adaptive classifier and regressor share: global experts, weights and groups."""

import pickle

import lpdcs
import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMClassifier, LGBMRegressor
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import config_context
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, clone
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import log_loss, mean_squared_error
from sklearn.model_selection import GroupKFold, cross_validate
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from support import customers, run_python, saved_state, steps_and_curves

Classifier, Regressor = lpdcs.AdaptiveLocalPoolClassifier, lpdcs.AdaptiveLocalPoolRegressor


class Task:
    def __init__(self, has_classes):
        self.has_classes, self.make = has_classes, Classifier if has_classes else Regressor

    def pick(self, for_classes, for_numbers):
        return for_classes if self.has_classes else for_numbers

    def problem(self, rows):
        return steps_and_curves(rows, self.pick(2, 0))

    def target(self, numbers):
        return self.pick(numbers > 0, numbers)

    def answer(self, model, X):
        return model.predict_proba(X)[:, 1] if self.has_classes else model.predict(X)

    def loss(self, model, X, y):
        return self.pick(log_loss, mean_squared_error)(y, self.answer(model, X))

    def booster(self):
        return self.pick(LGBMClassifier, LGBMRegressor)(n_jobs=1, verbose=-1)


@pytest.fixture(params=[True, False], ids=["classes", "numbers"])
def task(request):
    return Task(request.param)


def experts_of(model, X):
    why = model.explain(X[:1])[0]
    return why.part_names[: len(why.votes)]


def test_trees_and_local_experts_beat_either_alone(task):
    X, y, Q, truth = task.problem(4000)
    both, local, trees = (m.fit(X, y) for m in (task.make(), task.make(pool=[]), task.booster()))
    assert task.loss(both, Q, truth) < 0.97 * min(task.loss(m, Q, truth) for m in (local, trees))
    assert "boosted trees" in experts_of(both, Q)
    assert "boosted trees" not in experts_of(local, Q)


def test_threads_and_the_order_of_rows_change_nothing(task, capfd):
    X, y, Q, _ = task.problem(1500)
    expected = task.answer(task.make().fit(X, y), Q)
    assert_array_equal(task.answer(task.make(n_jobs=3).fit(X[::-1], y[::-1]), Q), expected)
    assert capfd.readouterr() == ("", "")


def test_only_fit_imports_lightgbm_and_forking_stays_safe(tmp_path):
    X, y, _, _ = steps_and_curves(1000)
    Classifier().fit(X, y).save(tmp_path / "model")
    printed = run_python(f"""
        import multiprocessing, sys, lpdcs, numpy as np
        X = np.random.default_rng(0).normal(size=(1000, 5))
        y = lpdcs.load({str(tmp_path / "model")!r}).predict(X)
        lpdcs.AdaptiveLocalPoolClassifier().fit(X[:300], y[:300])
        print("lightgbm" in sys.modules)
        def score(_):
            return lpdcs.AdaptiveLocalPoolClassifier(n_jobs=2).fit(X, y).score(X, y)
        first = score(0)
        if "fork" in multiprocessing.get_all_start_methods():
            with multiprocessing.get_context("fork").Pool(1) as pool:
                assert pool.map(score, [0]) == [first]
        print("lightgbm" in sys.modules)
    """)
    assert printed.split() == ["False", "True"]


def test_a_very_wide_table_gets_no_trees():
    X = np.random.default_rng(0).integers(2, size=(750, 2001))
    assert "boosted trees" not in experts_of(Classifier().fit(X, X[:, 0]), X)


def test_rows_that_earn_nothing_are_dropped_but_similar_cases_remain(tmp_path):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(12_000, 12))
    y = rng.random(len(X)) < 0.15 + 0.7 * (X[:, 0] > 0)
    model = Classifier().fit(X, y)
    assert len(saved_state(model, tmp_path)["state"]["rows"]["labels"]) == 2000
    assert not any("nearest" in name or "local" in name for name in experts_of(model, X))
    records = model.explain(X[:20])
    assert_array_equal([why.probabilities for why in records], model.predict_proba(X[:20]))
    for why in records:
        assert len(why.neighbors) == 7
        assert_array_equal(why.neighbor_labels, y[why.neighbors])


@pytest.mark.parametrize("seed", range(3))
def test_the_local_experts_find_a_board_among_noise(seed):
    X = np.random.default_rng(0).random((13_000, 10))
    y = np.floor(X[:, :2] * 4).sum(axis=1) % 2
    assert (
        Classifier(pool=[], random_state=seed).fit(X[1000:], y[1000:]).score(X[:1000], y[:1000])
        > 0.95
    )


def test_the_metric_keeps_the_columns_that_matter_only_close_up(task):
    """One column shows a trend, but only all of them together find a row's near twin."""
    rng = np.random.default_rng(0)
    centers = rng.normal(size=(3000, 8))
    y = task.target(centers[:, 0] + rng.normal(size=3000))
    X, Q, twins = (centers + rng.normal(size=centers.shape) / 6 for _ in range(3))
    model = task.make(pool=[]).fit(np.r_[X, twins], np.r_[y, y])
    assert model.score(Q, y) > task.pick(0.97, 0.8)


def test_the_trend_learns_from_all_the_rows_and_columns_that_help():
    rng = np.random.default_rng(0)
    X = rng.integers(2, size=(14_000, 150)) * 2.0 - 1
    y = rng.random(len(X)) < 1 / (1 + np.exp(-X.sum(axis=1) / 4))
    ours, linear = (
        model.fit(X[2000:], y[2000:]).score(X[:2000], y[:2000])
        for model in (Classifier(pool=[]), LogisticRegression())
    )
    assert ours > linear - 0.015


def test_the_users_model_is_improved_and_served(task, tmp_path):
    X, y, Q, truth = task.problem(2500)
    own = task.booster()
    model = task.make(pool=[own]).fit(X, y)
    assert not hasattr(own, "booster_")
    assert type(own).__name__ in experts_of(model, Q)
    assert task.loss(model, Q, truth) < task.loss(own.fit(X, y), Q, truth)
    assert model.python_members_ == {}
    model.save(tmp_path / "model")
    assert_array_equal(task.answer(lpdcs.load(tmp_path / "model"), Q), task.answer(model, Q))


def test_a_member_that_memorizes_gets_no_trust(task):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(1200, 4)), task.target(rng.normal(size=1200))
    rows = np.r_[:600, :600, :100]
    model = task.make(pool=[task.pick(DecisionTreeClassifier, DecisionTreeRegressor)()])
    assert task.answer(model.fit(X[rows], y[rows]), X[600:]).std() < 0.15


class Knowing(BaseEstimator):
    """It reads a frame in Python, and knows what no neighbor can show."""

    def fit(self, X, y):
        self.classes_ = np.unique(y)
        return self

    def parity(self, X):
        return (X["id"].to_numpy() % 2).astype(float)


class KnowingClassifier(ClassifierMixin, Knowing):
    def predict_proba(self, X):
        return np.c_[0.9 - 0.8 * self.parity(X), 0.1 + 0.8 * self.parity(X)]

    def predict(self, X):
        return self.classes_[self.predict_proba(X).argmax(axis=1)]


class KnowingRegressor(RegressorMixin, Knowing):
    def predict(self, X):
        return 2 * self.parity(X) - 1


def test_a_member_that_stays_in_python(task, tmp_path):
    table = customers(500)[0][["age", "plan"]]
    table["id"] = np.random.default_rng(0).permutation(5000)[:500]
    y = task.target(2.0 * (table["id"] % 2) - 1)
    model = task.make(pool=[task.pick(KnowingClassifier, KnowingRegressor)()], n_jobs=2)
    model, Q = model.fit(table[:300], y[:300]), table[300:]
    assert list(model.python_members_) == [0]
    assert model.score(Q, y[300:]) > 0.99
    assert model.predict_one(Q.iloc[0].to_dict()) == model.predict(Q)[0]
    assert_array_equal(pickle.loads(pickle.dumps(model)).predict(Q), model.predict(Q))
    shares = model.explain(Q[:1], contributions=True)[0].contributions
    assert max(shares, key=lambda name: abs(shares[name])) == "id"
    with pytest.raises(ValueError, match=r"member 0 \(Knowing\w+\) runs only in Python"):
        model.save(tmp_path / "model")


def test_catboost_with_categories():
    catboost = pytest.importorskip("catboost")
    table, y = customers(200)
    table = table[["age", "plan"]].fillna({"plan": "none"})
    own = catboost.CatBoostClassifier(
        9, cat_features=["plan"], verbose=0, allow_writing_files=False
    )
    model = Classifier(pool=[own]).fit(table, y)
    assert model.predict_one(table.iloc[0].to_dict()) == model.predict(table)[0]
    assert not own.is_fitted()


def test_a_member_without_probabilities_is_calibrated():
    X, y, Q, _ = steps_and_curves(300)
    pool = [make_pipeline(StandardScaler(), LinearSVC())]
    model = Classifier(pool=pool).fit(X, np.array(["no", "yes"])[y], sample_weight=1 + X[:, 0] ** 2)
    assert model.python_members_ == {}
    assert set(model.predict(Q)) == {"no", "yes"}


def test_pools_that_cannot_work_are_refused(task):
    X, y, _, _ = task.problem(60)
    right = task.pick(LogisticRegression, LinearRegression)
    for pool, words in [
        ("boost", "pool must be"),
        (right(), "pool must be"),
        ([right], "is a class"),
        ([FrozenEstimator(right().fit(X, y))], "cannot be trained again"),
        ([task.pick(LinearRegression, LogisticRegression)()], "is no"),
        ([right()] * 51, "the limit is 50"),
    ]:
        with pytest.raises((TypeError, ValueError), match=words):
            task.make(pool=pool).fit(X, y)
    with pytest.raises(ValueError, match="takes no sample_weight"):
        task.make(pool=[task.pick(KNeighborsClassifier, KNeighborsRegressor)()]).fit(
            X, y, X[:, 0] ** 2
        )


@pytest.mark.parametrize("rows", [200, 1500])
def test_whole_weights_are_copies(task, rows):
    X, y, Q, _ = task.problem(rows)
    times = np.random.default_rng(0).integers(4, size=rows)
    weighted = task.make().fit(X, y, sample_weight=times)
    repeated = task.make().fit(X.repeat(times, axis=0), y.repeat(times))
    Q = np.r_[Q, X]
    assert_allclose(task.answer(weighted, Q), task.answer(repeated, Q), atol=1e-9)
    assert (times[weighted.explain(Q[:1])[0].neighbors] > 0).all()


@pytest.mark.parametrize("rows", [400, 3000])
def test_heavy_rows_outvote_light_ones(task, rows):
    X, y, Q, truth = task.problem(rows)
    lie = task.pick(1 - y, -y)
    is_true = np.arange(rows) % 2 == 0
    weights = np.where(is_true, 0.7, 0.0007)
    model = task.make().fit(X, np.where(is_true, y, lie), weights)
    clean = task.make().fit(X[is_true], y[is_true])
    assert task.loss(model, Q, truth) < 1.25 * task.loss(clean, Q, truth)
    scaled = task.make().fit(X, np.where(is_true, y, lie), weights * 2**-40)
    assert_allclose(task.answer(scaled, Q), task.answer(model, Q), atol=1e-9)


def test_a_class_of_no_weight_is_absent():
    X, y, Q, _ = steps_and_curves(300, 3)
    model = Classifier({2: 3}).fit(X, y, y != 1)
    assert model.classes_.tolist() == [0, 2]
    assert_allclose(
        model.predict_proba(Q), Classifier({2: 3}).fit(X[y != 1], y[y != 1]).predict_proba(Q)
    )


def people(count, visits, seed):
    """A person's rows are nearly the same, and so are their targets, which are mostly luck."""
    rng, who = np.random.default_rng(seed), np.arange(count).repeat(visits)
    traits = rng.normal(size=(count, 4))
    table = pd.DataFrame(traits[who] + rng.normal(size=(len(who), 4)) / 50, columns=list("abcd"))
    table["street"] = rng.integers(count, size=count).astype(str)[who]
    return table, (traits[:, 0] + 2 * rng.normal(size=count))[who], who


@pytest.mark.parametrize(("count", "visits"), [(100, 5), (150, 40)])
def test_groups_do_not_vouch_for_themselves(task, count, visits):
    (X, y, who), (Q, truth, _) = people(count, visits, 0), people(1000, 1, 1)
    y, truth, Q = task.target(y), task.target(truth), Q.assign(street=np.resize(X["street"], 1000))
    once_each = task.loss(task.make().fit(X[::visits], y[::visits]), Q, truth)
    names = pd.Series(who).map("person {}".format)
    assert task.loss(task.make().fit(X, y, groups=names), Q, truth) < 1.15 * once_each
    assert task.loss(task.make().fit(X, y), Q, truth) > 1.2 * once_each


def test_weights_and_groups_are_routed(task):
    X, y, who = people(60, 4, 0)
    y, weights = task.target(y), 1 + X["b"].to_numpy() ** 2
    with config_context(enable_metadata_routing=True):
        model = (
            task.make().set_fit_request(sample_weight=True).set_score_request(sample_weight=False)
        )
        metadata = {"sample_weight": weights, "groups": who}
        found = cross_validate(
            model,
            X,
            y,
            cv=GroupKFold(2),
            params=metadata,
            return_estimator=True,
            return_indices=True,
        )
    rows = found["indices"]["train"][0]
    expected = clone(model).fit(X.iloc[rows], y[rows], weights[rows], who[rows])
    assert_array_equal(task.answer(found["estimator"][0], X), task.answer(expected, X))


@pytest.mark.parametrize(
    "bad",
    [
        {"sample_weight": [1, 2]},
        {"sample_weight": np.zeros(20)},
        {"sample_weight": np.r_[-1, np.ones(19)]},
        {"sample_weight": np.r_[np.nan, np.ones(19)]},
        {"sample_weight": np.full(20, 1e200)},
        {"groups": [1, 2]},
        {"groups": np.ones(20)},
        {"groups": ["a", None] * 10},
        {"groups": [1, np.nan] * 10},
    ],
)
def test_bad_weights_and_groups_are_named(task, bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        task.make().fit(*task.problem(20)[:2], **bad)


def test_each_class_may_be_one_group():
    X, y, Q, _ = steps_and_curves(900)
    assert np.isfinite(Classifier().fit(X, y, groups=y).predict_proba(Q)).all()


@pytest.mark.parametrize("rows", [500, 3000])
def test_importances_go_by_the_users_columns(task, rows, tmp_path):
    table = customers(rows)[0].assign(constant=1)
    y = task.target(
        table["age"].fillna(40).to_numpy() / 12 - 4 + 2 * (table["plan"] == "pro").to_numpy()
    )
    model = task.make().fit(table, y)
    importances = pd.Series(model.feature_importances_, table.columns)
    assert importances.sum() == pytest.approx(1)
    assert importances[["age", "plan"]].sum() > 0.8
    assert importances["constant"] == 0
    model.save(tmp_path / "model")
    loaded = lpdcs.load(tmp_path / "model")
    assert_array_equal(loaded.feature_importances_, importances)
    assert loaded.get_params() == model.get_params()


def test_repeated_records_are_recognized_behind_learned_encodings():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(400, 3))).assign(
        town=rng.integers(40, size=400).astype(str)
    )
    y = rng.random(400) < 0.25 + 0.5 * (table["town"].astype(int) % 2)
    rows = np.repeat(np.arange(400), rng.integers(1, 4, 400))
    table.columns = table.columns.astype(str)
    assert Classifier().fit(table.iloc[rows], y.iloc[rows]).score(table, y) > 0.95


@pytest.mark.parametrize("rows", [300, 2500])
def test_the_parts_add_up_to_the_answer(task, rows):
    X, y, Q, _ = task.problem(rows)
    X, Q = X.round(1), np.r_[Q[:30], X[:30].round(1)]
    model = task.make(**task.pick({"class_weight": "balanced"}, {}))
    records = model.fit(np.r_[X, X[:20]], np.r_[y, y[:20]]).explain(Q)
    expected = model.predict_proba(Q) if task.has_classes else model.predict(Q)[:, None]
    assert_allclose([why.prior + why.parts.sum(axis=0) for why in records], expected, atol=1e-10)
    assert any("equal rows" in why.part_names for why in records)
    assert all(("class weights" in why.part_names) == task.has_classes for why in records[:1])
    assert records[0].prior[-1] == pytest.approx(y.mean(), abs=0.02)
