"""What every classifier answers."""

from typing import Any, Self

import numpy as np
from sklearn.base import ClassifierMixin

from . import _core
from ._labels import Target, as_classes
from ._predictor import Predictor
from ._runtime import Run, running
from ._types import Array, Floats


class Classifier(ClassifierMixin, Predictor):  # type: ignore[misc]
    """The methods that every lpdcs classifier has."""

    classes_: Array

    def fit(self, X: Any, y: Any) -> Self:
        """Fit to the rows of X and their labels. If it fails, the estimator stays as it was."""
        with self._refitting() as draft, running(self.n_jobs, self.verbose) as run:
            draft._fit(X, as_classes(y), run)
        return self

    def predict(self, X: Any) -> Array:
        """The most probable class of each row. Ties go to the first in `classes_`."""
        if (cut := self._short_cut) and cut.takes_arrays:
            few = cut.model.predict_few(X) if type(X) is np.ndarray else None
            if few is not None:
                return cut.classes[few]
        fitted = self._fitted()
        return fitted.classes_[fitted._call(_core.Model.predict, *fitted._queries(X))]

    def predict_proba(self, X: Any) -> Floats:
        """Each row's class probabilities, in the order of `classes_`."""
        if (cut := self._short_cut) and cut.takes_arrays:
            shares = cut.model.predict_proba_few(X) if type(X) is np.ndarray else None
            if shares is not None:
                return shares
        fitted = self._fitted()
        return fitted._call(_core.Model.predict_proba, *fitted._queries(X))

    def predict_one(self, x: Any) -> Any:
        """The label of one row, by the shortest path.

        `x` is a dict from column names to raw values, in any order; or a 1-D array, a list or a
        Series, in the order of the columns.
        """
        if cut := self._short_cut:
            model, classes, keys, _ = cut
            index = model.predict_one(x, keys)
            if index >= 0:
                return classes[index]
        fitted = self._fitted()
        return fitted.classes_[fitted._call(_core.Model.predict, *fitted._one_query(x))[0]]

    def predict_proba_one(self, x: Any) -> Floats:
        """The class probabilities of one row, which is as for `predict_one`."""
        if cut := self._short_cut:
            shares = cut.model.predict_proba_one(x, cut.keys)
            if shares is not None:
                return shares
        fitted = self._fitted()
        return np.ravel(fitted._call(_core.Model.predict_proba, *fitted._one_query(x)))

    def _fit(self, X: Any, target: Target, run: Run) -> None:
        raise NotImplementedError
