"""What the displays share: matplotlib itself, literal text, and the plane they draw on."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.preprocessing import StandardScaler

from .._tables import as_rows, column_names
from .._types import Floats

MARKERS = "os^DvP<X>*"
LITERAL: dict[str, Any] = {"parse_math": False, "usetex": False}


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
    def through(cls, X: Any, focus: Any = slice(None), origin: Floats | None = None) -> Self:
        """The features themselves, or with more than two the principal axes of the `focus` rows."""
        rows = as_rows(X).astype(np.float64)
        width = rows.shape[1]
        if width <= 2:
            names = [*map(str, column_names(X) or [f"x{f}" for f in range(width)])]
            return cls(
                np.zeros(width), np.eye(2, width), np.eye(width, 2), (names[0], [*names, ""][1])
            )
        from sklearn.decomposition import PCA

        scaler = StandardScaler().fit(rows)
        axes = np.eye(2, width)
        if np.ptp(rows[focus], axis=0).any():
            axes = PCA(2, random_state=0).fit(scaler.transform(rows[focus])).components_
        return cls(
            scaler.mean_ if origin is None else origin,
            axes * scaler.scale_,
            (axes / scaler.scale_).T,
            ("first principal axis", "second principal axis"),
        )

    def project(self, rows: Any) -> Floats:
        return np.asarray((as_rows(rows) - self.origin) @ self.projector)

    def trace(self, weights: Floats, bias: float) -> tuple[Floats, float]:
        """Where a hyperplane cuts this plane, as weights and a bias for (u, v)."""
        return self.directions @ weights, float(self.origin @ weights + bias)
