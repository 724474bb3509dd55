"""What every estimator shares: a fit that changes nothing unless it succeeds."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.validation import validate_data

from ._input import Rows, as_rows, is_frame


def check_names(found: list[Any], expected: list[str], origin: str) -> None:
    if expected and found and isinstance(found[0], str) and found != expected:
        raise ValueError(
            f"The feature names should match those that {origin}, in the same order: "
            f"expected {expected}, got {found}"
        )


class Estimator(BaseEstimator):  # type: ignore[misc]
    n_features_in_: int

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags

    @contextmanager
    def _refitting(self) -> Iterator[Self]:
        """Yield a copy to fit, and take over its attributes in one step if that succeeds."""
        draft = object.__new__(type(self))
        # Learned attributes end in an underscore; anything else belongs to the caller.
        draft.__dict__ = {k: v for k, v in vars(self).items() if not k.endswith("_")}
        yield draft
        self.__dict__ = draft.__dict__

    def _learn_columns(self, X: Any) -> None:
        validate_data(self, X, skip_check_array=True)
        # An older scikit-learn overlooks the names of a newer Polars frame.
        if is_frame(X) and all(isinstance(name, str) for name in X.columns):
            self.feature_names_in_ = np.array(list(X.columns), object)

    def _check_columns(self, X: Any, width: int | None = None) -> None:
        """Leave to scikit-learn, which takes far longer, only the cases that it has to report."""
        names = vars(self).get("feature_names_in_")
        found: list[Any] = []
        if is_frame(X):
            columns = X.columns
            found = columns if isinstance(columns, list) else columns.tolist()
            if names is not None and found == names.tolist():
                return
            width = None if any(isinstance(name, str) for name in found) else len(found)
        if names is None and width is not None and width == self.n_features_in_:
            return
        validate_data(self, X, reset=False, skip_check_array=True)
        check_names(found, [] if names is None else names.tolist(), "were passed during fit")

    def _checked_rows(self, X: Any) -> Rows:
        if is_frame(X):
            self._check_columns(X)
            return as_rows(X)
        rows = as_rows(X)
        self._check_columns(rows, rows.shape[1])
        return rows
