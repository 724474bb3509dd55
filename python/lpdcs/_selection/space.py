"""The space in which distances are measured, when X itself will not do."""

from typing import Any

import numpy as np

from .._input import Array, Floats, Rows, as_rows, row_count
from .._pools.training import is_fitted, seeded

_MAX_CATEGORIES = 100


def _cells(column: Any) -> tuple[Array, Array]:
    """Where a pandas or Polars column has values, and those values."""
    present = ~np.asarray(column.isna() if hasattr(column, "isna") else column.is_null(), bool)
    return present, np.asarray(column.to_numpy())[present]


def _numbers(column: Any) -> Floats:
    present, values = _cells(column)
    if values.dtype.kind in "mM":
        values = values.astype(f"{values.dtype.kind}8[ms]")
    numbers = np.full(len(present), np.nan)
    numbers[present] = values.astype(np.float64)
    return numbers


def _words(column: Any) -> Array:
    present, values = _cells(column)
    words = np.full(len(present), None, object)
    words[present] = values.astype(str)
    return words


def _is_numeric(column: Any) -> bool:
    values = _cells(column)[1]
    try:
        if values.dtype.kind in "OSU":
            values.astype(np.float64)
    except (TypeError, ValueError):
        return False
    return True


def needs_space(frame: Any, gaps_count: bool) -> bool:
    """Whether a frame has text or dates, or gaps if those count."""
    columns = [frame[name] for name in frame.columns]
    if any(not _is_numeric(column) or column.to_numpy().dtype.kind in "mM" for column in columns):
        return True
    return gaps_count and bool(np.isnan(as_rows(frame)).any())


class FrameLayout:
    """Enough of a pandas or Polars frame to put one row into another like it."""

    def __init__(self, frame: Any) -> None:
        self.library, self.names = type(frame), list(frame.columns)
        dtypes = zip(self.names, frame.dtypes, strict=True)
        self.categories = {name: dtype for name, dtype in dtypes if str(dtype) == "category"}

    def frame(self, values: Any) -> Any:
        frame = self.library({name: [x] for name, x in zip(self.names, values, strict=True)})
        return frame.astype(self.categories) if self.categories else frame


class FrameSpace:
    """Numeric columns with their gaps filled by the median, then the others one-hot encoded."""

    def __init__(self, frame: Any) -> None:
        from sklearn.impute import SimpleImputer
        from sklearn.preprocessing import OneHotEncoder

        self.is_plain = not needs_space(frame, gaps_count=False)
        self.numeric = [name for name in frame.columns if _is_numeric(frame[name])]
        self.text = [name for name in frame.columns if name not in self.numeric]
        if self.numeric:
            imputer = SimpleImputer(strategy="median", keep_empty_features=True)
            self.medians = imputer.fit(self._numbers(frame)).statistics_
        if self.text:
            self.encoder = OneHotEncoder(
                handle_unknown="ignore", sparse_output=False, max_categories=_MAX_CATEGORIES
            ).set_output(transform="default")
            self.encoder.fit(self._words(frame))

    def transform(self, frame: Any) -> Array:
        if not hasattr(frame, "columns"):
            if self.text:
                raise ValueError("X must be a data frame, as it was at fit: it has text columns")
            return as_rows(frame)
        parts = []
        if self.numeric:
            numbers = self._numbers(frame)
            parts.append(np.where(np.isnan(numbers), self.medians, numbers))
        if self.text:
            parts.append(self.encoder.transform(self._words(frame)))
        return np.hstack(parts)

    def _numbers(self, frame: Any) -> Array:
        if self.is_plain:
            return as_rows(frame).astype(np.float64)
        return np.column_stack([_numbers(frame[name]) for name in self.numeric])

    def _words(self, frame: Any) -> Array:
        return np.column_stack([_words(frame[name]) for name in self.text])


def fit_space(space: Any, X: Any, y: Array, seed: int) -> Any:
    if not (hasattr(space, "transform") or callable(space)):
        raise TypeError(f"space must be None, a transformer or a function, got {space!r}")
    if is_fitted(space, X):
        return space
    fresh = seeded(space, seed)
    fresh.fit(X, y)
    return fresh


def map_to_space(space: Any, X: Any) -> Rows:
    mapped = space.transform(X) if hasattr(space, "transform") else space(X)
    points = as_rows(mapped.toarray() if hasattr(mapped, "toarray") else mapped)
    if len(points) != row_count(X):
        raise ValueError(f"space gave {len(points)} rows for the {row_count(X)} of X")
    return points
