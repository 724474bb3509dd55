"""Taking any fitted pool apart into members, each with its own columns and label coding."""

import copy
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, is_regressor

from .._tables import as_rows, is_frame, row_count
from .._types import Array, Floats
from .native import NativePool
from .training import Recoded, class_name, is_listed, thawed


@dataclass(frozen=True)
class Member:
    estimator: Any
    # The columns it was trained on, if not all.
    columns: Array | None = None
    # The labels that its answers 0, 1, ... stand for, if its ensemble encoded them.
    coding: Array | None = None
    # Whether its ensemble converted X to an array before training it.
    takes_array: bool = False

    def decode(self, answers: Any) -> Array:
        labels = np.ravel(answers)
        return labels if self.coding is None else self.coding[labels.astype(np.intp)]

    def classes(self) -> Array | None:
        own = getattr(self.estimator, "classes_", None)
        return None if own is None else self.decode(own)

    def predict(self, X: Any) -> Array:
        said = self.estimator.predict(self.view(X))
        if np.shape(said)[1:] not in ((), (1,)):
            raise ValueError(
                f"{type(self.estimator).__name__}, in the pool, predicts several outputs"
            )
        return self.decode(said)

    def view(self, X: Any) -> Any:
        if self.takes_array and not hasattr(X, "tocsr"):
            X = as_array(X)
        return X if self.columns is None else X[:, self.columns]


def as_array(X: Any) -> Array:
    """X as scikit-learn's ensembles convert it: to floats with NaN for gaps, if it is numbers."""
    if is_frame(X):
        with suppress(ValueError):
            return as_rows(X)
    return np.asarray(X)


def _listed_member(estimator: Any) -> Member:
    if isinstance(estimator, Recoded):
        return Member(estimator.estimator, coding=estimator.classes_)
    return Member(estimator)


def _forest_of_one(forest: Any, tree: Any) -> Any:
    """A forest encodes categories for its trees, which cannot be asked without it."""
    single = copy.copy(forest)
    single.estimators_, single.n_estimators, single.n_jobs = [tree], 1, None
    return single


def members_of(ensemble: Any) -> list[Member] | None:
    """None if it is not an ensemble of classifiers that we know."""
    if isinstance(ensemble, NativePool):
        return [Member(member) for member in ensemble.estimators_]

    from sklearn import ensemble as known

    if isinstance(ensemble, known.AdaBoostClassifier):
        return [Member(member, takes_array=True) for member in ensemble.estimators_]
    if isinstance(ensemble, known.VotingClassifier | known.StackingClassifier):
        # Those that the ensemble trained answer in codes; those that came fitted keep their labels.
        codes = list(range(len(ensemble.classes_)))
        return [
            Member(
                m,
                coding=ensemble.classes_ if list(getattr(m, "classes_", codes)) == codes else None,
            )
            for m in map(thawed, ensemble.estimators_)
        ]
    forests = known.RandomForestClassifier | known.ExtraTreesClassifier
    if not isinstance(ensemble, forests | known.BaggingClassifier):
        return None
    members = [Member(member, None, ensemble.classes_, True) for member in ensemble.estimators_]
    if isinstance(ensemble, forests):
        return members
    subsets = zip(members, ensemble.estimators_features_, strict=True)
    return [replace(member, columns=columns) for member, columns in subsets]


def unpack(pool: Any) -> tuple[list[Any], Any, list[Member]]:
    """The transformers that X passes through first, the ensemble after them, and its members."""
    from sklearn.pipeline import Pipeline

    pool = thawed(pool)
    if isinstance(pool, Pipeline):
        # Samplers act only during fit, and have no transform.
        steps = [step for _, step in pool.steps[:-1] if hasattr(step, "transform")]
        inner_steps, ensemble, members = unpack(pool[-1])
        return steps + inner_steps, ensemble, members

    found = [_listed_member(thawed(m)) for m in pool] if is_listed(pool) else members_of(pool)
    if found is None:
        raise TypeError(
            f"pool cannot be a {type(pool).__name__}: it must be a PerceptronPool, an SGHPool, a "
            "forest, a Bagging, AdaBoost, voting or stacking classifier, a Pipeline that ends in "
            "one, or a list of classifiers. For a pool of one, pass [classifier]"
        )
    if getattr(pool, "is_categorical_", None) is not None:
        found = [Member(_forest_of_one(pool, tree)) for tree in pool.estimators_]
    if not found:
        raise ValueError("pool is empty")
    for at, member in enumerate(found):
        estimator = member.estimator
        if not hasattr(estimator, "predict"):
            raise TypeError(f"{describe(at, member)} of the pool has no predict method")
        # Asking for its tags is slow, and a regressor has no classes.
        is_suspect = isinstance(estimator, BaseEstimator) and not hasattr(estimator, "classes_")
        if is_suspect and is_regressor(estimator):
            raise TypeError(f"{describe(at, member)} of the pool is a regressor, not a classifier")
        if any(np.ndim(label) for label in getattr(estimator, "classes_", [0])[:1]):
            raise ValueError(f"{describe(at, member)} of the pool predicts several outputs")
    return [], pool, found


def describe(position: int, member: Member) -> str:
    return f"member {position} ({class_name(member.estimator)})"


def ask_labels(at: int, member: Member, rows: Any, classes: Array) -> Array:
    """The labels of the member at this position, as indices into `classes`."""
    said, count = member.predict(rows), row_count(rows)
    if len(said) != count:
        raise ValueError(f"{describe(at, member)} gave {len(said)} labels for {count} rows")
    indices = np.minimum(classes.searchsorted(said), len(classes) - 1)
    unknown = said[classes[indices] != said]
    if len(unknown):
        raise ValueError(f"{describe(at, member)} predicted {unknown[0]!r}, which is no class")
    return np.asarray(indices)


def ask_probabilities(
    at: int, member: Member, rows: Any, classes: Array, **options: bool
) -> Floats:
    """Its probabilities, with a column for each of `classes`."""
    own, count = member.classes(), row_count(rows)
    columns = np.arange(len(classes)) if own is None else classes.searchsorted(own)
    said = np.asarray(member.estimator.predict_proba(member.view(rows), **options))
    if said.shape != (count, len(columns)):
        raise ValueError(
            f"{describe(at, member)} gave probabilities of shape {said.shape}, "
            f"not {(count, len(columns))}"
        )
    aligned = np.zeros((count, len(classes)))
    aligned[:, columns] = said
    return aligned
