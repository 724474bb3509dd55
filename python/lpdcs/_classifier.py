"""The scikit-learn face of a fitted engine model."""

import json
from collections.abc import Callable
from os import PathLike
from typing import Any, Self, TypeVar

import numpy as np
from sklearn.base import ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from . import _core
from ._estimator import Estimator, check_names
from ._explanation import Explanation, Explanations
from ._input import Array, Floats, Rows, Target, as_rows, as_target, encode_text, is_frame
from ._runtime import FEW_ROWS, Host, Run, running

_Result = TypeVar("_Result")


class Classifier(ClassifierMixin, Estimator):  # type: ignore[misc]
    """The methods that every lpdcs classifier has."""

    classes_: Array
    n_jobs: int | None
    verbose: bool

    _model: _core.Model
    # Whether the model is fitted and a query needs nothing from Python.
    _stands_alone = False
    # Whether, besides, an array has no column names to be checked against.
    _reads_arrays = False

    def fit(self, X: Any, y: Any) -> Self:
        """Fit to the rows of X and their labels. If it fails, the estimator stays as it was."""
        with self._refitting() as draft, running(self.n_jobs, self.verbose) as run:
            draft._fit(X, as_target(y), run)
        return self

    def predict(self, X: Any) -> Array:
        """The most probable class of each row. Ties go to the first in `classes_`."""
        if self._reads_arrays and type(X) is np.ndarray:
            few = self._model.predict_few(X)
            if few is not None:
                return self.classes_[few]
        indices = self._call(_core.Model.predict, X)
        return self.classes_[indices]

    def predict_proba(self, X: Any) -> Floats:
        """Each row's class probabilities, in the order of `classes_`."""
        if self._reads_arrays and type(X) is np.ndarray:
            shares = self._model.predict_proba_few(X)
            if shares is not None:
                return shares
        return self._call(_core.Model.predict_proba, X)

    def predict_one(self, x: Any) -> Any:
        """The label of one 1-D row, by the shortest path: a float array is read in place."""
        if self._stands_alone and type(x) is np.ndarray:
            index = self._model.predict_one(x)
            if index >= 0:
                return self.classes_[index]
        return self._predict_other_row(x)

    def explain(self, X: Any) -> Explanations:
        """Why each row gets its label: one `Explanation` per row."""
        records = self._call(_core.Model.explain, X)
        return Explanations(Explanation.from_engine(self.classes_, *record) for record in records)

    def save(self, path: str | PathLike[str]) -> None:
        """Write a model file for `lpdcs.load` or the C++ library, replacing `path` in one step."""
        check_is_fitted(self)
        self._check_saveable()
        ours = next(cls for cls in type(self).__mro__ if cls.__module__.startswith("lpdcs."))
        parameters = {
            name: value.item() if isinstance(value, np.generic) else value
            for name, value in self.get_params(deep=False).items()
            if value is None or isinstance(value, str | int | float | np.generic)
        }
        dtype = self.classes_.dtype
        notes = {
            "estimator": ours.__name__,
            "parameters": parameters,
            "label_dtype": dtype.kind if dtype.kind in "OSU" else dtype.str,
        }
        features = [encode_text(name) for name in getattr(self, "feature_names_in_", [])]
        self._model.save(path, features, json.dumps(notes))

    def _fit(self, X: Any, target: Target, run: Run) -> None:
        raise NotImplementedError

    def _training_rows(self, X: Any) -> Rows:
        rows = as_rows(X)
        self._learn_columns(X if is_frame(X) else rows)
        return rows

    def _adopt(self, model: _core.Model, classes: Array) -> None:
        self._model, self.classes_ = model, classes
        self._stands_alone = not self._needs_python()
        self._reads_arrays = self._stands_alone and not hasattr(self, "feature_names_in_")

    def _needs_python(self) -> bool:
        return False

    def _check_saveable(self) -> None:
        """Raise if part of the model lives in Python."""

    def _queries(self, X: Any) -> tuple[Rows, Host | None]:
        return self._checked_rows(X), None

    def _call(self, method: Callable[[_core.Model, Rows, Run | None], _Result], X: Any) -> _Result:
        if not self._stands_alone:
            check_is_fitted(self)
        rows, host = self._queries(X)
        if len(rows) <= FEW_ROWS:
            return method(self._model, rows, Run(host=host) if host else None)
        with running(self.n_jobs, self.verbose, host) as run:
            return method(self._model, rows, run)

    def _predict_other_row(self, x: Any) -> Any:
        if not self._stands_alone:
            check_is_fitted(self)
        values = list(x.values()) if isinstance(x, dict) else x
        row = np.asanyarray(values)
        if row.ndim != 1:
            raise ValueError(f"predict_one takes one 1-D row, got shape {row.shape}")
        names = list(getattr(self, "feature_names_in_", []))
        check_names(list(x.keys()) if hasattr(x, "keys") else [], names, "were passed during fit")
        if len(row) != self.n_features_in_:
            raise ValueError(
                f"x has {len(row)} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input"
            )
        return self._predict_values(row, values)

    def _predict_values(self, row: Array, values: Any) -> Any:
        """`row` is `values` as an array, which may have lost their types."""
        return self.classes_[self._model.predict(as_rows(row[None]), None)[0]]
