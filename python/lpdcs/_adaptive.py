from typing import Any

from sklearn.utils.class_weight import compute_class_weight

from . import _core
from ._classifier import Classifier
from ._labels import Target
from ._parameters import (
    ENGINE,
    N_JOBS,
    RANDOM_STATE,
    VERBOSE,
    engine_options,
    param,
    with_parameters,
)
from ._runtime import Run, draw_seed
from ._types import Array, Floats


@with_parameters
class AdaptiveLocalPoolClassifier(Classifier):
    """A local pool with nothing to tune, and calibrated probabilities.

    In a learned metric, experts score each class by how near its rows are at several scales. Their
    weights are fitted to leave-one-out predictions. The method is this project's own.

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
    scale: bool = param(
        default=ENGINE,
        doc="Start learning the metric from standardized columns, rather than their own sizes.",
    )
    n_jobs: int | None = param(default=None, doc=N_JOBS)
    random_state: Any = param(default=0, doc=RANDOM_STATE)
    verbose: bool = param(default=False, doc=VERBOSE)

    def _fit(self, X: object, target: Target, run: Run) -> None:
        table, given, weights = self._training_table(X), self.class_weight, []
        balanced = isinstance(given, str) and given == "balanced"
        if isinstance(given, dict):
            weights = compute_class_weight(given, classes=target.classes, y=target.classes).tolist()
        elif given is not None and not balanced:
            raise ValueError(f"class_weight must be None, 'balanced' or a dict, got {given!r}")
        options = engine_options(self) | {
            "balanced": balanced,
            "class_weight": weights,
            "seed": draw_seed(self.random_state),
        }
        self._adopt(_core.fit_adaptive(table, target.for_engine(), options, run), target.classes)

    def _adopt(self, model: _core.Model, classes: Array) -> None:
        super()._adopt(model, classes)
        self.feature_weights_: Floats = model.feature_weights()
