from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._runtime import FEW_ROWS, Run, thread_count
from ._tables import as_rows
from ._types import Floats


class KDTree:
    """Exact Euclidean nearest neighbors, ordered by (distance, row index).

    Parameters
    ----------
    X : array-like of shape (rows, features)
        The rows to index. They are copied, and not scaled.
    n_jobs : int | None, default=None
        Threads for building, as in scikit-learn.
    """

    def __init__(self, X: Any, n_jobs: int | None = None) -> None:
        run = None if n_jobs is None else Run(thread_count(n_jobs))
        self._tree = _core.KdTree(as_rows(X), run)

    def query(
        self, Q: Any, k: int = 1, n_jobs: int | None = None
    ) -> tuple[Floats, NDArray[np.int64]]:
        """The distances and indices of each query's k nearest rows, or of all if X has fewer."""
        rows = as_rows(Q)
        run = None if n_jobs is None and len(rows) <= FEW_ROWS else Run(thread_count(n_jobs))
        return self._tree.query(rows, k, run)[:2]

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._tree.rows(),)
