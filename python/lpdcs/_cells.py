"""Columns of any dtype, as the engine's raw cells."""

from collections.abc import Collection
from decimal import Decimal
from itertools import chain
from numbers import Real
from typing import Any

import numpy as np

from . import _core
from ._types import Array

_TICKS = ("s", "ms", "us", "ns")


def lists_text(values: Any) -> bool:
    """Whether it is a list, or a list of lists, with any text in it.

    NumPy would turn its numbers into text too, and pad every cell to the length of the longest.
    """
    if not isinstance(values, list | tuple):
        return False
    kinds = {*map(type, values)}
    if all(issubclass(kind, list | tuple) for kind in kinds):
        kinds = {*map(type, chain.from_iterable(values))}
    return any(issubclass(kind, str | bytes) for kind in kinds)


def put_column(
    cells: _core.Cells, place: int, name: Any, values: Array, has_zone: bool = False
) -> None:
    """`name` is for errors. With `has_zone`, datetime64 values are in UTC."""
    kind = values.dtype.kind
    if kind == "c":
        raise ValueError(f"Complex data not supported, as in column {name!r}")
    if kind in "mM":
        values = _in_ticks(values)
    elif kind in "fiub":
        is_whole = np.can_cast(values.dtype, np.int64) or (kind == "u" and values.max() < 2**63)
        values = values.astype(np.int64 if is_whole else np.float64, copy=False)
    else:
        # A copy, since the engine borrows the text while other threads run.
        values = values.astype(object)
    try:
        cells.put(place, values, has_zone)
    except TypeError as error:
        raise TypeError(f"column {name!r} {error}") from None


def _in_ticks(times: Array) -> Array:
    unit, count = np.datetime_data(times.dtype)
    if unit in _TICKS and count == 1 and times.dtype.isnative:
        return times
    finer = unit if unit in _TICKS else "ns" if unit in ("ps", "fs", "as") else "s"
    return times.astype(f"{times.dtype.kind}8[{finer}]")


def _simplify(value: Any) -> Any:
    """A value of a type that the bindings do not read, as one that they do."""
    if isinstance(value, np.datetime64 | np.timedelta64):
        return _in_ticks(np.array([value]))
    if isinstance(value, np.integer | np.bool_):
        return int(value)
    if isinstance(value, Real | Decimal):
        return float(value)
    if isinstance(value, str):
        return value.encode(errors="surrogatepass")
    if value is np.ma.masked or type(value).__name__ == "NAType":
        return None
    if hasattr(value, "start_time"):  # A period.
        return value.start_time
    if hasattr(value, "as_py"):  # An Arrow scalar.
        return value.as_py()
    if isinstance(value, Collection | complex):
        raise TypeError(
            f"holds a {type(value).__name__}, but each argument must be a string, a number, a date "
            "or a gap. Split it into such columns, or drop it"
        )
    return str(value)


_core.simplify_objects_with(_simplify)
