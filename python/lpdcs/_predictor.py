"""The scikit-learn face of a fitted engine model, whatever it predicts."""

import json
from collections.abc import Callable, Iterator
from dataclasses import replace
from os import PathLike
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from . import _core
from ._estimator import Estimator
from ._explanation import Explanation, Explanations
from ._explanation.cells import cells_by_row
from ._explanation.mixing import TypicalRows
from ._explanation.reading import read_records
from ._labels import encode_text
from ._migration import upgrade_pickled
from ._parameters import beyond_the_engine
from ._runtime import FEW_ROWS, Host, Run, running
from ._tables import Values, read_row
from ._types import Array, Floats

_Result = TypeVar("_Result")
_Method = Callable[[_core.Model, Values, Run | None], _Result]


class _ShortCut(NamedTuple):
    """All that a query needs when it needs nothing from Python, to be read in one step."""

    model: _core.Model
    classes: Array
    keys: tuple[Any, ...] | None
    takes_arrays: bool


class Predictor(Estimator):
    """The methods that classifiers and the regressor share."""

    n_jobs: int | None
    verbose: bool

    _model: _core.Model
    _short_cut: _ShortCut | None = None
    _typical: TypicalRows | None = None
    # The parameters, as they were at fit, that the engine's own options do not show.
    _fitted_with: dict[str, Any]

    def explain(self, X: Any, *, contributions: bool = False) -> Explanations:
        """Why each row gets its answer: one `Explanation` per row.

        With `contributions`, each also gives every column its share in the answer. That costs about
        64 predictions for each cell of X.
        """
        fitted = self._fitted()
        records = Explanations()
        for group in fitted._call(_core.Model.explain, *fitted._queries(X)):
            records += read_records(group, fitted._classes)
        return Explanations(fitted._with_contributions(X, records)) if contributions else records

    def encode(self, X: Any) -> Floats:
        """The unscaled numbers that stand for each row in distances and hyperplanes.

        Plain numbers stay as they are. `encoded_columns_` says which column each one comes from.
        """
        fitted = self._fitted()
        return fitted._call(_core.Model.encode, fitted._queries(X)[0], None)

    @property
    def column_kinds_(self) -> list[str]:
        """How each column is read: "number", "code", "text", "time", "instant" or "duration"."""
        return self._fitted()._model.column_kinds()

    @property
    def encoded_columns_(self) -> Array:
        """For each column of what `encode` returns, the position in X of the one it comes from."""
        return np.array(self._fitted()._model.encoded_columns())

    def save(self, path: str | PathLike[str]) -> None:
        """Write a model file for `lpdcs.load` or the C++ library, replacing `path` in one step."""
        fitted = self._fitted()
        fitted._check_saveable()
        ours = next(cls for cls in type(self).__mro__ if cls.__module__.startswith("lpdcs."))
        dtype = fitted._classes.dtype
        notes = {
            # It must come first: `load` knows our notes by it.
            "estimator": ours.__name__,
            "parameters": fitted._fitted_with | {"n_jobs": self.n_jobs, "verbose": self.verbose},
            "label_dtype": dtype.kind if dtype.kind in "OSU" else dtype.str,
            "names_are_text": hasattr(fitted, "feature_names_in_"),
        }
        names = [encode_text(str(name)) for name in fitted._names or []]
        fitted._model.save(path, names, json.dumps(notes, default=np.generic.item))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def __getstate__(self) -> dict[str, Any]:
        return {k: v for k, v in super().__getstate__().items() if k != "_short_cut"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if "_model" not in state:
            return
        if "_fitted_with" not in state:
            upgrade_pickled(self)
        self._make_short_cut()

    @property
    def _classes(self) -> Array:
        """A regressor has none."""
        classes: Array = vars(self).get("classes_", np.empty(0))
        return classes

    def _adopt(self, model: _core.Model, classes: Array) -> None:
        self._model = model
        if len(classes):
            self.classes_ = classes
        self._has_text = "text" in model.column_kinds()
        self._fitted_with = beyond_the_engine(vars(self))
        self._make_short_cut()

    def _make_short_cut(self) -> None:
        keys = None if self._names is None else tuple(self._names)
        cut = _ShortCut(self._model, self._classes, keys, not hasattr(self, "feature_names_in_"))
        self._short_cut = None if self._needs_python() else cut

    def _with_contributions(self, X: Any, records: Explanations) -> Iterator[Explanation]:
        rows = cells_by_row(X)
        with running(self.n_jobs, self.verbose) as run:
            bases, shares = self._contributions(X, run)
        for record, row, base, own in zip(records, rows, bases, shares, strict=True):
            names = self._names or list(row)
            yield replace(
                record,
                cells=dict(zip(names, row.values(), strict=True)),
                contributions=dict(zip(names, own.tolist(), strict=True)),
                base=float(base),
            )

    def _contributions(self, X: Any, run: Run) -> tuple[Floats, Floats]:
        """Each row's base and shares."""
        if not self._reads_x_in_python():
            values, host = self._queries(X)
            return self._model.contributions(values, run.with_host(host))
        if self._typical is None:
            raise ValueError(
                "this model has no typical rows, which contributions need. "
                "Fit it again, to a data frame or a dense 2-D array"
            )

        count = len(self._classes)
        outputs = self._model.predict_proba if count else self._model.predict_values

        def predict(mixed: Any) -> Floats:
            values, host = self._queries(mixed)
            return outputs(values, Run(run.threads).with_host(host))

        return self._typical.contributions(predict, count or 1, X, run._replace(threads=1))

    def _keep_typical_rows(self, X: Any, model: _core.Model) -> None:
        """The engine's own are codes, which the parts in Python cannot read."""
        is_table = hasattr(self, "n_features_in_") and not hasattr(X, "tocsr")
        is_needed = is_table and self._reads_x_in_python()
        self._typical = TypicalRows(X, model.typical_rows()) if is_needed else None

    def _reads_x_in_python(self) -> bool:
        return False

    def _needs_python(self) -> bool:
        return False

    def _check_saveable(self) -> None:
        """Raise if part of the model lives in Python."""

    def _fitted(self) -> Self:
        fitted = self._pinned()
        if "_model" not in vars(fitted):
            check_is_fitted(fitted, "_model")
        return fitted

    def _queries(self, X: Any) -> tuple[Values, Host | None]:
        return self._checked_table(X).values, None

    def _one_query(self, x: Any) -> tuple[Values, Host | None]:
        return read_row(self._ordered_values(x), self._names), None

    def _call(self, method: _Method[_Result], values: Values, host: Host | None) -> _Result:
        if values.shape[0] <= FEW_ROWS:
            return method(self._model, values, Run(host=host) if host else None)
        with running(self.n_jobs, self.verbose) as run:
            return method(self._model, values, run.with_host(host))
