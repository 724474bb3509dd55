import pickle
import sys
from functools import partial
from itertools import permutations
from pathlib import Path

import lpdcs
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from reference import model_file
from scipy import sparse
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler, OneHotEncoder, StandardScaler
from support import customers, overlapping, run_python

FIXTURES = Path(__file__).parents[1] / "fixtures"
MAIN = [
    lpdcs.AdaptiveLocalPoolClassifier,
    lpdcs.LocalPoolClassifier,
    partial(lpdcs.KNORAU, random_state=0),
]


class InPython:
    """Hides a fitted model from the engine's readers."""

    def __init__(self, model):
        self.model, self.classes_ = model, model.classes_

    def predict(self, X):
        return self.model.predict(X)

    def predict_proba(self, X):
        return self.model.predict_proba(X)


def shares(model, X):
    """Each row's contributions, which are checked to add up."""
    records = model.explain(X, contributions=True)
    found = np.array([[*why.contributions.values()] for why in records])
    bases = np.array([why.base for why in records])
    assert_allclose(bases + found.sum(axis=1), model.predict_proba(X).max(axis=1), atol=1e-9)
    return found


def two_of_four(rows, seed=0):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(size=(rows, 4)), columns=["noise", "a", "static", "b"])
    return X, X["a"] + X["b"] + 0.3 * rng.normal(size=rows) > 0


def exact_shapley(model, typical, query):
    """By the definition: the mean over all orders."""
    label, found = model.predict_proba([query]).argmax(), np.zeros(len(query))
    orders = list(permutations(range(len(query))))
    for order in orders:
        mixed = typical.copy()
        before = model.predict_proba(mixed)[:, label].mean()
        for column in order:
            mixed[:, column] = query[column]
            after = model.predict_proba(mixed)[:, label].mean()
            found[column], before = found[column] + after - before, after
    return found / len(orders)


def test_they_add_up_and_depend_on_the_row_alone(make_classifier):
    table, y = customers(160)
    model = make_classifier().fit(table[:150], y[:150])
    found = shares(model, table[150:])
    assert list(model.explain(table[:1], contributions=True)[0].contributions) == list(table)
    assert_array_equal(shares(model.set_params(n_jobs=2), table[150:][::-1])[::-1], found)
    assert_array_equal(shares(pickle.loads(pickle.dumps(model)), table[153:154]), found[3:4])


@pytest.mark.parametrize("make", MAIN)
def test_the_order_of_training_rows_and_a_file_change_nothing(make, tmp_path):
    table, y = customers(300)
    make().fit(table[::-1], y[::-1]).save(tmp_path / "model")
    expected = shares(make().fit(table, y), table[:5])
    assert_array_equal(shares(lpdcs.load(tmp_path / "model"), pl.from_pandas(table[:5])), expected)


def test_they_are_empty_unless_asked_for():
    X, y, Q = overlapping()
    model = lpdcs.LocalPoolClassifier().fit(X, y)
    plain, full = model.explain(Q[:1])[0], model.explain(Q[:1], contributions=True)[0]
    assert (plain.contributions, plain.base, plain.cells) == ({}, None, {})
    assert list(full.contributions) == [0, 1, 2, 3]
    assert full.cells == dict(enumerate(Q[0]))


@pytest.mark.parametrize("make", MAIN)
def test_the_columns_that_matter_get_most(make):
    X, y = two_of_four(1100)
    total = np.abs(shares(make().fit(X[:1000], y[:1000]), X[1000:])).sum(axis=0)
    assert total[[1, 3]].sum() / total.sum() >= 0.8


@pytest.mark.parametrize("make", MAIN)
def test_a_column_that_is_not_read_gets_nothing(make):
    X, y = two_of_four(300)
    X["id"], X["constant"] = [f"row {row}" for row in range(300)], 1.0
    assert not shares(make().fit(X, y), X[:9].assign(constant=1.0, id="new"))[:, 4:].any()


@pytest.mark.parametrize("make", MAIN)
@pytest.mark.parametrize("rows", [20, 64])
def test_they_estimate_shapley_values(make, rows):
    """With so few rows, all are typical."""
    X, y, Q = overlapping(rows, 4, 3, queries=12)
    model = make().fit(X, y)
    exact = np.array([exact_shapley(model, X, query) for query in Q])
    assert np.abs(shares(model, Q) - exact).mean() < 0.25 * np.abs(exact).mean()
    for why in model.explain(Q, contributions=True):
        assert why.base == pytest.approx(model.predict_proba(X)[:, why.label].mean())


def test_they_agree_with_shap():
    shap = pytest.importorskip("shap")
    X, y, Q = overlapping(600, 6, 3, queries=40)
    model = lpdcs.AdaptiveLocalPoolClassifier().fit(X, y)
    theirs = shap.KernelExplainer(model.predict_proba, X[:100]).shap_values(Q, silent=True)
    theirs, ours = theirs[np.arange(len(Q)), :, model.predict(Q)], shares(model, Q)
    assert np.corrcoef(ours.ravel(), theirs.ravel())[0, 1] > 0.95
    assert np.abs(ours - theirs).mean() < 0.03


def table_model(names):
    numbers = make_pipeline(SimpleImputer(), StandardScaler())
    words = make_pipeline(OneHotEncoder(handle_unknown="ignore"))
    return make_column_transformer((numbers, names[:2]), (words, names[2:]))


def few_columns(rows):
    table, y = customers(rows)
    table = table[["age", "visits", "plan", "zip"]].astype({"visits": float})
    return table.fillna({"plan": "none", "zip": "none"}).astype({"plan": "category"}), y


@pytest.mark.parametrize("hold", [pd.DataFrame, pl.from_pandas], ids=["pandas", "polars"])
def test_members_in_python_get_the_shares_of_their_copies(hold):
    table, y = few_columns(400)
    members = [
        make_pipeline(table_model(list(table)), last).fit(hold(table[:200]), y[:200])
        for last in (LogisticRegression(), RandomForestClassifier(3, random_state=0))
    ]
    X, Q = hold(table[200:390]), hold(table[390:].assign(zip="new"))
    copied = lpdcs.KNORAU(members, voting="soft").fit(X, y[200:390])
    hosted = lpdcs.KNORAU([*map(InPython, members)], voting="soft", n_jobs=2).fit(X, y[200:390])
    assert (len(copied.python_members_), len(hosted.python_members_)) == (0, 2)
    assert_allclose(shares(hosted, Q), shares(copied, Q), atol=1e-9)


def test_with_a_space_they_are_by_the_columns_of_x():
    table, y = few_columns(300)
    given = table.copy()
    model = lpdcs.KNORAU(space=table_model(list(table)), random_state=0).fit(given, y)
    given["age"] = 0.0
    Q = table[:4].dropna()
    found = shares(model, Q)
    assert list(model.explain(Q, contributions=True)[0].contributions) == list(table)
    assert found.all()
    other_types = Q.astype({"visits": int, "plan": str})
    for same in (other_types, pl.from_pandas(Q), other_types.astype({"plan": "category"})):
        assert_allclose(shares(model, same), found)
    shares(model, Q.assign(plan="unheard of"))


@pytest.mark.filterwarnings("ignore:X (has|does not have valid) feature names")
@pytest.mark.parametrize("fitted_to", [pd.DataFrame, pl.from_pandas, pa.table, np.asarray])
def test_a_space_takes_queries_in_any_container(fitted_to):
    X, y = two_of_four(200)
    Q = X[:3].round().astype({"a": int})
    fit = lpdcs.KNORAU(space=lambda X: np.asarray(X)[:, 1::2], random_state=0).fit
    expected = shares(fit(X.to_numpy(), y), Q.to_numpy())
    assert expected[:, 1::2].all()
    assert not expected[:, ::2].any()
    model = fit(fitted_to(X), y)
    for same in (Q, pl.from_pandas(Q), pa.table(Q), Q.to_numpy(), Q.to_numpy().tolist()):
        assert_array_equal(shares(model, same), expected)


@pytest.mark.skipif(sys.platform == "win32", reason="needs a timer signal")
@pytest.mark.parametrize("options", ["", "n_jobs=2", "space=np.negative"])
def test_ctrl_c_stops_them_inside_one_row(options):
    # One such row would outlast the subprocess's time limit.
    source = f"""
        import signal, numpy as np, lpdcs
        X = np.random.default_rng(0).random((200, 30_000))
        model = lpdcs.KNORAU(lpdcs.PerceptronPool(2), {options}).fit(X, np.arange(200) % 2)
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        signal.setitimer(signal.ITIMER_REAL, 0.5)
        try:
            model.explain(X[:2], contributions=True)
        except KeyboardInterrupt:
            print("stopped")
    """
    assert run_python(source) == "stopped"


def test_what_has_no_columns_is_refused():
    X, y, Q = overlapping()
    model = lpdcs.KNORAU(space=MaxAbsScaler()).fit(sparse.csr_matrix(X), y)
    with pytest.raises(ValueError, match="dense 2-D array"):
        model.explain(sparse.csr_matrix(Q), contributions=True)
    with pytest.raises(ValueError, match="Fit it again, to a data frame"):
        model.explain(Q, contributions=True)


@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
def test_a_file_of_version_1_says_to_fit_again():
    model = lpdcs.load(FIXTURES / "version-1" / "local-pool.lpdcs")
    with pytest.raises(ValueError, match="Fit it again"):
        model.explain(np.zeros((1, model.n_features_in_)), contributions=True)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda codes: codes[:, 1:],
        lambda codes: np.tile(codes, (2, 1)),
        lambda codes: np.where(np.arange(9) == 0, np.inf, codes),
        *(partial(np.add, (np.arange(9) == 1) * shift) for shift in (-2, 0.5, 3)),
    ],
)
def test_a_file_with_impossible_typical_rows_is_refused(spoil, tmp_path):
    path = tmp_path / "model"
    lpdcs.LocalPoolClassifier().fit(*customers(100)).save(path)
    record = model_file.read(path.read_bytes())
    path.write_bytes(model_file.write(record | {"background": spoil(record["background"])}))
    with pytest.raises(ValueError, match="background does not fit"):
        lpdcs.load(path)
