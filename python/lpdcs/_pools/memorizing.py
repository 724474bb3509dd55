"""Noticing a fitted pool that was trained on the very rows that it is to be judged on."""

import warnings

import numpy as np

from .. import _core
from .._labels import as_target
from .._tables import Table
from .._types import Array

# A pool has evidently memorized rows on which it makes next to no mistakes, if the best of two
# quick learners, taught on the rest of them, gets at least this many wrong.
_NEXT_TO_NONE = 0.015
_LEAST_SHARE = 0.025
_LEAST_MISTAKES = 8
_MOST_ROWS = 4000
_FOLDS = 3


def warn_if_memorized(sample: tuple[Array, Array], truth: Array, table: Table) -> None:
    """`sample` is some rows and each member's votes on them. `truth` is in the same positions."""
    rows, votes = sample
    hits = votes == truth[rows, None]
    mistakes = 1 - max(hits.mean(axis=0).max(), np.mean(hits.mean(axis=1) >= 0.5))
    if mistakes > _NEXT_TO_NONE or len(rows) < _LEAST_MISTAKES * _FOLDS:
        return
    honest = _mistakes_on_unseen_rows(table, truth)
    if honest >= max(_LEAST_SHARE, _LEAST_MISTAKES / len(rows), 10 * mistakes):
        warnings.warn(
            f"The pool is right on {1 - mistakes:.1%} of the selection rows, where a model that "
            f"has not seen them gets {1 - honest:.1%}. It seems to have been trained on them and "
            "memorized them, so its members cannot be judged there. Fit on rows that the pool has "
            "not seen, or pass it unfitted",
            stacklevel=4,
        )


def _mistakes_on_unseen_rows(table: Table, truth: Array) -> float:
    from sklearn.tree import DecisionTreeClassifier

    rows = np.random.default_rng(0).permutation(len(truth))[:_MOST_ROWS]
    mistakes = np.zeros(2)
    for fold in np.array_split(rows, _FOLDS):
        seen, unseen = np.setdiff1d(rows, fold), np.sort(fold)
        target, train, test = as_target(truth[seen]), table.take(seen), table.take(unseen).values
        if len(target.classes) > len(seen) / _FOLDS:
            return 0
        model = _core.fit_adaptive(train, target.for_engine(), {}, {}, None)
        # A tree finds the exact rules that make a pool perfect by right.
        points = (model.encode(part, None).clip(-1e30, 1e30) for part in (train.values, test))
        tree = DecisionTreeClassifier(random_state=0).fit(next(points), truth[seen])
        said = target.classes[model.predict(test, None)], tree.predict(next(points))
        mistakes += np.sum(np.array(said) != truth[unseen], axis=1)
    return float(mistakes.min() / len(rows))
