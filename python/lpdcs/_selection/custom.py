"""Dynamic selection with a competence rule written in NumPy."""

from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from .._parameters import ENGINE, param, with_parameters
from .._pools.training import own_copy
from .._runtime import Answers, Host
from .._types import Array, Floats
from .methods import SingleSelector, ThresholdSelector


@dataclass(frozen=True, eq=False)
class Regions:
    """What a competence rule sees of a chunk of queries. Classes are positions in `classes_`.

    Attributes
    ----------
    neighbors : ndarray of shape (queries, k)
        Training row numbers, nearest first.
    distances : ndarray of shape (queries, k)
        To those rows, after scaling.
    labels : ndarray of shape (queries, k)
        Their true classes.
    predictions : ndarray of shape (queries, k, members)
        What each member says of them.
    query_predictions : ndarray of shape (queries, members)
        What each member says of the query.
    probabilities : ndarray of shape (queries, k, members, classes) or None
        The members' probabilities on the neighbors, if all have them.
    query_probabilities : ndarray of shape (queries, members, classes) or None
        The same on the query.
    """

    neighbors: Array
    distances: Floats
    labels: Array
    predictions: Array
    query_predictions: Array
    probabilities: Floats | None
    query_probabilities: Floats | None

    @property
    def hits(self) -> Array:
        """Whether each member is right on each neighbor: (queries, k, members)."""
        hits: Array = self.predictions == self.labels[:, :, None]
        return hits


@with_parameters
class CustomSelection(ThresholdSelector, SingleSelector):
    """Your own competence rule, on the regions, pruning and voting of the other methods."""

    _method = "custom"

    _: KW_ONLY
    competence: Any = param(
        default=None,
        doc="A function from `Regions` to a (queries, members) array in which higher is better.",
    )
    selection_threshold: float | None = param(
        default=ENGINE,
        doc="Select the members above this, by `mode`. None picks by `selection_method` instead.",
    )

    def _fit_callbacks(self, seed: int) -> Host:
        if not callable(self.competence):
            raise TypeError(f"competence must be a function, got {self.competence!r}")
        self._competence = own_copy(self.competence)
        return {}

    def _query_callbacks(self) -> Host:
        def score_regions(
            nearest: Array,
            distances: Floats,
            on_queries: Answers,
            row_numbers: Array,
            truth: Array,
            on_selection_set: Answers,
        ) -> Any:
            query_predictions, query_probabilities = on_queries
            predictions, probabilities = on_selection_set
            regions = Regions(
                neighbors=row_numbers[nearest],
                distances=distances,
                labels=truth[nearest],
                predictions=predictions[nearest],
                query_predictions=query_predictions,
                probabilities=None if probabilities is None else probabilities[nearest],
                query_probabilities=query_probabilities,
            )
            return np.ascontiguousarray(self._competence(regions), np.float64)

        return {"score_regions": score_regions}
