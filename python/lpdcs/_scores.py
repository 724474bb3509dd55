"""Measures of a pool, and of how well a method selects from it."""

from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.utils import check_consistent_length, gen_batches

from ._explanation import Explanation
from ._labels import as_labels, as_target
from ._local_pool import LocalPoolClassifier
from ._pools.native import SGHPool
from ._pools.panel import CHUNK, Panel
from ._pools.training import is_fitted, thawed
from ._tables import as_numpy, read_table, take_rows


def oracle_score(pool: Any, X: Any, y: Any) -> float:
    """The share of rows on which some member of a fitted pool is right.

    No method that picks one member can score higher.
    """
    check_consistent_length(X, y)
    if not is_fitted(pool):
        raise ValueError("oracle_score needs a fitted pool")
    if not hasattr(X, "shape"):
        X = as_numpy(X, read_table(X))
    panel = Panel(pool, X, target := as_target(y))
    truth = panel.classes.searchsorted(target.classes)[target.indices]
    covered = sum(
        (panel.labels(take_rows(X, rows)) == truth[rows, None]).any(axis=1).sum()
        for rows in gen_batches(len(truth), CHUNK)
    )
    return float(covered / len(truth))


def hit_rate(model: Any, X: Any, y: Any) -> float:
    """The share of training rows for which a method picks the member that SGH made for them.

    `model` is a `LocalPoolClassifier`, or a selection method over an `SGHPool`; a clone of it is
    fitted to X and y. In a local pool each neighborhood's pick counts for its share of the row,
    and a row in an easy region counts if its neighbors label it correctly.
    """
    pool = thawed(getattr(model, "pool", None))
    if not isinstance(model, LocalPoolClassifier) and not isinstance(pool, SGHPool):
        raise TypeError(
            "hit_rate needs a LocalPoolClassifier, or a method whose pool is an SGHPool"
        )
    fitted, labels = clone(model).fit(X, y), as_labels(y)
    hits = sum(
        _hit(record, label)
        for rows in gen_batches(len(labels), CHUNK)
        for record, label in zip(fitted.explain(take_rows(X, rows)), labels[rows], strict=True)
    )
    return hits / len(labels)


def _hit(record: Explanation, label: Any) -> float:
    if record.route in ("neighbors", "unanimous"):
        return float(record.label == label)
    # SGH removes a row with the first member that is right on it.
    right = np.flatnonzero(record.votes == label)
    neighborhoods = [
        record.hyperplanes[member].neighborhood if record.hyperplanes else 0 for member in right
    ]
    first_of_each = right[np.unique(neighborhoods, return_index=True)[1]]
    return float(record.weights[first_of_each].sum())
