"""Cells of the user's own tables: the query's, and those of its neighbors."""

from typing import TYPE_CHECKING, Any

import narwhals as nw
import numpy as np

from .._tables import is_frame, row_count, take_rows
from .._types import Array

if TYPE_CHECKING:
    from pandas import DataFrame


def cells_by_row(X: Any) -> list[dict[Any, Any]]:
    """Each row's values by column name, or by position if X has no names."""
    if is_frame(X):
        return list(nw.from_native(X, eager_only=True).iter_rows(named=True))
    cells = np.asanyarray(X, object)
    if cells.ndim != 2:
        raise ValueError("X must be a data frame or a dense 2-D array, so that it has columns")
    return [dict(enumerate(row)) for row in cells.tolist()]


def training_cells(X: Any, rows: Array) -> list[dict[Any, Any]]:
    """The same for some rows, in any order, of the table that was passed to `fit`."""
    _check_rows(X, rows)
    ascending, places = np.unique(rows, return_inverse=True)
    cells = cells_by_row(take_rows(X, ascending))
    return [cells[place] for place in places]


def training_frame(X: Any, rows: Array) -> "DataFrame":
    """The same in pandas, with X's index if it has one, and otherwise the row numbers."""
    import pandas as pd

    if not isinstance(X, pd.DataFrame | pd.Series):
        return pd.DataFrame(training_cells(X, rows), index=rows)
    _check_rows(X, rows)
    return pd.DataFrame(X).take(rows)


def _check_rows(X: Any, rows: Array) -> None:
    if rows.max(initial=-1) >= row_count(X):
        raise ValueError(
            f"X must be the table that was passed to fit, but it has {row_count(X)} rows, "
            f"and row {rows.max()} is a neighbor"
        )
