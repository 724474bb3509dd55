"""The space in which distances are measured, when X itself will not do."""

from typing import Any

import numpy as np

from .._input import Array, Rows, as_rows
from .._pools.training import is_fitted, seeded

_MAX_CATEGORIES = 100


def _is_numeric(frame: Any, at: int) -> bool:
    column = frame.iloc[:, at] if hasattr(frame, "iloc") else frame[:, at]
    values = column.dropna() if hasattr(column, "dropna") else column.drop_nulls()
    try:
        np.asarray(values.to_numpy(), np.float64)
    except (TypeError, ValueError):
        return False
    return True


def has_text(frame: Any) -> bool:
    return not all(_is_numeric(frame, at) for at in range(frame.shape[1]))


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

        self.numeric = [name for at, name in enumerate(frame.columns) if _is_numeric(frame, at)]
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
    if is_fitted(space, X):
        return space
    fresh = seeded(space, seed)
    fresh.fit(X, y)
    return fresh


def map_to_space(space: Any, X: Any) -> Rows:
    mapped = space.transform(X) if hasattr(space, "transform") else space(X)
    return as_rows(mapped.toarray() if hasattr(mapped, "toarray") else mapped)
