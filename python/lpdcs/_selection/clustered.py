"""The methods that select once per cluster, at fit."""

from dataclasses import KW_ONLY
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin

from .._parameters import ENGINE, param, with_parameters
from .._pools.training import seeded
from .._runtime import Answers, Host
from .._types import Array, Floats
from .base import Selector
from .methods import DiverseSelector

_SCORING = """A scikit-learn scorer or its name, to rank members by. None is accuracy. It sees the
    classes as 0, 1, ... in the order of `classes_`."""


class _Replay(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A member's recorded answers, in the form that a scorer expects."""

    def __init__(self, labels: Array, probabilities: Floats | None, classes: int) -> None:
        self.labels, self.probabilities, self.classes = labels, probabilities, classes
        self.classes_ = np.arange(classes)

    def predict(self, _: Any) -> Array:
        return self.labels

    def predict_proba(self, _: Any) -> Floats:
        if self.probabilities is None:
            raise ValueError("scoring needs probabilities, but a member has no predict_proba")
        return self.probabilities


def _score(scorer: Any, replay: _Replay, truth: Array) -> float:
    """A cluster may lack classes, and a metric of probabilities then cannot name its columns."""
    lacking = np.setdiff1d(replay.classes_, truth)
    try:
        score = float(scorer(replay, replay.labels, truth))
    except ValueError:
        if len(lacking) == 0 or replay.probabilities is None:
            raise
        # A row of no weight shows it each such class, and changes nothing else.
        labels, shares = np.r_[replay.labels, lacking], np.eye(replay.classes)[lacking]
        padded = _Replay(labels, np.r_[replay.probabilities, shares], replay.classes)
        weights = np.arange(len(labels)) < len(truth)
        score = float(scorer(padded, labels, np.r_[truth, lacking], sample_weight=1.0 * weights))
    # Some, such as the AUC, mean nothing on one class.
    return float(np.mean(replay.labels == truth)) if len(lacking) and np.isnan(score) else score


def _scoring_callbacks(scoring: Any) -> Host:
    if scoring is None:
        return {}
    from sklearn.metrics import get_scorer

    try:
        scorer = get_scorer(scoring)
    except ValueError as error:
        raise ValueError(f"scoring is invalid: {error}") from error

    def score_cluster(truth: Array, answers: Answers) -> list[float]:
        labels, probabilities = answers
        seen = int(max(truth.max(), labels.max())) + 1
        classes = max(seen, 2) if probabilities is None else probabilities.shape[2]
        replays = (
            _Replay(said, None if probabilities is None else probabilities[:, at], classes)
            for at, said in enumerate(labels.T)
        )
        return [_score(scorer, replay, truth) for replay in replays]

    return {"score_cluster": score_cluster}


@with_parameters
class DESClustering(DiverseSelector):
    """DES-Clustering (Soares et al., 2006): DES-KNN's choice, made once for each cluster.

    A query gets the members of the nearest cluster center.
    """

    _method = "des-clustering"

    _: KW_ONLY
    n_clusters: int = param(default=5, doc="The number of k-means clusters, at most one per row.")
    clustering: Any = param(
        default=None, doc="An estimator with `cluster_centers_`, to fit in place of k-means."
    )
    scoring: Any = param(default=None, doc=_SCORING)

    def _fit_callbacks(self, seed: int) -> Host:
        from sklearn.cluster import KMeans

        count: Any = self.n_clusters
        if not isinstance(count, Integral) or count < 1:
            raise ValueError(f"n_clusters must be a positive integer, got {count!r}")

        def find_centers(points: Floats) -> Any:
            if self.clustering is None:  # k-means draws its first centers by position.
                points = points[np.lexsort(points.T)]
            default = KMeans(min(int(count), len(points)))
            fitted = seeded(default if self.clustering is None else self.clustering, seed)
            if not hasattr(fitted.fit(points), "cluster_centers_"):
                raise TypeError(f"clustering must have cluster_centers_, unlike {self.clustering}")
            return fitted.cluster_centers_

        return {"find_centers": find_centers, **_scoring_callbacks(self.scoring)}


@with_parameters
class StaticSelection(Selector):
    """The members that do best on the whole selection set vote on every query.

    `pct_classifiers=0` keeps the single best member. For stacking, use scikit-learn's
    `StackingClassifier`.
    """

    _method = "static-selection"

    _: KW_ONLY
    pct_classifiers: float = param(
        default=ENGINE, doc="The share of the pool to keep; at least one.", option="pct_accuracy"
    )
    scoring: Any = param(default=None, doc=_SCORING)

    def _fit_callbacks(self, seed: int) -> Host:
        return _scoring_callbacks(self.scoring)
