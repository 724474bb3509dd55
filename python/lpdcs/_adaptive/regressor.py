from functools import partial
from numbers import Real
from typing import Any, Self

from sklearn.base import RegressorMixin

from .. import _core
from .._labels import as_quantities
from .._parameters import ENGINE, N_JOBS, RANDOM_STATE, VERBOSE, param, with_parameters
from .._runtime import Run, running
from .._tables import Table
from .._types import Floats
from .base import POOL, SCALE, AdaptivePool, RowFacts


@with_parameters
class AdaptiveLocalPoolRegressor(RegressorMixin, AdaptivePool):  # type: ignore[misc]
    """Boosted trees and local experts for a number, with nothing to tune and honest intervals.

    In a learned metric, local experts fit the nearest rows' targets and the trees' errors there.
    All experts are weighed by what they say of held-out rows. The method is this project's own.

    Attributes
    ----------
    feature_weights_ : ndarray
        The learned factor on each standardized column in distances; 0 for one that says nothing.
    """

    _method = "regression"

    pool: Any = param(default="auto", doc=POOL)
    scale: bool = param(default=ENGINE, doc=SCALE)
    n_jobs: int | None = param(default=None, doc=N_JOBS)
    random_state: Any = param(default=0, doc=RANDOM_STATE)
    verbose: bool = param(default=False, doc=VERBOSE)

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Fit to the rows of X and their targets. If it fails, the estimator stays as it was.

        `sample_weight` and `groups` are as for `AdaptiveLocalPoolClassifier.fit`.
        """
        values = as_quantities(y)
        facts = RowFacts.read(len(values), sample_weight, groups)

        def fit(table: Table, options: dict[str, Any], extras: Any, run: Run) -> _core.Model:
            return _core.fit_adaptive_regressor(table, values, options, extras, run)

        with self._refitting() as draft, running(self.n_jobs, self.verbose) as run:
            draft._train(fit, X, values, facts, run)
        return self

    def predict(self, X: Any) -> Floats:
        """The expected target of each row."""
        fitted = self._fitted()
        return fitted._call(_core.Model.predict_values, *fitted._queries(X))

    def predict_one(self, x: Any) -> float:
        """The same for one row, by the shortest path. `x` is as for a classifier's."""
        if cut := self._short_cut:
            value = cut.model.predict_value(x, cut.keys)
            if value is not None:
                return value
        fitted = self._fitted()
        return float(fitted._call(_core.Model.predict_values, *fitted._one_query(x))[0])

    def predict_interval(self, X: Any, coverage: float = 0.9) -> Floats:
        """Each row's low and high bound, between which this share of new targets lies: (rows, 2).

        They are wide where the row's neighbors disagree, and infinite if too few rows were held out
        to promise so much: it takes 1 / (1 - coverage) of them.
        """
        fitted = self._fitted()
        if not isinstance(coverage, Real):
            raise ValueError(f"coverage must be above 0 and below 1, got {coverage!r}")
        bounds = partial(_core.Model.predict_interval, coverage=float(coverage))
        return fitted._call(bounds, *fitted._queries(X))
