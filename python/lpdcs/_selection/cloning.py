"""`clone` and `set_params` for an estimator whose parameters may be fitted already."""

import copy
from typing import Any, Self

from sklearn.base import BaseEstimator

from .._editing import Filter
from .._estimator import Estimator
from .._pools.training import clone_unless_fitted, is_fitted


class KeepsFittedParameters(Estimator):
    # The parameters that were set on a clone's copy of something fitted. None unless it is a clone.
    _set_in_vain: list[str] | None = None

    def __sklearn_clone__(self) -> Self:
        """As `clone` does, except that a fitted pool, space or meta-classifier stays fitted."""
        parameters, hollow = self.get_params(deep=False), copy.copy(self)
        hollow.__dict__.update(dict.fromkeys(parameters))
        fresh: Self = BaseEstimator.__sklearn_clone__(hollow)
        fresh.__dict__.update({k: clone_unless_fitted(value) for k, value in parameters.items()})
        fresh._set_in_vain = list(self._set_in_vain or [])
        return fresh

    def set_params(self, **params: Any) -> Self:
        """As in scikit-learn, except that the parameters of a fitted pool cannot be changed."""
        current = self.get_params() if any("__" in name for name in params) else {}
        in_vain = [
            name
            for name, value in params.items()
            if (owner := name.partition("__")[0]) != name
            and name in current
            and repr(value) != repr(current[name])
            and _is_trained(params.get(owner, current[owner]))
        ]
        if self._set_in_vain is None:
            _refuse_setting(in_vain)  # It would change the user's own object.
        else:
            earlier = (name for name in self._set_in_vain if name.partition("__")[0] not in params)
            self._set_in_vain = [*earlier, *in_vain]
        super().set_params(**params)
        return self

    def _check_nothing_set_in_vain(self) -> None:
        _refuse_setting(self._set_in_vain or [])


def _is_trained(parameter: Any) -> bool:
    """Whether it is fitted, and so would be used as it is."""
    return (
        any(hasattr(parameter, name) for name in ("classes_", "n_features_in_"))
        and not isinstance(parameter, Filter)
        and is_fitted(parameter)
    )


def _refuse_setting(names: list[str]) -> None:
    if names:
        raise ValueError(
            f"{names[0]} belongs to an estimator that is fitted already and is not trained again, "
            "so setting it would do nothing. Pass an unfitted one to tune it"
        )
