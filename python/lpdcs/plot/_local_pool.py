from typing import Any, Self

import numpy as np

from .._explanation import Explanation
from .._labels import as_labels
from .._local_pool import LocalPoolClassifier
from .._tables import row_count
from .._types import Array, Floats
from ._canvas import LITERAL, QUERY, Plane, add_legend, class_style, pyplot
from ._inputs import OTHER_DATA, Features, last_step, one_row_like

_COLUMNS = 4
_MOST_PANELS = 16


class LocalPoolDisplay:
    """One query's neighborhoods and local pool, as in Figure 11 of Souza et al. (2019).

    Each panel shows a neighborhood and its hyperplanes. The selected one is bold, in the color of
    its vote, and the last panel has the selected ones together. With more than two features, rows
    are projected on a plane through the query, and each line is where a hyperplane cuts that plane.

    Attributes
    ----------
    explanation : Explanation
        What is drawn.
    axes_, figure_ : list of matplotlib Axes, and Figure
        Where `plot` drew.
    """

    def __init__(self, explanation: Explanation, X: Any, y: Any, query: Floats) -> None:
        self.explanation, self.y = explanation, as_labels(y)
        self._focus = np.unique(np.concatenate([explanation.neighbors, *explanation.neighborhoods]))
        features = X if isinstance(X, Features) else Features.of_numbers(X)
        self._plane = Plane.through(features, self._focus, query)
        self.points, self.query = self._plane.project(features.rows), self._plane.project(query)

    @classmethod
    def from_estimator(cls, estimator: Any, X: Any, y: Any, query: Any) -> Self:
        """Plot one query row for a `LocalPoolClassifier` or Pipeline that was fitted to X and y."""
        model, X, query = last_step(estimator, X, one_row_like(X, query))
        if not isinstance(model, LocalPoolClassifier):
            raise TypeError(f"this needs a LocalPoolClassifier, not {type(model).__name__}")
        explanation = model.explain(query)[0]
        if not row_count(X) == len(y) == len(model.hardness_):
            raise ValueError(OTHER_DATA)
        return cls(explanation, Features.encoded_by(model, X), y, model.encode(query)[0]).plot()

    def plot(self) -> Self:
        """Draw on a new figure. A pool of more than 15 shows its first 15 neighborhoods."""
        plt, why = pyplot(), self.explanation
        shown = why.neighborhoods[: _MOST_PANELS - 1]
        columns = min(len(shown) + 1, _COLUMNS)
        rows = -(-(len(shown) + 1) // columns)
        size = (max(2.7 * columns, 4.5), 2.5 * rows + 1.2)
        self.figure_ = plt.figure(figsize=size, layout="constrained")
        grid = self.figure_.subplots(rows, columns, sharex=True, sharey=True, squeeze=False).ravel()
        self.axes_ = list(grid[: len(shown) + 1])
        for unused in grid[len(shown) + 1 :]:
            unused.remove()

        built_on = np.array([plane.neighborhood for plane in why.hyperplanes], int)
        for at, neighborhood in enumerate(shown):
            vote = why.votes[why.selected[at]]
            title = f"{len(neighborhood)} rows: votes {vote}"
            self._panel(self.axes_[at], title, neighborhood, np.flatnonzero(built_on == at))
        who = "The local pool" if shown else "Easy region, k-NN"
        title = f"{who}: {why.label} ({why.probabilities.max():.0%})"
        self._panel(self.axes_[-1], title, self._focus, why.selected)

        handles = [plt.Line2D([], [], linestyle="", **self._style(label)) for label in why.classes]
        handles.append(plt.Line2D([], [], linestyle="", marker="*", color="black", markersize=11))
        labels = [*why.classes, "query"]
        add_legend(
            self.figure_, handles, labels, loc="outside upper center", ncols=6, frameon=False
        )
        self.figure_.supxlabel(self._plane.names[0], fontsize="medium", **LITERAL)
        self.figure_.supylabel(self._plane.names[1], fontsize="medium", **LITERAL)
        return self

    def _style(self, label: Any) -> dict[str, Any]:
        return class_style(self.explanation.classes, label)

    def _panel(self, ax: Any, title: str, rows: Array, members: Array) -> None:
        why = self.explanation
        spread = np.vstack([self.points[self._focus], self.query])
        margin = np.where(np.ptp(spread, axis=0) > 0, 0.1 * np.ptp(spread, axis=0), 1)
        low, high = spread.min(axis=0) - margin, spread.max(axis=0) + margin
        in_view = np.flatnonzero(((self.points > low) & (self.points < high)).all(axis=1))
        for label in np.unique(self.y[in_view]):
            for some, size, alpha in ((np.setdiff1d(in_view, rows), 10, 0.2), (rows, 26, 1)):
                points = self.points[some[self.y[some] == label]]
                ax.scatter(*points.T, s=size, alpha=alpha, linewidths=0, **self._style(label))

        corners = np.stack(np.meshgrid(*zip(low, high, strict=True)), axis=-1)
        for member in members:
            weights, bias = self._plane.trace(*why.hyperplanes[member][:2])
            side = corners @ weights + bias
            if side.min() < 0 < side.max():
                chosen = member in why.selected
                ax.contour(
                    *corners.T.swapaxes(1, 2),
                    side,
                    levels=[0],
                    colors=self._style(why.votes[member])["color"] if chosen else "0.6",
                    linewidths=2 if chosen else 0.8,
                    linestyles="solid" if chosen else "dashed",
                )
        ax.scatter(*self.query, **QUERY)
        ax.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]))
        ax.set_title(title, fontsize="medium", **LITERAL)
