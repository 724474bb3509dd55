import io
import sys
from html import escape

import lpdcs
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import polars as pl
import pytest
from lpdcs.plot import DecisionDisplay, HardnessAccuracyDisplay, HardnessDisplay, LocalPoolDisplay
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from support import customers, overlapping

LABELS = np.array(["$5 to $10", "_<b>$\\oops$"])
COLUMNS = ["cost $a_b$", "_x < $1 or $2"]


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    plt.close("all")


def drawn_text(display):
    page = io.StringIO()
    with plt.rc_context({"svg.fonttype": "none"}):
        display.figure_.savefig(page, format="svg")
    return page.getvalue()


def test_text_appears_as_typed():
    X, y, Q = overlapping(features=2)
    frame, labels = pd.DataFrame(X, columns=COLUMNS), LABELS[y]
    model = lpdcs.LocalPoolClassifier().fit(frame, labels)
    for display in (
        HardnessDisplay.from_estimator(model, frame, labels),
        LocalPoolDisplay.from_estimator(model, frame, labels, Q[0]),
        DecisionDisplay.from_estimator(model, frame, labels, Q[0]),
    ):
        page = drawn_text(display)
        assert all(f">{escape(text)}<" in page for text in [*LABELS, *COLUMNS])
    first = HardnessAccuracyDisplay.from_estimator(model, frame, labels, name=LABELS[1])
    second = HardnessAccuracyDisplay.from_estimator(
        model, frame, labels, name=LABELS[0], ax=first.ax_
    )
    assert all(f">{escape(text)}<" in drawn_text(second) for text in LABELS)


@pytest.mark.parametrize("features", [1, 2, 6])
def test_any_width_is_drawn_on_a_plane(features):
    X, y, Q = overlapping(features=features, classes=3)
    model = lpdcs.LocalPoolClassifier().fit(X, y)
    hardness = HardnessDisplay.from_data(X, y)
    assert sum(len(dots.get_offsets()) for dots in hardness.ax_.collections) == len(X)
    assert_array_equal(hardness.hardness, model.hardness_)
    display = LocalPoolDisplay.from_estimator(model, X, y, Q[0])
    assert len(display.axes_) == 8
    for plane in display.explanation.hyperplanes:
        weights, bias = display._plane.trace(plane.weights, plane.bias)
        assert_allclose(weights @ display.query + bias, plane.weights @ Q[0] + plane.bias)


def test_an_easy_query_has_one_panel():
    X, y, _ = overlapping()
    X += 50 * y[:, None]
    model = lpdcs.LocalPoolClassifier().fit(X, y)
    (panel,) = LocalPoolDisplay.from_estimator(model, X, y, X[1]).axes_
    assert panel.get_title() == "Easy region, k-NN: 1 (100%)"


def test_accuracy_by_hardness():
    display = HardnessAccuracyDisplay.from_predictions([0, 0, 1, 1], [0, 1, 1, 0], [0, 0.5, 0.5, 1])
    assert display.line_.get_xydata().tolist() == [[0, 1], [0.5, 0.5], [1, 0]]


def test_hard_rows_lie_on_top_whatever_their_class():
    X, y = np.random.default_rng(0).normal(size=(400, 2)), np.arange(400) >= 12
    display = HardnessDisplay.from_data(X, y)
    (dots,) = display.ax_.collections
    assert (np.diff(dots.get_array()) >= 0).all()
    rows = [np.flatnonzero((point == X).all(axis=1))[0] for point in dots.get_offsets()]
    assert not y[rows[-5:]].any()
    is_square = [len(path.vertices) == 5 for path in dots.get_paths()]
    assert_array_equal(is_square, y[rows])


def prepared(model):
    steps = (SimpleImputer(), ["age"]), (OneHotEncoder(sparse_output=False), ["plan"])
    return make_pipeline(make_column_transformer(*steps), "passthrough", make_pipeline(model))


@pytest.mark.parametrize("hold", [pd.DataFrame, pl.from_pandas], ids=["pandas", "polars"])
@pytest.mark.parametrize("wrap", [lambda model: model, make_pipeline, prepared])
def test_every_display_takes_raw_tables_and_pipelines(hold, wrap):
    table, y = customers(150)
    table["plan"] = table["plan"].fillna("basic")
    X = hold(table)
    model = wrap(lpdcs.LocalPoolClassifier(hardness_threshold=-1)).fit(X, y)
    for display in (HardnessDisplay.from_data(X, y), HardnessDisplay.from_estimator(model, X, y)):
        assert np.isfinite(display.points).sum() == 2 * len(y)
    accuracy = HardnessAccuracyDisplay.from_estimator(model, X, y)
    assert np.average(accuracy.accuracy, weights=accuracy.counts) == pytest.approx(
        model.score(X, y)
    )
    assert accuracy.name == "LocalPoolClassifier"

    local = LocalPoolDisplay.from_estimator(model, X, y, X[7:8])
    assert_allclose(local.query, local.points[7], atol=1e-6)
    why = DecisionDisplay.from_estimator(model, X, y, X[7:8]).explanation
    assert list(why.contributions) == list(table)
    assert why.base + sum(why.contributions.values()) == pytest.approx(
        model.predict_proba(X[7:8]).max()
    )
    assert (why.contributions["born"] == 0) == (wrap is prepared)


def test_a_query_comes_in_any_form():
    table, y = customers(150)
    X = table[["age", "plan", "born"]].fillna({"plan": "basic"})
    model, row = prepared(lpdcs.LocalPoolClassifier()).fit(X, y), X.dropna().iloc[3]
    for query in (row, dict(row[::-1]), row.tolist(), [row.tolist()], X.loc[[row.name]]):
        assert (
            LocalPoolDisplay.from_estimator(model, X, y, query).explanation.neighbors[0] == row.name
        )
    with pytest.raises(ValueError, match="one row, got 2"):
        DecisionDisplay.from_estimator(model, X, y, X[:2])


def test_two_columns_with_gaps_keep_their_axes():
    table, y = customers(300)
    display = HardnessDisplay.from_data(table[["age", "visits"]], y)
    assert display.axis_names == ("age", "visits")
    assert_allclose(display.points[table["age"].notna(), 0], table["age"].dropna())


def test_a_decisions_bars_lead_to_the_answer(make_classifier):
    X, y, Q = overlapping(features=9, classes=3)
    model = make_classifier().fit(X, y)
    for ax in DecisionDisplay.from_estimator(model, X, y, Q[0]).axes_[1:]:
        *way, answer = ax.patches
        assert answer.get_width() == model.predict_proba_one(Q[0]).max()
        assert_allclose(
            [bar.get_x() for bar in way[1:]], np.cumsum([bar.get_width() for bar in way[:-1]])
        )
        assert sum(bar.get_width() for bar in way) == pytest.approx(answer.get_width(), abs=1e-3)


@pytest.mark.parametrize("wrap", [lambda model: model, prepared], ids=["alone", "in a pipeline"])
def test_a_regressors_bars_lead_to_its_number(wrap):
    table, labels = customers(200)
    X, y = table[["age", "plan", "born"]].fillna({"plan": "basic"}), 2000 + (labels == "stays")
    model = wrap(lpdcs.AdaptiveLocalPoolRegressor()).fit(X, y)
    display = DecisionDisplay.from_estimator(model, X, y, X[7:8])
    assert list(display.explanation.contributions) == list(X)
    assert "%<" not in drawn_text(display)
    for ax in display.axes_[1:]:
        start, *steps, answer = ax.patches
        assert answer.get_x() == model.predict(X[7:8])[0]
        moved = sum(bar.get_width() for bar in steps)
        assert start.get_x() + moved == pytest.approx(answer.get_x(), abs=0.01)
        assert min(ax.get_xlim()) > 1990
    with pytest.raises(ValueError, match="fitted to"):
        DecisionDisplay.from_estimator(model, X, y + 0.5, X[7:8])


@pytest.mark.parametrize("column", customers(9)[0].columns)
def test_a_decision_is_drawn_on_any_kind_of_column(column):
    table, y = customers(150)
    X = table[[column]]
    model = lpdcs.LocalPoolClassifier().fit(X, y)
    for query in (X.dropna()[:1], X[X[column].isna()][:1]):
        display = DecisionDisplay.from_estimator(model, X, y, query)
        assert f">{column}<" in drawn_text(display)
        assert np.isfinite(display.axes_[0].collections[-1].get_offsets().tolist()).all()


def test_a_decision_keeps_cells_as_text_and_checks_its_data():
    y = np.arange(40) % 2
    X = pd.DataFrame({"price": LABELS[y]})
    model = lpdcs.LocalPoolClassifier().fit(X, y)
    page = drawn_text(DecisionDisplay.from_estimator(model, X, y, X[1:2]))
    assert all(f">{escape(text)}<" in page for text in [*LABELS, f"price = {LABELS[1]}"])
    with pytest.raises(ValueError, match="fitted to"):
        DecisionDisplay.from_estimator(model, X, 1 - y, X[:1])
    with pytest.raises(ValueError, match="contributions=True"):
        DecisionDisplay(model.explain(X)[0], X, y)
    with pytest.raises(TypeError, match="not LogisticRegression"):
        DecisionDisplay.from_estimator(LogisticRegression(), X, y, X[:1])


def test_without_matplotlib(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib.pyplot", None)
    with pytest.raises(ImportError, match="pip install matplotlib"):
        HardnessDisplay.from_data(*overlapping()[:2])
