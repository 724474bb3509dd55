"""A member answers inside lpdcs as it does alone, and a model shares nothing with its user."""

import threading
import warnings

import lpdcs
import numpy as np
import pandas as pd
import pytest
import sklearn
from numpy.testing import assert_array_equal
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestClassifier, VotingClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.model_selection import FixedThresholdClassifier, GridSearchCV
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, Normalizer, StandardScaler
from sklearn.tree import DecisionTreeClassifier
from support import overlapping

X, y, _ = overlapping(600)
POOL_ROWS, DSEL, Q = (X[:200], y[:200]), (X[200:400], y[200:400]), X[400:]


def forest(trees=5):
    return RandomForestClassifier(trees, random_state=0)


class Mirrored(LogisticRegression):
    """It has the stock `predict`, but reads X otherwise: as a later scikit-learn might."""

    def __getattribute__(self, name):
        found = super().__getattribute__(name)
        return (lambda X: found(-X)) if name == "decision_function" else found


def test_a_copy_that_differs_from_its_original_is_not_used():
    member = Mirrored().fit(*POOL_ROWS)
    assert_array_equal(lpdcs.OLA([member]).fit(*DSEL).predict(Q), member.predict(Q))


@pytest.mark.skipif(
    "categorical_features" not in DecisionTreeClassifier().get_params(),
    reason="scikit-learn 1.10 added them",
)
@pytest.mark.parametrize("words", [False, True])
@pytest.mark.parametrize("kind", [DecisionTreeClassifier, RandomForestClassifier])
def test_categorical_trees(kind, words):
    code = np.random.default_rng(0).integers(8, size=600)
    column = np.array(list("abcdefgh"))[code] if words else 10 * code
    table, labels = pd.DataFrame({"c": pd.Categorical(column), "x": X[:, 0]}), code % 2
    member = kind(categorical_features="from_dtype", random_state=0).fit(table[:200], labels[:200])
    for pool in [[member], member] if kind is RandomForestClassifier else [[member]]:
        model = lpdcs.KNORAU(pool).fit(table[200:400], labels[200:400])
        assert model.score(table[400:], labels[400:]) == 1


def test_a_hard_vote_is_the_members_predict(make_selector):
    member = FixedThresholdClassifier(LogisticRegression(), threshold=0.2).fit(*POOL_ROWS)
    assert_array_equal(make_selector(pool=[member]).fit(*DSEL).predict(Q), member.predict(Q))


def test_members_of_an_ensemble_get_different_seeds():
    pool = VotingClassifier([(name, RandomForestClassifier(3)) for name in "abc"])
    fitted = lpdcs.KNORAE([pool, pool], random_state=0).fit(X, y).pool_
    assert len({m.predict_proba(Q).tobytes() for v in fitted for m in v.estimators_}) == 6


def test_refitting_the_users_objects_changes_nothing():
    pool = make_pipeline(StandardScaler(), forest()).fit(*POOL_ROWS)
    member, space = KNeighborsClassifier().fit(*POOL_ROWS), PCA(2).fit(X)
    judge = lpdcs.METADES(meta_classifier=GaussianNB()).fit(*DSEL).meta_classifier_
    models = [
        lpdcs.KNORAU(pool),
        lpdcs.KNORAU([member, pool]),
        lpdcs.KNORAU(space=space, random_state=0),
        lpdcs.METADES(meta_classifier=judge, random_state=0),
    ]
    clones = [clone(model) for model in models]
    before = [model.fit(*DSEL).predict_proba(Q) for model in models]
    for theirs in (pool, member, space):
        theirs.fit(10 * X[:, ::-1] + 50, 1 - y)
    judge.theta_[:] = 0
    assert_array_equal([model.predict_proba(Q) for model in models], before)
    assert_array_equal([model.fit(*DSEL).predict_proba(Q) for model in clones], before)


def test_a_member_that_cannot_be_copied_still_works():
    member = GaussianNB().fit(*POOL_ROWS)
    member.lock = threading.Lock()
    assert_array_equal(clone(lpdcs.OLA([member])).fit(*DSEL).predict(Q), member.predict(Q))


def test_a_fitted_pools_parameters_cannot_be_set():
    pool = make_pipeline(StandardScaler(), forest()).fit(*POOL_ROWS)
    model, change = lpdcs.KNORAU(pool), {"pool__standardscaler__with_mean": False}
    with pytest.raises(ValueError, match="fitted already"):
        model.set_params(**change)
    with pytest.raises(ValueError, match="fitted already"):
        clone(model).set_params(**change).fit(*DSEL)
    with pytest.raises(ValueError, match="fitted already"):
        GridSearchCV(model, {"pool__randomforestclassifier__max_depth": [1, 9]}).fit(*DSEL)
    assert pool[0].with_mean
    assert model.set_params(**model.get_params()).fit(*DSEL).score(Q, y[400:]) > 0.6
    assert lpdcs.KNORAU(forest()).set_params(pool__max_depth=1).pool.max_depth == 1


def test_no_class_is_invented():
    rows, labels = POOL_ROWS[0], POOL_ROWS[1] + 1
    pool = [*forest().fit(rows, labels).estimators_, GaussianNB().fit(rows, labels)]
    with pytest.raises(ValueError, match="label coding"):
        lpdcs.KNORAE(pool).fit(DSEL[0], DSEL[1] + 1)


def test_members_see_the_callers_configuration_on_every_thread():
    table = pd.DataFrame(X, columns=list("abcd"))
    by_name = make_column_transformer((StandardScaler(), ["a", "b"]))
    member, batch = (
        make_pipeline(SimpleImputer(), by_name, KNeighborsClassifier()),
        table.iloc[np.arange(20_000) % 600],
    )
    with sklearn.config_context(transform_output="pandas"):
        model = lpdcs.KNORAU([member], n_jobs=2, random_state=0).fit(table, y)
        assert_array_equal(model.predict(batch), model.pool_[0].predict(batch))


@pytest.mark.parametrize("copies", [1, 3])
def test_a_foreign_pool_is_not_judged_on_rows_that_it_memorized(copies):
    rows = np.tile(np.arange(600), copies)
    model = lpdcs.FireDESClassifier(
        [DecisionTreeClassifier()], dsel_filter=None, k=None, random_state=0
    )
    judged = model.set_params(region="knn").fit(X[rows], y[rows]).explain(X[:1])[0].neighbors
    unseen = np.setdiff1d(np.arange(600), rows[judged])
    assert (len(judged), len(unseen)) == (300 * copies, 300)
    assert model.pool_[0].score(X[unseen], y[unseen]) == 1


@pytest.mark.parametrize(
    "pool", [forest(30), [KNeighborsClassifier(1), GaussianNB()]], ids=["forest", "list"]
)
def test_a_fitted_pool_that_memorized_the_rows_is_pointed_out(pool):
    fitted = (
        [clone(m).fit(*DSEL) for m in pool] if isinstance(pool, list) else clone(pool).fit(*DSEL)
    )
    with pytest.warns(UserWarning, match="memorized"):
        lpdcs.KNORAU(fitted).fit(*DSEL)
    with warnings.catch_warnings(action="error"):
        lpdcs.KNORAU(fitted).fit(*POOL_ROWS)


def test_a_pool_that_is_perfect_by_right_is_not():
    tree = DecisionTreeClassifier().fit(X[:200], X[:200, 0] > 0)
    with warnings.catch_warnings(action="error"):
        assert lpdcs.KNORAU([tree]).fit(X[:200], X[:200, 0] > 0).score(Q, Q[:, 0] > 0) > 0.97


@pytest.mark.parametrize("last", [Normalizer(), FunctionTransformer(np.tanh)])
def test_a_pipeline_whose_last_step_learns_nothing_is_trained(last):
    space = make_pipeline(PCA(2), last)
    assert_array_equal(
        lpdcs.KNORAE(space=space, random_state=0).fit(X, y).predict(Q),
        lpdcs.KNORAE(space=clone(space).fit(X), random_state=0).fit(X, y).predict(Q),
    )


class OnlyCodes(GaussianNB):
    def fit(self, X, y):
        if set(y) != {0, 1}:
            raise ValueError("the labels must be 0 and 1")
        return super().fit(X, y)


def test_a_member_that_takes_only_codes_learns_any_labels():
    names = np.array(["no", "yes"])
    model = lpdcs.KNORAU([OnlyCodes()], dsel_size=None).fit(X, names[y])
    assert_array_equal(model.predict(Q), names[GaussianNB().fit(X, y).predict(Q)])
    assert_array_equal(model.pool_[0].predict(Q), model.predict(Q))


@pytest.mark.parametrize(
    "member", [RidgeClassifier(), OneVsRestClassifier(LogisticRegression())], ids=repr
)
def test_a_multilabel_member_is_refused(member):
    with pytest.raises(ValueError, match="several outputs"):
        lpdcs.KNORAU([member.fit(X, np.c_[y, 1 - y])]).fit(X, y)


@pytest.mark.filterwarnings("ignore:Only one class")
@pytest.mark.parametrize("scoring", ["neg_log_loss", "roc_auc", "neg_brier_score"])
def test_scoring_a_cluster_of_one_class(scoring):
    apart = X + 50 * y[:, None]
    pool = [LogisticRegression().fit(apart, 1 - y), LogisticRegression().fit(apart, y)]
    model = lpdcs.DESClustering(pool, n_clusters=2, scoring=scoring, random_state=0)
    assert model.fit(apart, y).score(apart, y) == 1
