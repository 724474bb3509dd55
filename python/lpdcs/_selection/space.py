"""The user's own map from X to where distances are measured, and X as Python members take it."""

from typing import Any

import narwhals as nw

from .._migration import FrameSpace as FrameSpace  # Pickles of version 0.1 look for it here.
from .._pools.training import is_fitted, own_copy, seeded
from .._tables import Table, read_table, row_count
from .._types import Array


class FrameLayout:
    """Enough of a frame to put one row into another like it."""

    def __init__(self, frame: Any) -> None:
        wrapped = nw.from_native(frame, eager_only=True)
        self.library, self.names = wrapped.implementation.value, wrapped.columns
        # A member may read a category by its position in the dtype.
        dtypes = zip(self.names, getattr(frame, "dtypes", self.names), strict=True)
        self.categories = {name: dtype for name, dtype in dtypes if hasattr(dtype, "ordered")}

    def frame(self, values: list[Any], are_numbers: list[bool]) -> Any:
        columns = {
            name: [float("nan") if value is None and is_number else value]
            for name, value, is_number in zip(self.names, values, are_numbers, strict=True)
        }
        frame = nw.from_dict(columns, backend=self.library).to_native()
        return frame.astype(self.categories) if self.categories else frame


def fit_space(space: Any, X: Any, y: Array, seed: int) -> Any:
    if not (hasattr(space, "transform") or callable(space)):
        raise TypeError(f"space must be None, a transformer or a function, got {space!r}")
    if is_fitted(space, X):
        return own_copy(space)
    fresh = seeded(space, seed)
    fresh.fit(X, y)
    return fresh


def map_to_space(space: Any, X: Any) -> Table:
    mapped = space.transform(X) if hasattr(space, "transform") else space(X)
    table = read_table(mapped.toarray() if hasattr(mapped, "toarray") else mapped)
    if (count := table.values.shape[0]) != row_count(X):
        raise ValueError(f"space gave {count} rows for the {row_count(X)} of X")
    return table
