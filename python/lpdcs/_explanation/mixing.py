"""Contributions for a model whose members or space read X itself, in Python.

The engine mixes row numbers in place of cells, and this turns them into a table like X.
"""

from collections.abc import Callable
from copy import deepcopy
from typing import Any

import narwhals as nw
import numpy as np

from .. import _core
from .._cells import lists_text
from .._runtime import Run
from .._tables import is_frame, row_count, take_rows
from .._types import Array, Floats


class TypicalRows:
    """A copy of a few rows of the training table."""

    def __init__(self, X: Any, rows: Array) -> None:
        ascending, self._places = np.unique(rows, return_inverse=True)
        self._table = deepcopy(take_rows(X, ascending))

    def contributions(
        self, predict: Callable[[Any], Floats], outputs: int, X: Any, run: Run
    ) -> tuple[Floats, Floats]:
        """Each row's base and shares, for a function of tables like X."""
        both = _stack_frames(self._table, X) if is_frame(X) else _stack_arrays(self._table, X)

        def in_every_column(rows: Array) -> Floats:
            return np.broadcast_to(rows[:, None].astype(float), (len(rows), both.shape[1]))

        return _core.contributions(
            lambda sources: predict(_mix(both, sources.astype(np.intp))),
            outputs,
            in_every_column(self._places),
            in_every_column(row_count(self._table) + np.arange(row_count(X))),
            run,
        )


def _as_array(X: Any) -> Array:
    values = np.asarray(X, object if lists_text(X) else None)
    return values if values.dtype.kind in "fiub" or hasattr(X, "dtype") else np.array(X, object)


def _stack_arrays(typical: Any, X: Any) -> Array:
    return np.concatenate([_as_array(typical), _as_array(X)])


def _stack_frames(typical: Any, X: Any) -> nw.DataFrame[Any]:
    lower = nw.from_native(X, eager_only=True)
    if type(typical) is type(X):
        upper = nw.from_native(typical, eager_only=True)
        upper = upper.rename(dict(zip(upper.columns, lower.columns, strict=True)))
    else:
        rows = nw.from_native(typical).rows() if is_frame(typical) else _as_array(typical).tolist()
        columns = zip(lower.columns, map(list, zip(*rows, strict=True)), strict=True)
        upper = nw.from_dict(dict(columns), backend=lower.implementation)
    stack = _stack_pandas if lower.implementation.is_pandas_like() else _stack_strictly_typed
    return stack(upper, lower)


def _stack_pandas(upper: nw.DataFrame[Any], lower: nw.DataFrame[Any]) -> nw.DataFrame[Any]:
    """pandas finds common types itself, but gives up on two lists of categories."""
    both = nw.concat([upper, lower]).to_native().reset_index(drop=True)
    for name, dtype in upper.to_native().dtypes.items():
        if hasattr(dtype, "ordered") and not hasattr(both[name].dtype, "ordered"):
            known = dict.fromkeys([*dtype.categories, *both[name].dropna()])
            both[name] = both[name].astype(type(dtype)(list(known), dtype.ordered))
    stacked: nw.DataFrame[Any] = nw.from_native(both, eager_only=True)
    return stacked


def _stack_strictly_typed(upper: nw.DataFrame[Any], lower: nw.DataFrame[Any]) -> nw.DataFrame[Any]:
    casts = [
        nw.col(name).cast(_common_type(ours, theirs))
        for (name, ours), theirs in zip(upper.schema.items(), lower.schema.values(), strict=True)
        if ours != theirs
    ]
    return nw.concat([frame.with_columns(casts) if casts else frame for frame in (upper, lower)])


def _common_type(ours: Any, theirs: Any) -> Any:
    if ours.is_numeric() and theirs.is_numeric():
        return nw.Float64
    return theirs if ours == nw.Unknown else ours  # A column of nothing but gaps has no type.


def _mix(both: nw.DataFrame[Any] | Array, sources: Array) -> Any:
    """The table in which each cell comes from the row of `both` that `sources` names."""
    if isinstance(both, np.ndarray):
        return np.take_along_axis(both, sources, axis=0)
    columns = (column[rows] for column, rows in zip(both.iter_columns(), sources.T, strict=True))
    mixed = {column.name: nw.maybe_reset_index(column) for column in columns}
    return nw.from_dict(mixed, backend=both.implementation).to_native()
