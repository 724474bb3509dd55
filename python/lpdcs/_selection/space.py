"""The user's own map from X to where distances are measured."""

from typing import Any

# Pickles of version 0.1 look for these two here.
from .._migration import FrameSpace as FrameSpace
from .._pools.hosting import FrameLayout as FrameLayout
from .._pools.training import is_fitted, own_copy, seeded
from .._tables import Table, read_table, row_count
from .._types import Array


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
