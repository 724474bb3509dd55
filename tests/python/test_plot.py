import io
import sys
from html import escape

import lpdcs
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from lpdcs.plot import HardnessAccuracyDisplay, HardnessDisplay, LocalPoolDisplay
from numpy.testing import assert_allclose, assert_array_equal
from support import overlapping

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


def test_without_matplotlib(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib.pyplot", None)
    with pytest.raises(ImportError, match="pip install matplotlib"):
        HardnessDisplay.from_data(*overlapping()[:2])
