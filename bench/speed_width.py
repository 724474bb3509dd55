"""Every call on raw tables and copied members, at a usual size and with ten times of one thing."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import lpdcs
import narwhals as nw
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
from harness import Table, figure, seconds, seconds_per_row
from lightgbm import LGBMClassifier
from sklearn.base import is_regressor
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC
from xgboost import XGBClassifier

QUERIES = 2000
BUDGET = 0.3
CALLS = ["Fit, ms", "Batch, µs a row", "One row, µs", "`explain`, µs a row"]
CALLS += ["Contributions and card, ms", "Save and load, ms"]


def orders(rows=10_000, numbers=9, levels=150, text=12, classes=2):
    """Skewed numbers with gaps, two categories and a date. With no classes, y is a number."""
    rng, count = np.random.default_rng(5), rows + QUERIES
    values = rng.normal(size=(count, numbers))
    shop, day = rng.integers(levels, size=count), rng.integers(700, size=count)
    channel = rng.choice(["web", "phone", "counter"], count)
    score = np.sin(2 * values[:, 0]) + values[:, 1] * values[:, 2] + (channel == "web")
    score += rng.normal(size=levels)[shop] + day / 700 + rng.normal(size=count) / 2
    values[rng.random(count) < 0.05, 3] = np.nan
    X = pd.DataFrame(np.exp(values), columns=[f"x{at}" for at in range(numbers)]).assign(
        shop=pd.Categorical.from_codes(shop, [f"s{at}".ljust(text, ".") for at in range(levels)]),
        channel=pd.Categorical(channel),
        day=pd.Timestamp("2024-01-01") + pd.to_timedelta(day, "D"),
    )
    return X, score.argsort().argsort() * classes // count if classes else score


def adaptive(convert=None, pool="auto", **shape):
    X, y = orders(**shape)
    kind = lpdcs.AdaptiveLocalPoolClassifier
    kind = lpdcs.AdaptiveLocalPoolRegressor if shape.get("classes") == 0 else kind
    X = X if pool == "auto" else X.drop(columns="day")
    parts = X[QUERIES:], X[:QUERIES]
    return kind(pool=pool, random_state=0), *map(convert or pd.DataFrame, parts), y[QUERIES:]


def copied(member, **shape):
    """The member is trained beforehand, on other rows, so the fit is the copy and its check."""
    X, y = orders(**shape)
    X, held = X.drop(columns="day"), 2 * QUERIES
    pool = [member.fit(X[held:], y[held:])]
    return lpdcs.StaticSelection(pool), X[QUERIES:held], X[:QUERIES], y[QUERIES:held]


def encoded(model, sparse=True):
    numbers = make_pipeline(SimpleImputer(), StandardScaler())
    categories = OneHotEncoder(handle_unknown="ignore", sparse_output=sparse)
    columns = make_column_transformer(
        (numbers, make_column_selector(dtype_include="number")), (categories, ["shop", "channel"])
    )
    return make_pipeline(columns, model)


def lightgbm(rounds=100):
    return LGBMClassifier(n_estimators=rounds, n_jobs=1, verbose=-1)


def xgboost(rounds=100):
    return XGBClassifier(n_estimators=rounds, enable_categorical=True, n_jobs=1)


def cases():
    """Each model's name, what grows, its usual number, and the set-up for a number."""
    yield "Adaptive, pandas", "rows", 10_000, lambda n: adaptive(rows=n)
    yield "Adaptive, pandas", "columns", 9, lambda n: adaptive(numbers=n)
    yield "Adaptive, pandas", "classes", 3, lambda n: adaptive(classes=n)
    yield "Adaptive, Polars", "levels", 400, lambda n: adaptive(pl.from_pandas, levels=n)
    yield "Adaptive, Arrow", "bytes a level", 300, lambda n: adaptive(pa.table, text=n)
    yield "Regressor, intervals", "rows", 10_000, lambda n: adaptive(rows=n, classes=0)
    pool = [lightgbm(), encoded(LogisticRegression())]
    yield "Adaptive, `pool=[...]`", "rows", 5000, lambda n: adaptive(pool=pool, rows=n)
    yield "Copied LightGBM", "trees", 100, lambda n: copied(lightgbm(n))
    yield "Copied LightGBM", "levels", 150, lambda n: copied(lightgbm(), rows=60_000, levels=n)
    yield "Copied XGBoost", "classes", 3, lambda n: copied(xgboost(), classes=n)
    yield "Copied SVM", "classes", 4, lambda n: copied(encoded(SVC(), False), rows=5000, classes=n)
    mlp = partial(MLPClassifier, max_iter=5, random_state=0)
    yield "Copied MLP", "units", 64, lambda n: copied(encoded(mlp([n])))
    linear = encoded(LogisticRegression())
    yield "Copied one-hot, linear", "levels", 1500, lambda n: copied(linear, rows=60_000, levels=n)


def costs(model, X, Q, y, path):
    """In the order and the units of `CALLS`."""
    yield 1e3 * seconds(partial(model.fit, X, y), BUDGET)
    assert not model.python_members_, model.python_members_
    batch = model.predict_interval if is_regressor(model) else model.predict
    yield 1e6 * seconds(partial(batch, Q), BUDGET) / len(Q)
    wrapped = nw.from_native(Q)
    yield 1e6 * seconds_per_row(model.predict_one, wrapped.rows(named=True), BUDGET)
    yield 1e6 * seconds(partial(model.explain, Q), BUDGET) / len(Q)
    first = wrapped[:1].to_native()
    yield 1e3 * seconds(lambda: model.explain(first, contributions=True)[0].to_html(X), BUDGET)
    yield 1e3 * seconds(lambda: (model.save(path), lpdcs.load(path)), BUDGET)


def width(_):
    table = Table(
        "Times at a usual size, and in parentheses their growth with ten times as many",
        *("Model", "Usual size", *CALLS),
    )
    with TemporaryDirectory() as folder:
        for name, what, usual, set_up in cases():
            small, large = (
                list(costs(*set_up(size), Path(folder, "model"))) for size in (usual, 10 * usual)
            )
            cells = (f"{figure(a)} ({b / a:.1f}x)" for a, b in zip(small, large, strict=True))
            table.row(name, f"{usual:,} {what}", *cells)
