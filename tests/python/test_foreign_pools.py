"""Pools that lpdcs did not train: the ones it copies, and the ones it calls."""

import pickle

import lpdcs
import numpy as np
import pandas as pd
import polars as pl
import pytest
from lightgbm import LGBMClassifier
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import ensemble, linear_model
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.frozen import FrozenEstimator
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier, ExtraTreeClassifier
from support import Scripted, ScriptedShares, diverse_pool, line, overlapping

# Most of these tests fit a pool and select on the same rows, which is beside their point.
pytestmark = pytest.mark.filterwarnings("ignore:The pool is right on")
NAMES = np.array(["ant", "bee", "cow"])
Logistic = linear_model.LogisticRegression
FOREST = ensemble.RandomForestClassifier(6, random_state=0)
SUBSETS = {"n_estimators": 6, "max_features": 3, "bootstrap_features": True, "random_state": 0}
COPIED = [
    Logistic(),
    linear_model.Perceptron(),
    linear_model.RidgeClassifier(fit_intercept=False),
    *(linear_model.SGDClassifier(loss) for loss in ("hinge", "log_loss", "modified_huber")),
    LinearSVC(),
    LinearDiscriminantAnalysis(),
    DecisionTreeClassifier(max_depth=4, class_weight="balanced"),
    ExtraTreeClassifier(),
    FOREST,
    ensemble.ExtraTreesClassifier(6),
    ensemble.BaggingClassifier(Logistic(), **SUBSETS),
    ensemble.BaggingClassifier(linear_model.Perceptron(), **SUBSETS),
    ensemble.BaggingClassifier(ensemble.BaggingClassifier(**SUBSETS), **SUBSETS),
]
ENSEMBLES = {
    "list": [Logistic(), GaussianNB(), DecisionTreeClassifier()],
    "one": [GaussianNB()],
    "forest": FOREST,
    "subsets": ensemble.BaggingClassifier(**SUBSETS),
    "subsets in Python": ensemble.BaggingClassifier(GaussianNB(), **SUBSETS),
    "AdaBoost": ensemble.AdaBoostClassifier(n_estimators=5),
    "voting": ensemble.VotingClassifier([("a", Logistic()), ("b", GaussianNB())]),
    "pipeline": make_pipeline(StandardScaler(), PCA(2), FOREST),
}


def votes(model, Q):
    return np.array([record.votes for record in model.explain(Q)])


@pytest.mark.parametrize("member", COPIED, ids=repr)
@pytest.mark.parametrize("classes", [2, 3])
def test_a_copy_gives_the_members_own_answers(member, classes):
    X, y, Q = overlapping(classes=classes, queries=300)
    member = clone(member).fit(X, NAMES[y])
    model = lpdcs.OLA([member]).fit(X, NAMES[y])
    assert not model._needs_python()
    assert_array_equal(model.predict(Q), member.predict(Q))
    if hasattr(member, "predict_proba"):
        model.set_params(voting="soft").fit(X, NAMES[y])
        assert_allclose(model.predict_proba(Q), member.predict_proba(Q), atol=1e-12)


def test_trees_compare_in_float32():
    X, y, _ = overlapping(features=1)
    tree = DecisionTreeClassifier().fit(X, y)
    Q = np.outer(tree.tree_.threshold, 1 + np.linspace(-2e-7, 2e-7, 21)).reshape(-1, 1)
    assert_array_equal(lpdcs.OLA([tree]).fit(X, y).predict(Q), tree.predict(Q))


class Contrarian(Logistic):
    def predict(self, X):
        return 1 - super().predict(X)


def test_an_overridden_predict_is_called():
    X, y, Q = overlapping()
    patched = Logistic().fit(X, y)
    patched.predict = lambda X: np.zeros(len(X), int)
    for member in (Contrarian().fit(X, y), patched):
        assert_array_equal(lpdcs.OLA([member]).fit(X, y).predict(Q), member.predict(Q))


def own_votes(pool, Q):
    if isinstance(pool, list):
        return [member.predict(Q) for member in pool]
    if hasattr(pool, "steps"):
        return own_votes(pool[-1], pool[:-1].transform(Q))
    columns = getattr(pool, "estimators_features_", [slice(None)] * len(pool.estimators_))
    said = [m.predict(Q[:, own]) for m, own in zip(pool.estimators_, columns, strict=True)]
    return [own if own.dtype.kind == "U" else NAMES[own.astype(int)] for own in said]


@pytest.mark.parametrize("kind", ENSEMBLES)
def test_every_kind_of_pool(kind, make_selector):
    X, y, Q = overlapping(classes=3)
    model = make_selector(pool=ENSEMBLES[kind]).fit(X, NAMES[y])
    assert_array_equal(votes(model, Q).T, own_votes(model.pool_, Q))
    assert_array_equal(model.predict(Q), [record.label for record in model.explain(Q)])
    assert_array_equal(pickle.loads(pickle.dumps(model)).predict_proba(Q), model.predict_proba(Q))
    assert model.predict_one(Q[0]) == model.predict(Q)[0]


@pytest.mark.parametrize("wrap", [lambda pool: pool, FrozenEstimator, lambda pool: [pool, pool]])
def test_a_fitted_pool_stays_fitted(wrap, make_selector):
    X, y, Q = overlapping()
    forest = clone(FOREST).fit(X, 1 - y)
    expected = votes(make_selector(pool=wrap(forest)).fit(X, y), Q)
    model = make_selector(pool=wrap(forest))
    search = GridSearchCV(model, {"dfp": [False]}, cv=2, error_score="raise").fit(X, y)
    calibrated = CalibratedClassifierCV(model, cv=2).fit(X, y).calibrated_classifiers_[0]
    for fitted in (clone(model).fit(X, y), search.best_estimator_, calibrated.estimator):
        assert_array_equal(votes(fitted, Q), expected)


def test_an_unfitted_pool_is_cloned_and_kept_from_the_selection_set():
    X, y, _ = overlapping()
    tree = DecisionTreeClassifier()
    model = lpdcs.OLA([tree], k=None, dsel_size=0.25, random_state=0).fit(X, y)
    held = model.explain(X[:1])[0].neighbors
    assert not hasattr(tree, "tree_")
    assert np.bincount(y[held]).tolist() == [25, 25]
    assert model.pool_[0].tree_.n_node_samples[0] == 150
    assert model.pool_[0].score(np.delete(X, held, 0), np.delete(y, held)) == 1


class Midpoint:
    def fit(self, X, y):
        self.cut = X[:, 0].mean()

    def predict(self, X):
        return X[:, 0] > self.cut


def test_a_plain_object_is_trained_only_if_it_must_be():
    X, y, _ = overlapping()
    ready = Midpoint()
    ready.cut = 9
    model = clone(lpdcs.OLA([ready, Midpoint()], dsel_size=None)).fit(X, y == 1)
    assert [member.cut for member in model.pool_] == [9, X[:, 0].mean()]
    assert not hasattr(model.pool[1], "cut")


def mixed_table(library):
    X, y, _ = overlapping()
    X[::9, 1] = np.nan
    town = np.where(X[:, 2] > 0, "Oslo", "Rome").tolist()
    town[5] = None
    return library.DataFrame({"age": X[:, 0], "income": X[:, 1], "town": town}), y


@pytest.mark.parametrize("library", [pd, pl])
def test_members_get_a_mixed_frame_untouched(library, make_selector):
    frame, y = mixed_table(library)
    encodings = [
        make_column_transformer((SimpleImputer(), ["income", "age"])),
        make_column_transformer((OneHotEncoder(handle_unknown="ignore"), ["town"])),
    ]
    model = make_selector(pool=[make_pipeline(step, Logistic()) for step in encodings])
    assert_array_equal(votes(model.fit(frame, y), frame).T, own_votes(model.pool_, frame))
    row = frame.iloc[3] if library is pd else frame.row(3, named=True)
    assert model.predict_one(row) == model.predict(frame)[3]
    with pytest.raises(ValueError, match="feature names should match"):
        model.predict(frame[["town", "age", "income"]])


def test_boosted_members_fitted_on_a_frame(make_selector):
    frame, y = mixed_table(pd)
    frame["town"] = frame["town"].astype("category")
    pool = [
        LGBMClassifier(n_estimators=n, n_jobs=1, verbose=-1).fit(frame, NAMES[y]) for n in (2, 9)
    ]
    model = make_selector(pool=pool).fit(frame, NAMES[y])
    assert_array_equal(votes(model, frame).T, own_votes(pool, frame))
    assert model.predict_one(frame.iloc[0]) == model.predict(frame)[0]


@pytest.mark.parametrize("pool", [FOREST, [ensemble.HistGradientBoostingClassifier(max_iter=3)]])
def test_gaps_reach_members_that_handle_them(pool):
    frame, y = mixed_table(pd)
    frame = frame[["age", "income"]]
    model = lpdcs.KNORAU(pool, random_state=0).fit(frame, NAMES[y])
    seen = frame if isinstance(pool, list) else frame.to_numpy()
    assert_array_equal(votes(model, frame).T, own_votes(model.pool_, seen))


def test_our_own_pool_trains_on_an_encoded_frame():
    frame, y = mixed_table(pd)
    assert lpdcs.FireDESClassifier(random_state=0).fit(frame, y).score(frame, y) > 0.55


@pytest.mark.parametrize("space", [lambda X: X[:, :2], PCA(2)])
def test_space_moves_the_regions_but_not_the_members(space):
    X, y, Q = overlapping()
    pool = diverse_pool(X, y)
    model = lpdcs.KNORAU(pool, space=space, scale=False).fit(X, y)
    to_space = space if callable(space) else clone(space).fit(X).transform
    nearest = lpdcs.KDTree(to_space(X)).query(to_space(Q), 7)[1]
    assert_array_equal([record.neighbors for record in model.explain(Q)], nearest)
    assert_array_equal(votes(model, Q), votes(lpdcs.KNORAU(pool).fit(X, y), Q))


@pytest.mark.parametrize("kind", [Logistic, GaussianNB])
@pytest.mark.parametrize(("names", "unseen"), [(NAMES, 1), (np.arange(3), 2)])
def test_classes_are_the_union(kind, names, unseen, make_selector):
    X, y, Q = overlapping(classes=3)
    member = kind().fit(X[y != unseen], names[y[y != unseen]])
    model = make_selector(pool=[member], voting="soft").fit(X[y != 0], names[y[y != 0]])
    assert_array_equal(model.classes_, names)
    assert_allclose(model.predict_proba(Q), np.insert(member.predict_proba(Q), unseen, 0, axis=1))


def test_members_that_joined_an_ensemble_fitted_keep_their_labels():
    X, y, Q = overlapping()
    member = GaussianNB().fit(X, y + 1)
    stack = ensemble.StackingClassifier([("a", member)], cv="prefit").fit(X, y + 1)
    assert_array_equal(lpdcs.OLA(stack).fit(X, y + 1).predict(Q), member.predict(Q))


@pytest.mark.parametrize("library", [pd, pl])
def test_dates_are_measured_as_numbers(library):
    days = np.r_[np.arange(10).astype("datetime64[D]"), np.datetime64("NaT")]
    frame, y = library.DataFrame({"day": days.astype("datetime64[us]")}), np.arange(11) > 4
    assert lpdcs.OLA(k=3).fit(frame, y).explain(frame[9:10])[0].neighbors.tolist() == [9, 8, 7]


def test_members_without_probabilities(make_selector):
    model, y = make_selector(pool=[Scripted([0, 1, 0]), Scripted([1, 1, 0])]), [0, 1, 1]
    needs_them = ("APriori", "APosteriori", "KNOP", "METADES", "METADESOracle")
    if type(model).__name__ in needs_them or model.k is None:
        with pytest.raises(ValueError, match="member 0 has no predict_proba"):
            model.fit(line(3), y)
        return
    assert model.fit(line(3), y).predict_proba(line(3))[1:].tolist() == [[0, 1], [1, 0]]
    with pytest.raises(ValueError, match="soft voting needs probabilities"):
        model.set_params(voting="soft").fit(line(3), y)


def test_when_every_member_fails_they_vote_equally(make_selector):
    pool = [ScriptedShares([0] * 8 + [last]) for last in (0.0, 1.0, 1.0, 1.0)]
    model = make_selector(pool=pool).fit(line(8), [1] * 8)
    assert_allclose(model.predict_proba([[8]]), [[0.25, 0.75]])


@pytest.mark.parametrize("method", [lpdcs.METADES, lpdcs.METADESOracle])
def test_meta_des_with_nothing_to_learn(method):
    pool = [ScriptedShares([0, 1, 0, 1, last]) for last in (0.0, 1.0, 1.0, 1.0)]
    assert_allclose(method(pool).fit(line(4), [0, 1, 0, 1]).predict_proba([[4]]), [[0.25, 0.75]])


def test_members_are_asked_only_when_needed():
    y = np.arange(40) // 20
    pool = [Scripted(1 - y), Scripted(y), Scripted(y)]
    model = lpdcs.OLA(pool).fit(line(40), y)
    for member in model.pool_:
        member.rows_seen = 0
    assert_array_equal(model.predict(line(40)), y)
    assert [member.rows_seen for member in model.pool_] == [0, 40, 0]

    model = lpdcs.KNORAU(pool[::-1], hardness_threshold=0.1).fit(line(40), y)
    model.pool_[1].rows_seen = 0
    assert_array_equal(model.predict(line(40)), y)
    assert model.pool_[1].rows_seen == 6


def test_members_are_asked_in_chunks_from_any_thread():
    class Sizes(GaussianNB):
        def predict(self, X):
            sizes.append(len(X))
            return super().predict(X)

    sizes = []
    X, y, Q = overlapping(queries=30_000)
    member = Sizes().fit(X, y)
    assert_array_equal(
        lpdcs.OLA([member], n_jobs=2).fit(X, y).predict(Q), GaussianNB.predict(member, Q)
    )
    assert 1000 < max(sizes) < 10_000


def test_a_member_can_be_another_model():
    X, y, Q = overlapping()
    inner = [lpdcs.KNORAU(random_state=0).fit(X, y), lpdcs.LocalPoolClassifier().fit(X, y)]
    assert_array_equal(votes(lpdcs.KNORAU(inner).fit(X, y), Q).T, own_votes(inner, Q))


def test_a_members_error_reaches_the_caller():
    member = Scripted([0, 1])
    model = lpdcs.OLA([member], n_jobs=2).fit(line(2), [0, 1])
    model.pool_[0].answers = np.array([0, 5])
    with pytest.raises(ValueError, match=r"member 0 \(Scripted\) predicted"):
        model.predict(line(20_000))


def unusable_pools():
    X, y, _ = overlapping()
    frame = pd.DataFrame(X, columns=list("dcba"))
    return [
        ([], "empty"),
        ("forest", "cannot be a str"),
        (Logistic(), r"pass \[classifier\]"),
        (ensemble.GradientBoostingClassifier(n_estimators=2), "cannot be a GradientBoosting"),
        ([Logistic], "is a class"),
        ([StandardScaler().fit(X)], "no predict"),
        ([linear_model.Ridge().fit(X, y)], "regressor"),
        ([DecisionTreeClassifier().fit(X, np.c_[y, y])], "several outputs"),
        ([Logistic().fit(X[:, :2], y + 1)], "pool expects 2"),
        (clone(FOREST).fit(frame, y + 1), "feature names should match"),
        ([Logistic().fit(X, NAMES[y])], "do not match"),
        (clone(FOREST).fit(X, y + 1).estimators_, "label coding"),
    ]


@pytest.mark.filterwarnings("ignore:X has feature names")
@pytest.mark.parametrize(("pool", "reason"), unusable_pools())
def test_an_unusable_pool_is_refused(pool, reason):
    X, y, _ = overlapping()
    with pytest.raises((TypeError, ValueError), match=reason):
        lpdcs.KNORAE(pool).fit(pd.DataFrame(X, columns=list("abcd")), y + 1)
