"""The user's own models, as experts of an adaptive pool."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.frozen import FrozenEstimator
from sklearn.utils.validation import has_fit_parameter

from .._estimator import require_instance
from .._labels import Target
from .._pools.training import Quantified, class_name, predicts_numbers, train_member
from .._tables import row_count, take_rows
from .._types import Array, Floats

_MOST_MEMBERS = 50
# `Folds::kUnused` in `lpdcs/host.hpp`: no model learns from such a row.
_UNUSED = -2


class Members:
    """Trains clones of some models: once on all rows to serve, and on each fold to be judged."""

    def __init__(
        self, models: Sequence[Any], X: Any, y: Target | Floats, weights: Floats | None, seed: int
    ) -> None:
        self._has_classes = isinstance(y, Target)
        if isinstance(y, Target):
            self.target, self._y = y, y.classes[y.indices]
        else:  # To the engine, a regressor has one class.
            self.target, self._y = Target(np.zeros(1, int), np.zeros(len(y), int)), y
        self.X, self._weights, self._seed = X, weights, seed
        if (count := row_count(X)) != len(self._y):
            raise ValueError(f"X has {count} rows, but y has {len(self._y)}")
        if len(models) > _MOST_MEMBERS:
            raise ValueError(f"pool has {len(models)} models; the limit is {_MOST_MEMBERS}")
        self._models = [self._checked(at, model) for at, model in enumerate(models)]

    def trained(self, rows: Array | None = None) -> list[Any]:
        weights = self._weights
        if rows is None:
            rows = np.arange(len(self._y)) if weights is None else np.flatnonzero(weights)
        X, y, members = take_rows(self.X, rows), self._y[rows], []
        for at, model in enumerate(self._models):
            metadata = {} if weights is None else {_weight_parameter(model): weights[rows]}
            with config_context(enable_metadata_routing=False):
                member = train_member(model, X, y, self._seed + at, **metadata)
            members.append(member if self._has_classes else Quantified(member))
        return members

    def hold_out(self, folds: Array, wanted: Array) -> Floats:
        """`Host::hold_out`: what members that have not seen its fold say of each wanted row."""
        answers = np.empty((len(wanted), len(self._models) * len(self.target.classes)))
        for fold in np.unique(folds[wanted]):
            members = self.trained(np.flatnonzero((folds != fold) & (folds != _UNUSED)))
            places = np.flatnonzero(folds[wanted] == fold)
            places = places[wanted[places].argsort()]
            held = take_rows(self.X, wanted[places])
            answers[places] = np.hstack([member.predict_proba(held) for member in members])
        return answers

    def _checked(self, at: int, model: Any) -> Any:
        require_instance(model)
        name = f"member {at} ({class_name(model)}) of the pool"
        if isinstance(model, FrozenEstimator) or not hasattr(model, "fit"):
            raise TypeError(f"{name} cannot be trained again, so no rows can be held out from it")
        if hasattr(model, "__sklearn_tags__") and predicts_numbers(model) == self._has_classes:
            raise TypeError(f"{name} is no {'classifier' if self._has_classes else 'regressor'}")
        if self._weights is not None and _weight_parameter(model) == "":
            raise ValueError(f"{name} takes no sample_weight")
        return _with_probabilities(model) if self._has_classes else model


def _weight_parameter(model: Any) -> str:
    """What `fit` calls the weights, or "" if it takes none."""
    if hasattr(model, "steps"):
        name, last = model.steps[-1]
        return f"{name}__{inner}" if (inner := _weight_parameter(last)) else ""
    passes_them_on = hasattr(model, "estimator") or hasattr(model, "estimators")
    return "sample_weight" if passes_them_on or has_fit_parameter(model, "sample_weight") else ""


def _with_probabilities(model: Any) -> Any:
    from sklearn.calibration import CalibratedClassifierCV
    from sklearn.pipeline import Pipeline

    if hasattr(model, "predict_proba"):
        return model
    if not isinstance(model, Pipeline):
        return CalibratedClassifierCV(model, cv=3, ensemble=False)
    *steps, (name, last) = model.steps
    return type(model)([*steps, (name, _with_probabilities(last))])
