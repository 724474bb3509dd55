"""Telling fitted pools from unfitted ones, and training the latter."""

import copy
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.frozen import FrozenEstimator
from sklearn.utils.validation import check_is_fitted

from .._input import Array, Target, take_rows
from .._runtime import Run
from .native import NativePool


def thawed(estimator: Any) -> Any:
    return thawed(estimator.estimator) if isinstance(estimator, FrozenEstimator) else estimator


def is_listed(pool: Any) -> bool:
    return isinstance(pool, list | tuple | np.ndarray)


def is_fitted(estimator: Any, X: Any = None) -> bool:
    """An object that follows no scikit-learn convention is fitted unless it cannot predict X."""
    if is_listed(estimator):
        return all(is_fitted(member, X) for member in estimator)
    if isinstance(estimator, type):
        raise TypeError(f"{estimator.__name__} is a class; pass an instance of it")
    if not hasattr(estimator, "fit"):
        return True
    if not hasattr(estimator, "__sklearn_tags__"):
        try:
            if X is not None:
                (getattr(estimator, "predict", None) or estimator.transform)(take_rows(X, slice(1)))
        except Exception:
            return False
        return True
    try:
        check_is_fitted(estimator)
    except NotFittedError:
        return False
    return True


def clone_unless_fitted(value: Any) -> Any:
    """`sklearn.clone` for a parameter, except that what is fitted stays fitted."""
    if isinstance(value, list | tuple):
        return type(value)(clone_unless_fitted(item) for item in value)
    if isinstance(value, np.ndarray) or (hasattr(value, "fit") and is_fitted(value)):
        return copy.copy(value)
    return value if hasattr(value, "predict") and is_fitted(value) else clone(value, safe=False)


def seeded(estimator: Any, seed: int) -> Any:
    """A clone in which every `random_state` that was None is set."""
    if not hasattr(estimator, "set_params"):
        return copy.deepcopy(estimator)
    fresh = clone(estimator)
    unset = [
        name
        for name, value in fresh.get_params().items()
        if name.rpartition("__")[2] == "random_state" and value is None
    ]
    return fresh.set_params(**dict.fromkeys(unset, seed % 2**31)) if unset else fresh


def trained(pool: Any, X: Any, y: Array, seed: int, run: Run) -> Any:
    if is_fitted(pool, X):
        return pool
    if is_listed(pool):
        return [trained(member, X, y, seed + at, run) for at, member in enumerate(pool)]
    fresh = seeded(pool, seed)
    if isinstance(fresh, NativePool) and fresh.n_jobs is None and not fresh.verbose:
        return fresh._fit(X, y, run)
    fresh.fit(X, y)
    return fresh


def split_rows(target: Target, share: float, seed: int) -> tuple[NDArray[np.intp], ...]:
    """Rows for the pool and rows for selection, stratified. A class of one row goes to both.

    scikit-learn's stratified splitters refuse such classes.
    """
    shuffled = np.random.default_rng(seed).permutation(len(target.indices))
    by_class = shuffled[np.argsort(target.indices[shuffled], kind="stable")]
    for_pool, for_selection = [], []
    for rows in np.split(by_class, np.cumsum(np.bincount(target.indices))[:-1]):
        held = max(1, min(round(share * len(rows)), len(rows) - 1))
        for_selection.append(rows[:held])
        for_pool.append(rows[held:] if len(rows) > 1 else rows)
    return np.sort(np.concatenate(for_pool)), np.sort(np.concatenate(for_selection))
