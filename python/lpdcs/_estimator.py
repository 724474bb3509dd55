"""What every estimator shares: its columns, and a fit that changes nothing unless it succeeds."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.validation import validate_data

from ._tables import Table, read_queries, read_table


def check_names(found: list[Any], expected: list[Any], origin: str) -> None:
    """Names are compared as text, since 0 comes back from a file as "0"."""
    if list(map(str, found)) != list(map(str, expected)):
        raise ValueError(
            f"The feature names should match those that {origin}, in the same order: "
            f"expected {expected}, got {found}"
        )


def require_instance(estimator: Any) -> None:
    if isinstance(estimator, type):
        raise TypeError(f"{estimator.__name__} is a class; pass an instance of it")


def _are_text(names: list[Any]) -> bool:
    return all(isinstance(name, str) for name in names)


class Estimator(BaseEstimator):  # type: ignore[misc]
    n_features_in_: int
    # Of any type, where scikit-learn's `feature_names_in_` exists only for text.
    _names: list[Any] | None = None
    _has_text = False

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

    def _pinned(self) -> Self:
        """The estimator as it is now, whatever another thread fits meanwhile."""
        twin = object.__new__(type(self))
        twin.__dict__ = self.__dict__
        return twin

    def _training_table(self, X: Any) -> Table:
        table = read_table(X)
        self._learn_columns(table.names, table.values.shape[1])
        return table

    def _learn_columns(self, names: list[Any] | None, width: int | None) -> None:
        self._names = names
        if width is not None:
            self.n_features_in_ = width
        if names and _are_text(names):
            self.feature_names_in_ = np.array(names, object)

    def _checked_table(self, X: Any) -> Table:
        table = read_queries(X, self._has_text)
        if table.names != self._names or table.values.shape[1] != self.n_features_in_:
            self._check_columns(table.values if table.names is None else X, table.names)
        return table

    def _check_columns(self, X: Any, names: list[Any] | None) -> None:
        """Raise scikit-learn's own errors and warnings where it has them."""
        known = self._names
        if names is None or not _are_text(names):
            X = np.empty((0, X.shape[1])) if len(getattr(X, "shape", ())) == 2 else X
        if names is None or known is None or _are_text(names + known):
            validate_data(self, X, reset=False, skip_check_array=True)
        if names is not None and known is not None:
            check_names(names, known, "were passed during fit")
        elif names is not None and {*names} == {*range(len(names))}:
            check_names(names, sorted(names), "an array's columns have")

    def _ordered_values(self, x: Any) -> list[Any]:
        """One row's values, in the order of the columns."""
        known = self._names
        if isinstance(x, Mapping):
            values = list(x.values())
            if known is not None:
                by_name = {str(name): value for name, value in x.items()}
                missing = [name for name in known if str(name) not in by_name]
                if missing or len(x) != len(known):
                    unknown = [name for name in x if str(name) not in map(str, known)]
                    raise ValueError(
                        "The feature names should match those that were passed during fit: "
                        f"x lacks {missing}, and has the unknown {unknown}. Pass None for a gap"
                    )
                values = [by_name[str(name)] for name in known]
        else:
            if np.ndim(row := x if hasattr(x, "ndim") else np.array(x, object)) != 1:
                raise ValueError(f"x must be one 1-D row, got shape {np.shape(row)}")
            names = list(x.keys()) if hasattr(x, "keys") else None
            if known is not None and names is not None and names != list(range(len(names))):
                check_names(names, known, "were passed during fit")
            values = list(x)
        if len(values) != self.n_features_in_:
            raise ValueError(
                f"x has {len(values)} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input"
            )
        return values
