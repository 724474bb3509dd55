from typing import Any, Self

import numpy as np
from sklearn.preprocessing import scale
from sklearn.utils import check_consistent_length

from .._editing import kdn
from .._labels import as_labels
from .._tables import as_rows
from .._types import Array, Floats
from ._canvas import LITERAL, MARKERS, Plane, add_legend, axes_or_new, pyplot


class HardnessDisplay:
    """A map of the rows, shaped by class and colored by hardness.

    Data with more than two features is projected on its first two principal axes.

    Attributes
    ----------
    ax_, figure_ : matplotlib Axes and Figure
        Where `plot` drew.
    """

    def __init__(
        self, points: Floats, y: Array, hardness: Floats, axis_names: tuple[str, str] = ("", "")
    ) -> None:
        check_consistent_length(points, y, hardness)
        self.points, self.y, self.hardness, self.axis_names = points, y, hardness, axis_names

    @classmethod
    def from_data(cls, X: Any, y: Any, *, k: int = 7, ax: Any = None) -> Self:
        """Plot the kDN of each row, measured on standardized columns."""
        return cls._from_hardness(X, y, kdn(scale(as_rows(X)), y, k), ax)

    @classmethod
    def from_estimator(cls, estimator: Any, X: Any, y: Any, *, ax: Any = None) -> Self:
        """Plot the `hardness_` of a `LocalPoolClassifier` that was fitted to X and y."""
        if not hasattr(estimator, "hardness_"):
            raise TypeError("this needs a fitted LocalPoolClassifier; otherwise use from_data")
        return cls._from_hardness(X, y, estimator.hardness_, ax)

    @classmethod
    def _from_hardness(cls, X: Any, y: Any, hardness: Floats, ax: Any) -> Self:
        plane = Plane.through(X)
        return cls(plane.project(X), as_labels(y), hardness, plane.names).plot(ax)

    def plot(self, ax: Any = None) -> Self:
        """Draw on `ax`, or on a new figure."""
        ax = axes_or_new(ax)
        classes, handles = np.unique(self.y), []
        for at, label in enumerate(classes):
            rows = np.flatnonzero(self.y == label)
            rows = rows[np.argsort(self.hardness[rows])]
            marker, hardness = MARKERS[at % len(MARKERS)], self.hardness[rows]
            dots = ax.scatter(
                *self.points[rows].T,
                c=hardness,
                s=14 + 40 * hardness,
                marker=marker,
                cmap="YlOrRd",
                vmin=0,
                vmax=1,
                edgecolors="0.45",
                linewidths=0.4,
            )
            handles.append(pyplot().Line2D([], [], marker=marker, color="0.45", linestyle=""))
        ax.figure.colorbar(dots, ax=ax, label="hardness (kDN)")
        add_legend(
            ax,
            handles,
            list(classes),
            loc="lower center",
            bbox_to_anchor=(0.5, 1),
            ncols=5,
            frameon=False,
        )
        ax.set_xlabel(self.axis_names[0], **LITERAL)
        ax.set_ylabel(self.axis_names[1], **LITERAL)
        self.ax_, self.figure_ = ax, ax.figure
        return self


class HardnessAccuracyDisplay:
    """Accuracy at each level of kDN, as in Figure 6 of Souza et al. (2019).

    Attributes
    ----------
    hardness, accuracy, counts : ndarray
        The levels that occur, the accuracy at each, and its number of rows.
    ax_, figure_ : matplotlib Axes and Figure
        Where `plot` drew. Pass `ax_` to another display to compare classifiers.
    """

    def __init__(self, hardness: Floats, accuracy: Floats, counts: Array, name: str = "") -> None:
        self.hardness, self.accuracy, self.counts, self.name = hardness, accuracy, counts, name

    @classmethod
    def from_estimator(
        cls, estimator: Any, X: Any, y: Any, *, k: int = 7, name: str | None = None, ax: Any = None
    ) -> Self:
        """Plot any fitted classifier on test rows, whose kDN is measured among themselves."""
        hardness = kdn(scale(as_rows(X)), y, k)
        name = type(estimator).__name__ if name is None else name
        return cls.from_predictions(y, estimator.predict(X), hardness, name=name, ax=ax)

    @classmethod
    def from_predictions(
        cls, y_true: Any, y_pred: Any, hardness: Any, *, name: str = "classifier", ax: Any = None
    ) -> Self:
        """Plot predictions against a hardness that you measured."""
        check_consistent_length(y_true, y_pred, hardness)
        levels, level_of, counts = np.unique(hardness, return_inverse=True, return_counts=True)
        hits = np.bincount(level_of, as_labels(y_true) == as_labels(y_pred))
        return cls(levels, hits / counts, counts, name).plot(ax)

    def plot(self, ax: Any = None) -> Self:
        """Draw on `ax`, or on a new figure."""
        ax = axes_or_new(ax)
        (self.line_,) = ax.plot(self.hardness, self.accuracy, marker="o", label=self.name)
        ax.set(xlabel="hardness (kDN)", ylabel="accuracy", xlim=(-0.03, 1.03), ylim=(-0.03, 1.03))
        ax.grid(alpha=0.3)
        add_legend(ax, list(ax.lines), [line.get_label() for line in ax.lines])
        self.ax_, self.figure_ = ax, ax.figure
        return self
