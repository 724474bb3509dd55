"""Telling fitted pools from unfitted ones, and training the latter."""

import copy
from dataclasses import dataclass
from numbers import Integral
from typing import Any, ClassVar

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, clone, is_regressor
from sklearn.exceptions import NotFittedError
from sklearn.frozen import FrozenEstimator
from sklearn.utils import get_tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from .._estimator import require_instance
from .._labels import Target
from .._runtime import Run, running
from .._tables import Table, row_count, take_rows
from .._types import Array
from .native import NativePool, PerceptronPool

# The engine's limit. A pool that asks for more is left to say so in its own words.
_MOST_MEMBERS = 100_000
# Among so few different rows, a column's variety says nothing.
_FEW_RECORDS = 20


@dataclass(eq=False, repr=False)
class Recoded(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A fitted member that would only learn the labels 0, 1, ..., and what those stand for."""

    estimator: Any
    classes_: Array

    def predict(self, X: Any) -> Array:
        """The label of each row."""
        labels: Array = self.classes_[self.estimator.predict(X)]
        return labels

    @available_if(lambda self: hasattr(self.estimator, "predict_proba"))  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Any:
        """The probabilities of `classes_`."""
        return self.estimator.predict_proba(X)


@dataclass(eq=False)
class Quantified:
    """A fitted regressor as a member: it has one class, whose probability is its number."""

    estimator: Any
    classes_: ClassVar[Array] = np.zeros(1, int)

    def predict(self, X: Any) -> Array:
        return np.zeros(row_count(X), int)

    def predict_proba(self, X: Any) -> Array:
        return np.reshape(self.estimator.predict(X), (row_count(X), -1))


def predicts_numbers(estimator: Any) -> bool:
    return hasattr(estimator, "__sklearn_tags__") and bool(is_regressor(estimator))


def class_name(member: Any, last_step: bool = False) -> str:
    member = member.estimator if isinstance(member, Quantified) else member
    return type(member[-1] if last_step and hasattr(member, "steps") else member).__name__


def thawed(estimator: Any) -> Any:
    return thawed(estimator.estimator) if isinstance(estimator, FrozenEstimator) else estimator


def is_listed(pool: Any) -> bool:
    return isinstance(pool, list | tuple | np.ndarray)


def _learns(step: Any) -> bool:
    return not isinstance(step, BaseEstimator) or bool(get_tags(step).requires_fit)


def is_fitted(estimator: Any, X: Any = None) -> bool:
    """An object that follows no scikit-learn convention is fitted unless it cannot predict X."""
    if is_listed(estimator):
        return all(is_fitted(member, X) for member in estimator)
    require_instance(estimator)
    if not hasattr(estimator, "fit"):
        return True
    if not hasattr(estimator, "__sklearn_tags__"):
        try:
            if X is not None:
                (getattr(estimator, "predict", None) or estimator.transform)(take_rows(X, slice(1)))
        except Exception:
            return False
        return True
    if hasattr(estimator, "steps"):
        # A Pipeline asks only its last step, which may have nothing to learn.
        steps = [step for _, step in estimator.steps if hasattr(step, "fit")]
        learning = [s for s in steps if _learns(s)]
        if learning and hasattr(learning[-1], "__sklearn_tags__"):
            return is_fitted(learning[-1])
    try:
        check_is_fitted(estimator)
    except NotFittedError:
        return False
    return True


def own_copy(fitted: Any) -> Any:
    """A copy that later changes to the user's object cannot reach."""
    try:
        return copy.deepcopy(fitted)
    except (TypeError, RuntimeError, NotImplementedError):
        return fitted  # It holds a lock, a session or the like, and can only be shared.


def clone_unless_fitted(value: Any) -> Any:
    """`sklearn.clone` for a parameter, except that what is fitted stays fitted."""
    if isinstance(value, list | tuple):
        return type(value)(clone_unless_fitted(item) for item in value)
    is_estimator = hasattr(value, "fit") or hasattr(value, "predict")
    if isinstance(value, np.ndarray) or (is_estimator and is_fitted(value)):
        return own_copy(value)
    return clone(value, safe=False)


def seeded(estimator: Any, seed: int) -> Any:
    """A clone in which every `random_state` that was None has a seed of its own."""
    if not hasattr(estimator, "set_params"):
        return copy.deepcopy(estimator)
    try:
        fresh = clone(estimator)
    except RuntimeError:
        # CatBoost copies a list that it is given, which `clone` takes for a change.
        fresh = type(estimator)(**copy.deepcopy(estimator.get_params(deep=False)))
    unset = [
        name
        for name, value in fresh.get_params().items()
        if name.rpartition("__")[2] == "random_state" and value is None
    ]
    # A stride that the seeds of a list's members, which are consecutive, do not reach.
    seeds = {name: (seed + at * 1_000_003) % 2**31 for at, name in enumerate(unset)}
    return fresh.set_params(**seeds) if unset else fresh


def least_members(pool: Any) -> int:
    """How many members a pool is sure to have, so that limits are met before it is trained."""
    pool = thawed(pool)
    if hasattr(pool, "steps"):
        return least_members(pool[-1])
    # Boosting may stop early.
    is_bagged = isinstance(pool, PerceptronPool) or hasattr(pool, "bootstrap")
    size: Any = len(pool) if is_listed(pool) else pool.n_estimators if is_bagged else 1
    return int(size) if isinstance(size, Integral) and 0 < int(size) <= _MOST_MEMBERS else 1


def trained(pool: Any, X: Any, y: Array, seed: int, run: Run) -> Any:
    """A fitted pool of the model's own. For one of our pools, X is a `Table`."""
    if is_listed(pool):
        return [_trained_member(member, X, y, seed + at) for at, member in enumerate(pool)]
    if is_fitted(pool, X):
        return own_copy(pool)
    fresh = seeded(pool, seed)
    if not isinstance(fresh, NativePool):
        fresh.fit(X, y)
        return fresh
    if fresh.n_jobs is None and not fresh.verbose:
        return fresh._fit(X, y, run)
    with running(fresh.n_jobs, fresh.verbose) as own_run:
        return fresh._fit(X, y, own_run)


def _trained_member(member: Any, X: Any, y: Array, seed: int) -> Any:
    return own_copy(member) if is_fitted(member, X) else train_member(member, X, y, seed)


def train_member(member: Any, X: Any, y: Array, seed: int, **metadata: Any) -> Any:
    try:
        (fresh := seeded(member, seed)).fit(X, y, **metadata)
    except ValueError:
        classes, codes = np.unique(y, return_inverse=True)
        if np.array_equal(y.astype(object), codes) or predicts_numbers(member):
            raise
        # XGBoost, for one, refuses any other labels.
        (fresh := seeded(member, seed)).fit(X, codes, **metadata)
        return Recoded(fresh, classes)
    return fresh


def split_rows(table: Table, target: Target, share: float, seed: int) -> tuple[Array, Array]:
    """Rows for the pool and rows for selection, stratified. A class of one row goes to both.

    scikit-learn's stratified splitters refuse such classes. Copies of a record stay together, or
    the pool would be judged on rows that it has memorized.
    """
    record_of_row = _records(table, target)
    records = np.flatnonzero(record_of_row == np.arange(len(record_of_row)))
    shuffled = np.random.default_rng(seed).permutation(records)
    by_class = shuffled[np.argsort(target.indices[shuffled], kind="stable")]
    sides = np.zeros((2, len(record_of_row)), bool)
    for rows in np.split(by_class, np.cumsum(np.bincount(target.indices[records]))[:-1]):
        held = max(1, min(round(share * len(rows)), len(rows) - 1))
        sides[0, rows[held:] if len(rows) > 1 else rows] = sides[1, rows[:held]] = True
    return np.flatnonzero(sides[0, record_of_row]), np.flatnonzero(sides[1, record_of_row])


def _records(table: Table, target: Target) -> Array:
    """For each row, the first that repeats it. Rows of a few coarse values are equal by chance."""
    numbers = np.c_[table.quantities(), target.indices]
    keys = np.ascontiguousarray(numbers).view(f"V{numbers.itemsize * numbers.shape[1]}").ravel()
    _, firsts, record = np.unique(keys, return_index=True, return_inverse=True)
    are_copies = len(firsts) < len(keys) and any(
        2 * len(np.unique(column)) > len(firsts) > _FEW_RECORDS for column in numbers[firsts].T[:-1]
    )
    return np.asarray(firsts[record] if are_copies else np.arange(len(keys)))
