"""Data, estimators and members that several test files use."""

import subprocess
import sys
import textwrap
from functools import partial

import lpdcs
import numpy as np
import pandas as pd
import polars as pl
from reference import model_file
from sklearn.ensemble import BaggingClassifier
from sklearn.linear_model import LogisticRegression


def overlapping(rows=200, features=4, classes=2, seed=0, queries=60):
    """Untied, overlapping classes: (X, y, queries)."""
    rng = np.random.default_rng(seed)
    y = np.arange(rows + queries) % classes
    X = rng.normal(size=(classes, features))[y] * 0.8 + rng.normal(size=(len(y), features))
    return X[:rows], y[:rows], X[rows:]


def steps_and_curves(rows, classes=2, queries=1000, seed=0):
    """Sharp steps suit trees, and a wavy slant suits neighbors. With no classes, y is a number."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows + queries, 5))
    signal = np.sin(2 * (X[:, 0] + X[:, 1])) + 2 * (X[:, 2] > 0.5) * (X[:, 3] > -0.5)
    y = signal + rng.normal(size=len(X)) / 5
    y = np.digitize(y, [0.3, 1.6][: classes - 1]) if classes else y
    return X[:rows], y[:rows], X[rows:], y[rows:]


def saved_state(model, folder):
    model.save(folder / "model")
    return model_file.read((folder / "model").read_bytes())


def customers(rows=600, seed=0):
    """A pandas table with every kind of column, each with gaps, and labels from four of them."""
    rng = np.random.default_rng(seed)
    days = pd.Series(pd.to_timedelta(rng.integers(0, 1000, rows), "D")).dt.as_unit("us")
    table = pd.DataFrame(
        {
            "age": rng.normal(40, 12, rows),
            "plan": rng.choice(["basic", "pro", "a plan with a very long name"], rows),
            "zip": [f"{code:05}" for code in rng.integers(0, 20, rows)],
            "shop": pd.Categorical(rng.integers(1, 5, rows)),
            "visits": pd.array(rng.integers(0, 30, rows), "Int64"),
            "is_new": pd.array(rng.random(rows) < 0.3, "boolean"),
            "born": pd.Timestamp("1969-01-01").as_unit("us") + days,
            "seen": pd.Timestamp("2020-01-01", tz="Asia/Tokyo").as_unit("us")
            + rng.random(rows) * days,
            "waited": (rng.random(rows) * days).dt.round("ms").dt.as_unit("us"),
        }
    )
    table["seen"] = table["seen"].dt.round("ms").dt.as_unit("us")
    risk = (
        (table["plan"] == "basic")
        + table["zip"].astype(int) % 2
        + days.dt.days / 500
        + table["age"] / 30
    )
    return table.mask(rng.random(table.shape) < 0.04), np.where(risk > 3.1, "leaves", "stays")


def in_form(form, X):
    """Three columns of numbers, as one of the tables that the released pickles were fitted to."""
    if form == "array":
        return X
    columns = dict(zip("abc", X.T.copy(), strict=True))
    if form != "numbers":
        columns["b"][::5] = np.nan
    if form in ("mixed", "polars"):
        columns["town"] = [None if c > 1.5 else "Oslo" if c > 0 else "Rome" for c in X[:, 2]]
        columns["zip"] = [str(int(a)) for a in X[:, 0]]
        columns["day"] = np.datetime64("2020-01-01", "us") + (9 * X[:, 1]).astype("m8[D]")
    if form == "mixed":
        columns["town"] = pd.Categorical(columns["town"], ["Oslo", "Rome"])
    return (pl if form == "polars" else pd).DataFrame(columns)


def diverse_pool(X, y, members=15):
    bagging = BaggingClassifier(
        LogisticRegression(), members, max_samples=40, max_features=0.6, random_state=0
    )
    return bagging.fit(X, y)


def accuracy_rule(regions):
    return regions.hits.mean(axis=1)


def _factory(cls):
    options = {"random_state": 0} if "random_state" in cls().get_params() else {}
    if "dsel_size" in cls().get_params():
        options["pool"] = lpdcs.PerceptronPool(12)
    if cls is lpdcs.CustomSelection:
        options["competence"] = accuracy_rule
    return partial(cls, **options)


CLASSIFIERS = {
    name: _factory(cls)
    for name in lpdcs.__all__
    if isinstance(cls := getattr(lpdcs, name), type)
    and issubclass(cls, lpdcs.Classifier)
    and cls is not lpdcs.Classifier
}
SELECTORS = {name: make for name, make in CLASSIFIERS.items() if "pool" in make.keywords}


class Scripted:
    """A member that answers by the first column, which holds a row number, and counts its rows."""

    def __init__(self, answers):
        self.answers, self.rows_seen = np.array(answers), 0

    def predict(self, X):
        self.rows_seen += len(X)
        return self.answers[
            np.clip(np.asarray(X)[:, 0].round().astype(int), 0, len(self.answers) - 1)
        ]


class ScriptedShares(Scripted):
    """The same, given the probability of class 1 on each row."""

    classes_ = np.array([0, 1])

    def predict(self, X):
        return self.predict_proba(X).argmax(axis=1)

    def predict_proba(self, X):
        positive = super().predict(X)
        return np.c_[1 - positive, positive]


def line(rows):
    return np.arange(rows, dtype=float)[:, None]


def run_python(source, timeout=120):
    """Run code in a process of its own and return what it printed."""
    command = [sys.executable, "-c", textwrap.dedent(source)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=timeout, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


class Arrivals:
    """Carries a model, and counts how often this process has unpickled one."""

    count = 0

    def __init__(self, model):
        self.model = model

    def __setstate__(self, state):
        Arrivals.count += 1
        self.model = state["model"]

    @staticmethod
    def so_far():
        return Arrivals.count
