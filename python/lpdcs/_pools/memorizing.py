"""Noticing a fitted pool that was trained on the very rows that it is to be judged on."""

import warnings
from collections.abc import Iterator

import numpy as np

from .. import _core
from .._labels import as_target
from .._tables import Table
from .._types import Array

# A pool has evidently memorized rows on which it makes next to no mistakes, if each of a few quick
# learners, taught on the rest of them, gets at least this many wrong.
_NEXT_TO_NONE = 0.015
_LEAST_SHARE = 0.025
_LEAST_MISTAKES = 8
_TIMES_THE_POOLS = 10
# The learners try a few rows first, since on an easy problem those settle the matter.
_ROW_COUNTS = (1000, 4000)
_FOLDS = 3
# It fits a float32, which a tree reads.
_LARGEST = 1e30


def warn_if_memorized(sample: tuple[Array, Array], truth: Array, table: Table) -> None:
    """`sample` is some rows and each member's votes on them. `truth` is in the same positions."""
    rows, votes = sample
    hits = votes == truth[rows, None]
    mistakes = 1 - max(hits.mean(axis=0).max(), np.mean(hits.mean(axis=1) >= 0.5))
    if mistakes > _NEXT_TO_NONE or len(rows) < _LEAST_MISTAKES * _FOLDS:
        return
    suspicious = max(_LEAST_SHARE, _LEAST_MISTAKES / len(rows), _TIMES_THE_POOLS * mistakes)
    honest = 1.0
    for share in _mistakes_on_unseen_rows(table, truth):
        honest = min(honest, share)
        if honest < suspicious:
            return
    warnings.warn(
        f"The pool is right on {1 - mistakes:.1%} of the selection rows, where a model that "
        f"has not seen them gets {1 - honest:.1%}. It seems to have been trained on them and "
        "memorized them, so its members cannot be judged there. Fit on rows that the pool has "
        "not seen, or pass it unfitted",
        stacklevel=4,
    )


def _mistakes_on_unseen_rows(table: Table, truth: Array) -> Iterator[float]:
    """Each learner's share of mistakes, the cheapest learner first."""
    shuffled = np.random.default_rng(0).permutation(len(truth))
    counts = sorted({min(count, len(truth)) for count in _ROW_COUNTS})
    for count in counts:
        rows = np.sort(shuffled[:count])
        folds = (np.arange(count) * _FOLDS // count)[shuffled[:count].argsort()]
        if count == counts[-1] and _has_too_many_classes(truth[rows], folds):
            yield 0  # No learner could tell.
        for said in _held_out_labels(table.take(rows), truth[rows], folds):
            yield float(np.mean(said != truth[rows]))


def _has_too_many_classes(truth: Array, folds: Array) -> bool:
    seen = truth[folds != 0]
    return len(np.unique(seen)) > len(seen) / _FOLDS


def _held_out_labels(table: Table, truth: Array, folds: Array) -> Iterator[Array]:
    """What each learner says of every row, when it is taught on the other folds."""
    from sklearn.tree import DecisionTreeClassifier

    splits = [(np.flatnonzero(folds != at), np.flatnonzero(folds == at)) for at in range(_FOLDS)]
    said = np.empty_like(truth)

    numbers = np.asarray(table.quantities(), np.float64)
    numbers = np.where(np.isnan(numbers), 0, numbers.clip(-_LARGEST, _LARGEST))
    for seen, unseen in splits:
        said[unseen] = _class_of_nearest_mean(numbers[seen], truth[seen], numbers[unseen])
    yield said

    models = []
    for seen, unseen in splits:
        target = as_target(truth[seen])
        models.append(_core.fit_adaptive(table.take(seen), target.for_engine(), {}, {}, None))
        said[unseen] = target.classes[models[-1].predict(table.take(unseen).values, None)]
    yield said

    # A tree finds the exact rules that make a pool perfect by right.
    for model, (seen, unseen) in zip(models, splits, strict=True):
        points = model.encode(table.values, None).clip(-_LARGEST, _LARGEST)
        tree = DecisionTreeClassifier(random_state=0).fit(points[seen], truth[seen])
        said[unseen] = tree.predict(points[unseen])
    yield said


def _class_of_nearest_mean(rows: Array, truth: Array, queries: Array) -> Array:
    """In standardized columns."""
    classes, indices = as_target(truth)
    center, variances = rows.mean(axis=0), rows.var(axis=0)
    in_class = indices == np.arange(len(classes))[:, None]
    means = (in_class / in_class.sum(axis=1, keepdims=True)) @ rows - center
    weights = means / np.where(variances > 0, variances, np.inf)
    closeness = (queries - center) @ weights.T - (means * weights).sum(axis=1) / 2
    return np.asarray(classes[closeness.argmax(axis=1)])
