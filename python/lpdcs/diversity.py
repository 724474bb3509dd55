"""Pairwise diversity of two classifiers, from their predictions (Kuncheva and Whitaker, 2003).

Below, a is the number of rows on which both are right, b and c those on which only the first or
only the second is, and d those on which neither is.
"""

from typing import Any

import numpy as np
from sklearn.utils import check_consistent_length

from . import _core
from ._labels import as_labels

__all__ = ["correlation", "disagreement", "double_fault", "error_ratio", "q_statistic"]


def _measures(y: Any, first: Any, second: Any) -> dict[str, float]:
    check_consistent_length(y, first, second)
    truth = as_labels(y)
    if len(truth) == 0:
        raise ValueError("the predictions are empty")
    outcomes = 2 * (as_labels(first) != truth) + (as_labels(second) != truth)
    return _core.pair_diversity(*np.bincount(outcomes, minlength=4))


def double_fault(y: Any, first: Any, second: Any) -> float:
    """The share of rows on which both are wrong. Lower is more diverse."""
    return _measures(y, first, second)["double_fault"]


def disagreement(y: Any, first: Any, second: Any) -> float:
    """The share of rows on which exactly one is right. Higher is more diverse."""
    return _measures(y, first, second)["disagreement"]


def q_statistic(y: Any, first: Any, second: Any) -> float:
    """(ad - bc) / (ad + bc), or 0 if that is 0 / 0. Lower is more diverse."""
    return _measures(y, first, second)["q_statistic"]


def correlation(y: Any, first: Any, second: Any) -> float:
    """The correlation of their hits, or 0 if one never varies. Lower is more diverse."""
    return _measures(y, first, second)["correlation"]


def error_ratio(y: Any, first: Any, second: Any) -> float:
    """(b + c) / d, or infinity if they never fail together. Higher is more diverse."""
    return _measures(y, first, second)["error_ratio"]
