"""What the displays share: matplotlib itself, literal text, and the plane they draw on."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.preprocessing import StandardScaler

from .._types import Array, Floats
from ._inputs import Features

MARKERS = "os^DvP<X>*"
LITERAL: dict[str, Any] = {"parse_math": False, "usetex": False}
QUERY = {"marker": "*", "s": 170, "color": "black", "edgecolors": "white", "zorder": 3}


def pyplot() -> Any:
    try:
        import matplotlib.pyplot as plt
    except ImportError as error:
        raise ImportError(
            "lpdcs.plot needs matplotlib. Install it with: pip install matplotlib"
        ) from error
    return plt


def axes_or_new(ax: Any) -> Any:
    return pyplot().subplots(layout="constrained")[1] if ax is None else ax


def class_style(classes: Array, label: Any) -> dict[str, Any]:
    at = int(np.flatnonzero(classes == label)[0])
    return {"color": f"C{at % 10}", "marker": MARKERS[(at + at // 10) % len(MARKERS)]}


def add_legend(parent: Any, handles: Sequence[Any], labels: Sequence[Any], **options: Any) -> Any:
    # matplotlib drops a label that starts with an underscore, so the text is set afterwards.
    legend = parent.legend(handles, ["label"] * len(handles), **options)
    for text, label in zip(legend.get_texts(), labels, strict=True):
        text.set(text=str(label), **LITERAL)
    return legend


@dataclass(frozen=True)
class Plane:
    """Two axes through feature space: the row at (u, v) is `origin + [u, v] @ directions`."""

    origin: Floats
    directions: Floats
    projector: Floats
    names: tuple[str, str]

    @classmethod
    def through(
        cls, features: Features, focus: Any = slice(None), origin: Floats | None = None
    ) -> Self:
        """The features themselves, or with more than two the principal axes of the `focus` rows."""
        rows, names, kinds = features
        width = rows.shape[1]
        own = [at for at, kind in enumerate(kinds) if kind != "gap"]
        if len(own) <= 2:
            axes = np.zeros((2, width))
            axes[range(len(own)), own] = 1
            titles = [names[at] + ("" if kinds[at] == "number" else " (encoded)") for at in own]
            start = np.zeros(width) if origin is None else origin * ~axes.any(axis=0)
            return cls(start, axes, axes.T, (titles[0], [*titles, ""][1]))
        from sklearn.decomposition import PCA

        # As in a model's space, categories and gap marks are not standardized.
        scaler = StandardScaler().fit(rows)
        scales = np.where(np.isin(kinds, ("text", "code", "gap")), 1, scaler.scale_)
        axes = np.eye(2, width)
        if np.ptp(rows[focus], axis=0).any():
            axes = PCA(2, random_state=0).fit((rows[focus] - scaler.mean_) / scales).components_
        return cls(
            scaler.mean_ if origin is None else origin,
            axes * scales,
            (axes / scales).T,
            ("first principal axis", "second principal axis"),
        )

    def project(self, rows: Floats) -> Floats:
        return (rows - self.origin) @ self.projector

    def trace(self, weights: Floats, bias: float) -> tuple[Floats, float]:
        """Where a hyperplane cuts this plane, as weights and a bias for (u, v)."""
        return self.directions @ weights, float(self.origin @ weights + bias)
