from typing import Any, Self

import numpy as np
from sklearn.utils.class_weight import compute_class_weight

from .. import _core
from .._classifier import Classifier
from .._labels import Target, as_classes
from .._parameters import ENGINE, N_JOBS, RANDOM_STATE, VERBOSE, param, with_parameters
from .._runtime import Run, running
from .._tables import Table
from .._types import Array, Floats
from .base import POOL, SCALE, AdaptivePool, RowFacts


@with_parameters
class AdaptiveLocalPoolClassifier(AdaptivePool, Classifier):
    """Boosted trees and local experts, with nothing to tune and calibrated probabilities.

    In a learned metric, local experts score each class by how near its rows are at several scales.
    All experts are weighed by what they say of held-out rows. The method is this project's own.

    Attributes
    ----------
    classes_ : ndarray
        The labels, sorted.
    feature_weights_ : ndarray
        The learned factor on each standardized column in distances; 0 for one that says nothing.
    """

    _method = "adaptive"

    class_weight: Any = param(
        default=None,
        doc=""""balanced" treats all classes as equally common. A dict from label to weight
        multiplies each class's odds.""",
    )
    scale: bool = param(default=ENGINE, doc=SCALE)
    n_jobs: int | None = param(default=None, doc=N_JOBS)
    random_state: Any = param(default=0, doc=RANDOM_STATE)
    verbose: bool = param(default=False, doc=VERBOSE)
    pool: Any = param(default="auto", doc=POOL)

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Fit to the rows of X and their labels. If it fails, the estimator stays as it was.

        A whole `sample_weight` counts as that many copies of its row. `groups` says which rows
        belong together, such as those of one person, so that none of them vouches for another.
        """
        target = as_classes(y)
        facts = RowFacts.read(len(target.indices), sample_weight, groups)
        by_class = self._class_options(target.classes)
        if facts.weights is not None:
            target, by_class = _without_weightless_classes(target, by_class, facts.weights)

        def fit(table: Table, options: dict[str, Any], extras: Any, run: Run) -> _core.Model:
            return _core.fit_adaptive(table, target.for_engine(), options | by_class, extras, run)

        with self._refitting() as draft, running(self.n_jobs, self.verbose) as run:
            draft._train(fit, X, target, facts, run)
        return self

    def _class_options(self, classes: Array) -> dict[str, Any]:
        given = self.class_weight
        if isinstance(given, dict):
            return {"class_weight": compute_class_weight(given, classes=classes, y=classes)}
        if given is not None and not (isinstance(given, str) and given == "balanced"):
            raise ValueError(f"class_weight must be None, 'balanced' or a dict, got {given!r}")
        return {"balanced": given is not None}


def _without_weightless_classes(
    target: Target, options: dict[str, Any], weights: Floats
) -> tuple[Target, dict[str, Any]]:
    """A row of no weight is as good as absent, and so is a class of such rows."""
    is_kept = np.bincount(target.indices, weights) > 0
    if "class_weight" in options:
        options = {"class_weight": options["class_weight"][is_kept]}
    places = np.maximum(is_kept.cumsum() - 1, 0)
    return Target(target.classes[is_kept], places[target.indices]), options
