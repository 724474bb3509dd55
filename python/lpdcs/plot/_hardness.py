from typing import Any, Self

import numpy as np
from sklearn.utils import check_consistent_length

from .._labels import as_labels
from .._local_pool import LocalPoolClassifier
from .._types import Array, Floats
from ._canvas import LITERAL, MARKERS, Plane, add_legend, axes_or_new, pyplot
from ._inputs import Features, last_step


class HardnessDisplay:
    """A map of the rows, shaped by class and colored by hardness.

    The harder a row, the higher it lies in the pile, whatever its class. Data with more than two
    features is projected on its first two principal axes.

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
        """Plot the kDN of each row, measured on columns that are encoded and standardized."""
        return cls.from_estimator(LocalPoolClassifier(k=k).fit(X, y), X, y, ax=ax)

    @classmethod
    def from_estimator(cls, estimator: Any, X: Any, y: Any, *, ax: Any = None) -> Self:
        """Plot the `hardness_` of a `LocalPoolClassifier` or Pipeline, fitted to X and y."""
        model, X = last_step(estimator, X)
        if not hasattr(model, "hardness_"):
            raise TypeError("this needs a fitted LocalPoolClassifier; otherwise use from_data")
        features = Features.encoded_by(model, X)
        plane = Plane.through(features)
        points = plane.project(features.rows)
        return cls(points, as_labels(y), model.hardness_, plane.names).plot(ax)

    def plot(self, ax: Any = None) -> Self:
        """Draw on `ax`, or on a new figure."""
        ax, plt = axes_or_new(ax), pyplot()
        classes, class_of, sizes = np.unique(self.y, return_inverse=True, return_counts=True)
        markers = [MARKERS[at % len(MARKERS)] for at in range(len(classes))]
        # One collection, since each is drawn whole. Of equally hard rows, the rarer go on top.
        rows = np.lexsort([-sizes[class_of], self.hardness])
        dots = ax.scatter(
            *self.points[rows].T,
            c=self.hardness[rows],
            s=14 + 40 * self.hardness[rows],
            cmap="YlOrRd",
            vmin=0,
            vmax=1,
            edgecolors="0.45",
            linewidths=0.4,
        )
        styles = map(plt.matplotlib.markers.MarkerStyle, markers)
        shapes = [style.get_path().transformed(style.get_transform()) for style in styles]
        dots.set_paths([shapes[at] for at in class_of[rows]])
        handles = [plt.Line2D([], [], marker=m, color="0.45", linestyle="") for m in markers]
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
        hardness = LocalPoolClassifier(k=k).fit(X, y).hardness_
        name = type(last_step(estimator)[0]).__name__ if name is None else name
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
