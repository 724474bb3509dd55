"""Instance hardness, and the filters that remove noisy rows."""

import copy
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._estimator import Estimator
from ._labels import as_target
from ._parameters import ENGINE, N_JOBS, engine_options, param, with_parameters
from ._runtime import Run, thread_count
from ._tables import as_rows, column_names, row_count, take_rows
from ._types import Floats


def kdn(X: Any, y: Any, k: int = 7, n_jobs: int | None = None) -> Floats:
    """For each row, the share of its k nearest other rows that have another label.

    This is the k-disagreeing neighbors measure of instance hardness. X is used as given, unscaled.
    """
    return _core.kdn(as_rows(X), as_target(y).for_engine(), k, Run(thread_count(n_jobs)))


class Filter(Estimator):
    n_jobs: int | None
    sample_indices_: NDArray[np.intp]
    _name: ClassVar[str]
    _method = "filter"

    def fit(self, X: Any, y: Any) -> Self:
        """Find the rows to keep."""
        with self._refitting() as draft:
            rows, labels = as_rows(X), as_target(y).for_engine()
            draft._learn_columns(column_names(X), rows.shape[1])
            options = engine_options(self) | {"filter": self._name}
            kept = _core.filter_rows(rows, labels, options, Run(thread_count(self.n_jobs)))
            draft.sample_indices_ = kept.astype(np.intp)
        return self

    def fit_resample(self, X: Any, y: Any) -> tuple[Any, Any]:
        """The kept rows of X and y, in their order and their own container types."""
        kept = self.fit(X, y).sample_indices_
        if len(kept) == row_count(X):
            return copy.copy(X), copy.copy(y)
        return take_rows(X, kept), take_rows(y, kept)


@with_parameters
class ENNFilter(Filter):
    """Edited nearest neighbors: remove the rows that their neighbors contradict.

    Every row is judged against the unedited set, unscaled. A rare class keeps all its rows, and so
    does a class that would lose all. Classes of like size each lose at most about half.

    Attributes
    ----------
    sample_indices_ : ndarray
        The rows that were kept.
    """

    _name = "enn"

    k: int = param(default=ENGINE, doc="How many of the nearest other rows judge a row.")
    rule: str = param(
        default=ENGINE,
        doc=""""unanimous" removes a row if any of them has another label. "majority" is Wilson's
        rule: another class must have more votes than the row's own.""",
    )
    n_jobs: int | None = param(default=None, doc=N_JOBS)


@with_parameters
class RNGFilter(Filter):
    """Remove the rows that are outvoted by their neighbors in the relative neighborhood graph.

    Two rows are neighbors when no third is nearer to both than they are to each other. Classes are
    protected as in `ENNFilter`.

    Attributes
    ----------
    sample_indices_ : ndarray
        The rows that were kept.
    """

    _name = "rng"

    n_jobs: int | None = param(default=None, doc=N_JOBS)
