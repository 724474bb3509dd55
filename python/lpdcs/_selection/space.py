"""The space in which distances are measured, when X itself will not do."""

from typing import Any

import numpy as np

from .._input import Array, Rows, as_rows
from .._pools.training import is_fitted, seeded

_MAX_CATEGORIES = 100


def _is_numeric(column: Any) -> bool:
    dtype = column.dtype
    if hasattr(dtype, "is_numeric"):
        return bool(dtype.is_numeric()) or str(dtype) == "Boolean"
    return dtype.kind in "fiub" or (
        dtype == np.dtype(object) and column.infer_objects().dtype.kind in "fiub"
    )


def has_text(frame: Any) -> bool:
    return not all(_is_numeric(frame[name]) for name in frame.columns)


def has_gaps(frame: Any) -> bool:
    return bool(np.isnan(as_rows(frame)).any())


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

    def _numbers(self, frame: Any) -> Rows:
        return as_rows(frame[self.numeric] if self.text else frame).astype(np.float64)

    def _words(self, frame: Any) -> Array:
        words = np.asarray(frame[self.text].to_numpy(), object).astype(str)
        # None, NaN and pandas's NA are all the same gap.
        return np.where(np.isin(words, ["None", "nan", "<NA>", "NaT"]), "", words)


def fit_space(space: Any, X: Any, y: Array, seed: int) -> Any:
    if not (hasattr(space, "transform") or callable(space)):
        raise TypeError(f"space must be None, a transformer or a function, got {space!r}")
    if is_fitted(space):
        return space
    fresh = seeded(space, seed)
    fresh.fit(X, y)
    return fresh


def map_to_space(space: Any, X: Any) -> Rows:
    mapped = space.transform(X) if hasattr(space, "transform") else space(X)
    return as_rows(mapped.toarray() if hasattr(mapped, "toarray") else mapped)
