from dataclasses import replace
from datetime import date
from decimal import Decimal
from numbers import Real
from typing import Any, Self

import numpy as np

from .._explanation import Explanation
from .._explanation.card import LOWERS, RAISES
from .._explanation.cells import cells_by_row, training_cells
from .._explanation.mixing import TypicalRows
from .._explanation.wording import Effect, Outline, cell_text, column_text
from .._labels import as_labels, as_quantities
from .._predictor import Predictor
from .._runtime import Run
from .._tables import row_count
from .._types import Floats, is_gap
from ._canvas import LITERAL, QUERY, add_legend, class_style, pyplot
from ._inputs import OTHER_DATA, last_step, one_row_like

_MOST_BARS = 6
_MOST_DOTS = 1500
_MOST_TICKS = 12
_OTHER_ROWS = {"s": 14, "alpha": 0.3, "linewidths": 0}
_SIMILAR_ROWS = {"s": 60, "edgecolors": "black", "zorder": 2}

# Each entry's handle and label.
_Legend = list[tuple[Any, Any]]


class DecisionDisplay:
    """One answer of any lpdcs classifier, or of the regressor, in three panels.

    They show the query and its neighbors on the two columns that mattered most, the way from a
    typical row to the answer by columns, and the way from the prior by experts.

    Attributes
    ----------
    explanation : Explanation
        What is drawn. For a Pipeline too, its contributions are by the columns of X.
    axes_, figure_ : list of matplotlib Axes, and Figure
        Where `plot` drew.
    """

    def __init__(self, explanation: Explanation, X: Any, y: Any) -> None:
        if explanation.base is None:
            raise ValueError("this needs a record from explain(X, contributions=True)")
        self._has_classes = len(explanation.classes) > 0
        y, near = as_labels(y) if self._has_classes else as_quantities(y), explanation.neighbors
        if not row_count(X) == len(y) > near.max() or any(y[near] != explanation.neighbor_labels):
            raise ValueError(OTHER_DATA)
        self.explanation, self._outline = explanation, Outline(explanation)
        others = np.random.default_rng(0).permutation(len(y))[:_MOST_DOTS]
        rows = np.concatenate(
            [self._outline.neighbors, np.setdiff1d(others, self._outline.neighbors)]
        )
        self._labels = y[rows]
        self._cells = [list(row.values()) for row in [*training_cells(X, rows), explanation.cells]]

    @classmethod
    def from_estimator(cls, estimator: Any, X: Any, y: Any, query: Any) -> Self:
        """Plot one query row for a model or Pipeline that was fitted to X and y."""
        query = one_row_like(X, query)
        model, seen = last_step(estimator, query)
        if not isinstance(model, Predictor):
            raise TypeError(
                f"this needs an lpdcs classifier or regressor, not {type(model).__name__}"
            )
        why = model.explain(seen, contributions=seen is query)[0]
        if seen is not query:
            rows = model._model.typical_rows()
            if rows.max() >= row_count(X):
                raise ValueError(OTHER_DATA)
            predict = estimator.predict_proba if len(why.classes) else estimator.predict
            (base,), (shares,) = TypicalRows(X, rows).contributions(
                predict, len(why.probabilities), query, Run()
            )
            (cells,) = cells_by_row(query)
            shares = dict(zip(cells, shares.tolist(), strict=True))
            why = replace(why, contributions=shares, base=float(base), cells=cells)
        return cls(why, X, y).plot()

    def plot(self) -> Self:
        """Draw on a new figure."""
        why, outline, words = self.explanation, self._outline, self._outline.words
        self.figure_ = pyplot().figure(figsize=(11, 5.2), layout="constrained")
        left, right = self.figure_.subfigures(1, 2, width_ratios=(1, 1.15))
        self.axes_ = [left.subplots(), *right.subplots(2, sharex=True)]
        self.figure_.suptitle(f"{words.answer}: {words.confidence()}", **LITERAL)
        self._draw_rows(self.axes_[0])

        by_columns, by_parts = self.axes_[1:]
        prior = float(why.prior[words.output])
        self._draw_waterfall(
            by_columns, Effect("a typical row", why.base or 0), outline.columns(_MOST_BARS)
        )
        self._draw_waterfall(by_parts, Effect("the prior", prior), outline.parts(_MOST_BARS))
        by_columns.set_title("By columns", fontsize="medium")
        by_parts.set_title(
            f"By {'experts' if why.route == 'experts' else 'votes'}", fontsize="medium"
        )
        by_parts.set_xlabel(words.quantity, **LITERAL)
        return self

    def _draw_rows(self, ax: Any) -> None:
        why = self.explanation
        names, sizes = list(why.contributions), np.abs([*why.contributions.values()])
        # A gap has no place on an axis of numbers.
        ranked = sorted(range(len(names)), key=lambda at: (is_gap(self._cells[-1][at]), -sizes[at]))
        points = np.random.default_rng(0).uniform(-0.25, 0.25, (len(self._cells), 2))
        for side, (axis, at) in enumerate(zip((ax.xaxis, ax.yaxis), ranked, strict=False)):
            points[:, side] = _place(axis, [row[at] for row in self._cells], points[:, side])
            axis.set_label_text(column_text(names[at]), **LITERAL)
        if len(names) == 1:
            ax.set_yticks([])

        draw = self._draw_classes if self._has_classes else self._draw_numbers
        legend = [*draw(ax, points[:-1]), (ax.scatter(*points[-1], **QUERY), "query")]
        handles, labels = zip(*legend, strict=True)
        add_legend(ax.figure, handles, labels, loc="outside lower center", ncols=4, frameon=False)
        ax.set_title("Training rows, with the most similar outlined", fontsize="medium")

    def _draw_classes(self, ax: Any, points: Floats) -> _Legend:
        near, legend = len(self._outline.neighbors), []
        for label in np.unique(self._labels):
            style = class_style(self.explanation.classes, label)
            rows = np.flatnonzero(self._labels == label)
            ax.scatter(*points[rows[rows >= near]].T, **_OTHER_ROWS, **style)
            ax.scatter(*points[rows[rows < near]].T, **_SIMILAR_ROWS, **style)
            legend.append((pyplot().Line2D([], [], linestyle="", **style), label))
        return legend

    def _draw_numbers(self, ax: Any, points: Floats) -> _Legend:
        near, targets = len(self._outline.neighbors), self._labels
        scale = pyplot().Normalize(targets.min(), targets.max())
        ax.scatter(*points[near:].T, c=targets[near:], norm=scale, **_OTHER_ROWS)
        dots = ax.scatter(*points[:near].T, c=targets[:near], norm=scale, **_SIMILAR_ROWS)
        ax.figure.colorbar(dots, ax=ax, label="target")
        return []

    def _draw_waterfall(self, ax: Any, start: Effect, effects: list[Effect]) -> None:
        words, value = self._outline.words, self._outline.value
        texts, shares = zip(start, *effects, Effect("the answer", value), strict=True)
        lefts = [*np.cumsum([0, *shares[:-2]]), 0]
        colors = ["0.7", *(RAISES if effect.share > 0 else LOWERS for effect in effects), "0.4"]
        notes = [words.amount(start.share), *map(words.change, shares[1:-1]), words.amount(value)]
        if self._has_classes:
            ax.xaxis.set_major_formatter("{x:.0%}")
        else:
            # Zero may be far from all targets, so both ends are marks and the axis leaves it out.
            lefts[0], lefts[-1], shares = start.share, value, (0, *shares[1:-1], 0)
            ax.plot([start.share, value], [0, len(shares) - 1], "|", color="0.4", ms=14, mew=3)
            ax.use_sticky_edges = False
        ax.barh(range(len(shares)), shares, left=lefts, color=colors, height=0.7)
        for at, (left, share, note) in enumerate(zip(lefts, shares, notes, strict=True)):
            place = {"xytext": (3, 0), "textcoords": "offset points", "va": "center"}
            ax.annotate(note, (max(left, left + share), at), fontsize="small", **place)
        ax.set_yticks(range(len(texts)), texts, **LITERAL)
        ax.invert_yaxis()
        ax.spines[["top", "right"]].set_visible(False)


def _place(axis: Any, cells: list[Any], jitter: Floats) -> Floats:
    """Numbers and dates stand where they are. Anything else is a category, spread by `jitter`."""
    dates = pyplot().matplotlib.dates
    present = [cell for cell in cells if not is_gap(cell)]
    if not is_gap(cells[-1]):
        if all(isinstance(cell, date) for cell in present):
            axis.set_major_locator(locator := dates.AutoDateLocator())
            axis.set_major_formatter(dates.ConciseDateFormatter(locator))
            return np.array([np.nan if is_gap(cell) else dates.date2num(cell) for cell in cells])
        if all(isinstance(cell, Real | Decimal) for cell in present) and len({*present}) > 2:
            return np.array([np.nan if is_gap(cell) else float(cell) for cell in cells])
    names, places = np.unique([*map(cell_text, cells)], return_inverse=True)
    ticks = range(len(names)) if len(names) <= _MOST_TICKS else [places[-1]]
    axis.set_ticks(ticks, names[ticks], **LITERAL)
    return np.asarray(places + jitter)
