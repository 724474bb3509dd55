"""The caller's X, as the engine reads it. The engine decides what its values mean."""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import narwhals as nw
import numpy as np
from sklearn.utils import check_array

from . import _core
from ._cells import lists_text, put_column
from ._types import Array, Rows

Values: TypeAlias = Rows | _core.Cells

_FLOATS = (np.dtype(np.float64), np.dtype(np.float32))
_CATEGORICAL = (nw.Categorical, nw.Enum)
# Up to this many rows, Narwhals's look at each column costs more than making objects of its cells.
_SMALL_FRAME = 2000
_SMALL_FRAME_WITH_TIMES = 200
_FEW_CATEGORIES = 10_000


class Table(NamedTuple):
    """X's values, with what a frame says of its columns."""

    values: Values
    names: list[Any] | None = None
    categorical: Sequence[int] = ()

    def take(self, rows: Array) -> "Table":
        """Some rows, ascending."""
        is_all = len(rows) == self.values.shape[0]
        return self if is_all else self._replace(values=self.values[rows])

    def quantities(self) -> Rows:
        """The values, with NaN for all that are not numbers or times."""
        return self.values if isinstance(self.values, np.ndarray) else self.values.quantities()


def is_frame(X: Any) -> bool:
    return hasattr(type(X), "columns")


def as_numpy(X: Any, table: Table) -> Array:
    """Rows that were read as `table`, in an array of numbers if they are all numbers."""
    return table.values if isinstance(table.values, np.ndarray) else np.array(X, object)


def column_names(X: Any) -> list[Any] | None:
    return list(nw.from_native(X, eager_only=True).columns) if is_frame(X) else None


def read_table(X: Any) -> Table:
    if isinstance(X, Table):
        return X
    if not is_frame(X):
        return Table(_read_array(X))
    return (
        _read_whole(X) if _has_plain_dtypes(X) else _read_frame(nw.from_native(X, eager_only=True))
    )


def read_queries(X: Any, has_text: bool = False) -> Table:
    """As `read_table`, for a model that knows the kinds of its columns already."""
    # A frame with a schema would fold its dates and text into the type of its other columns.
    has_plain_cells = is_frame(X) and hasattr(X, "to_numpy") and not hasattr(type(X), "schema")
    if has_plain_cells and _is_small(X, has_text):
        table = _read_whole(X)
        if not has_text or isinstance(table.values, _core.Cells):  # Floats round a long code.
            return table
    return read_table(X)


def read_row(values: list[Any], names: list[Any] | None) -> Values:
    return _read_array(np.fromiter(values, object, len(values))[None], names)


def as_rows(X: Any) -> Rows:
    """For what takes only numbers. A gap is NaN."""
    table = read_queries(X)
    return table.values if isinstance(table.values, np.ndarray) else _core.read_numbers(table)


def row_count(X: Any) -> int:
    X = X.values if isinstance(X, Table) else X
    return int(X.shape[0]) if hasattr(X, "shape") else len(X)


def take_rows(X: Any, rows: slice | Array) -> Any:
    """Some rows, ascending, in X's own kind of container."""
    if not isinstance(rows, slice) and len(rows) == row_count(X):
        return X
    if isinstance(X, np.ndarray):
        return X[rows]
    if isinstance(X, Table):
        return X.take(np.arange(*rows.indices(row_count(X))) if isinstance(rows, slice) else rows)
    if isinstance(X, Sequence):
        return X[rows] if isinstance(rows, slice) else [X[row] for row in rows]
    if hasattr(X, "tocsr"):
        return X.tocsr()[rows]
    return nw.to_native(
        nw.from_native(X, pass_through=True, allow_series=True)[rows], pass_through=True
    )


def _is_small(frame: Any, has_text: bool) -> bool:
    rows = len(frame)
    if rows > _SMALL_FRAME or (has_text and any(map(_has_many_categories, frame.dtypes))):
        return False
    return rows <= _SMALL_FRAME_WITH_TIMES or all(
        getattr(dtype, "kind", "M") not in "mM" for dtype in frame.dtypes
    )


def _has_many_categories(dtype: Any) -> bool:
    """And that are not Python objects yet. pandas would convert them all, for however few rows."""
    categories: Any = getattr(dtype, "categories", ())
    return len(categories) > _FEW_CATEGORIES and categories.dtype != object


def _has_plain_dtypes(frame: Any) -> bool:
    """Whether it is all integers and floats. Asking Narwhals would take longer than many a fit."""
    return hasattr(frame, "to_numpy") and all(
        dtype.kind in "fiu"
        if isinstance(dtype, np.dtype)
        else hasattr(dtype, "is_float") and (dtype.is_float() or dtype.is_integer())
        for dtype in {type(dtype): dtype for dtype in frame.dtypes}.values()
    )


def _read_whole(frame: Any) -> Table:
    names = frame.columns
    names = names if isinstance(names, list) else names.tolist()
    return Table(_read_array(frame.to_numpy(), names), names)


def _is_plain(X: Any) -> bool:
    """Whether the engine can read X in place."""
    return (
        type(X) is np.ndarray
        and X.ndim == 2
        and X.dtype in _FLOATS
        and X.size > 0
        and X.flags.aligned
    )


def _read_array(X: Any, names: list[Any] | None = None) -> Values:
    if _is_plain(X):
        rows: Rows = X
        return rows
    if isinstance(X, np.ma.MaskedArray):
        gap: Any = np.nan if X.dtype.kind in "fiub" else None
        X = np.where(np.ma.getmaskarray(X), gap, X.data)
    values = np.array(X, object) if lists_text(X) else X
    if type(values) is not np.ndarray or values.ndim != 2 or values.size == 0:
        values = check_array(values, dtype=None, ensure_all_finite=False, input_name="X")
        if values.dtype.kind not in "fiub" and not hasattr(X, "dtype"):
            values = np.array(X, object)  # NumPy has turned the numbers among text into text.
    if values.dtype.kind in "fiub":
        return values if _is_plain(values) else np.array(values, np.float64)
    cells = _core.Cells(*values.shape)
    for place, column in enumerate(values.T):
        put_column(cells, place, place if names is None else names[place], column)
    return cells


def _read_frame(frame: nw.DataFrame[Any]) -> Table:
    if 0 in frame.shape:
        _read_array(np.empty(frame.shape))  # For scikit-learn's error.
    schema = frame.schema
    names, dtypes = list(schema), list(schema.values())
    wide = [name for name in names if schema[name] in (nw.Int128, nw.UInt128)]
    if wide:  # NumPy has no such type.
        frame = frame.with_columns(nw.col(wide).cast(nw.Float64))
    if all(dtype.is_integer() or dtype.is_float() for dtype in dtypes):
        return Table(_read_array(frame.to_numpy(), names), names)
    cells = _core.Cells(*frame.shape)
    for place, (column, dtype) in enumerate(zip(frame.iter_columns(), dtypes, strict=True)):
        if dtype not in (nw.String, *_CATEGORICAL) or not _put_arrow_text(cells, place, column):
            _put_series(cells, place, column, dtype)
    return Table(cells, names, [at for at, dtype in enumerate(dtypes) if dtype in _CATEGORICAL])


def _put_arrow_text(cells: _core.Cells, place: int, column: nw.Series[Any]) -> bool:
    """Read text where it lies, which is several times faster than making Python strings of it."""
    if isinstance(getattr(column.to_native(), "dtype", None), np.dtype):
        return False  # They are Python strings already.
    try:
        stream = column.__arrow_c_stream__()
    except (ImportError, ValueError, TypeError, NotImplementedError):
        return False  # The frame needs pyarrow for it, or its categories are of mixed types.
    return cells.put_arrow_text(place, stream)


def _put_series(cells: _core.Cells, place: int, column: nw.Series[Any], dtype: Any) -> None:
    has_zone = getattr(dtype, "time_zone", None) is not None
    if dtype not in _CATEGORICAL or not 0 < column.null_count() < len(column):
        put_column(cells, place, column.name, column.to_numpy(), has_zone)
        if dtype in _CATEGORICAL:
            cells.clear(place, column.is_null().to_numpy())
        return
    # Converting the gaps too would round large codes, or lose the gaps.
    is_gap, present = column.is_null().to_numpy(), column.drop_nulls().to_numpy()
    put_column(cells, place, column.name, present[np.cumsum(~is_gap) - 1])
    cells.clear(place, is_gap)
