"""The records that `explain` returns."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._types import Array, Floats
from .card import card
from .cells import training_frame
from .wording import Outline

if TYPE_CHECKING:
    from pandas import DataFrame

_SHOWN = 10


class Hyperplane(NamedTuple):
    """A local classifier, in the units of X: `positive` where `weights @ x + bias > 0`.

    For a table with text or gaps, x is the row as `encode` gives it.
    A constant classifier has zero weights and the same label on both sides. `neighborhood` is the
    entry of `Explanation.neighborhoods` that it was built on.
    """

    weights: Floats
    bias: float
    negative: Any
    positive: Any
    neighborhood: int


@dataclass(frozen=True, eq=False, repr=False)
class Explanation:
    """Why one row got its label. What does not apply to the model or the route is empty.

    It prints as a paragraph, and shows in a notebook as a card.

    A regressor has no `classes`. Its labels and votes are numbers, and the only entry of its
    `probabilities`, its `prior` and each of its `parts` is in the unit of y.

    Attributes
    ----------
    label : object
        What `predict` returns.
    probabilities : ndarray
        What `predict_proba` returns, for `classes`.
    route : str
        "neighbors", "local-pool", "unanimous", "selection" or "experts".
    neighbors : ndarray
        Row numbers in the data passed to `fit`, nearest first.
    neighbor_labels : ndarray
        The labels of those rows.
    distances : ndarray
        To those rows, after scaling.
    hardness : float
        For the local pool, the highest kDN among the neighbors. Otherwise, one minus the share of
        their largest class.
    votes : ndarray
        Each member's label for this row.
    competences : ndarray
        Each member's competence.
    weights : ndarray
        Each member's share of the vote.
    selected : ndarray
        The members whose weight is positive.
    pruned : ndarray
        The members that DFP removed.
    hyperplanes : list[Hyperplane]
        The local pool's members.
    neighborhoods : list[ndarray]
        Further rows that the method read: the local pool's neighborhoods, the rows with the most
        similar output profiles, or the adaptive pool's nearest rows of each class.
    prior : ndarray
        Each class's probability before any part is added. A vote starts from zero.
    parts : ndarray of shape (parts, classes)
        What each member, expert or group of rows adds to each class, the members first.
        `prior + parts.sum(axis=0)` is `probabilities`.
    part_names : tuple[str, ...]
        Their names.
    contributions : dict
        With `contributions=True`, what each column adds to the probability of `label`: by name, or
        by position if the columns have none.
    base : float or None
        That probability's mean over typical training rows. The contributions add the rest.
    cells : dict
        The row's own values, for the columns of `contributions`.
    """

    label: Any
    classes: Array
    probabilities: Floats
    route: str
    neighbors: NDArray[np.int32]
    distances: Floats
    hardness: float
    votes: Array
    competences: Floats
    weights: Floats
    selected: NDArray[np.intp]
    pruned: NDArray[np.intp]
    hyperplanes: list[Hyperplane]
    neighborhoods: list[NDArray[np.int32]]
    neighbor_labels: Array
    prior: Floats
    parts: Floats
    part_names: tuple[str, ...]
    contributions: dict[Any, float] = field(default_factory=dict)
    base: float | None = None
    cells: dict[Any, Any] = field(default_factory=dict)

    def to_frame(self, X: Any = None) -> "DataFrame":
        """A pandas table with one row per member; or, given X, with one per neighbor.

        X is the table that was passed to `fit`, or any other with the same rows. The neighbors'
        rows of it come after their `neighbor_label` and `neighbor_distance`.
        """
        import pandas as pd

        if X is not None:
            return _neighbors_frame([self], X)
        members = pd.RangeIndex(len(self.votes), name="member")
        columns = {
            "vote": self.votes,
            "competence": self.competences,
            "pruned": members.isin(self.pruned),
            "selected": members.isin(self.selected),
            "weight": self.weights,
            "name": pd.Series(self.part_names[: len(members)], dtype=object),
        }
        return pd.DataFrame(columns, index=members)

    def to_html(self, X: Any = None) -> str:
        """The card. Given X as for `to_frame`, it shows some of the neighbors' values too."""
        return card(Outline(self), X)

    def _repr_html_(self) -> str:
        return self.to_html()

    def __repr__(self) -> str:
        return Outline(self).paragraph()


class Explanations(list[Explanation]):
    """A list with one `Explanation` per row."""

    def to_frame(self, X: Any = None) -> "DataFrame":
        """A pandas table with one row per explanation; or, given X, with one per neighbor.

        X is as for `Explanation.to_frame`. The first level of the index is then the query's number.
        """
        import pandas as pd

        if X is None:
            return pd.DataFrame([vars(record) for record in self]).drop(columns="classes")
        queries = np.repeat(np.arange(len(self)), [len(record.neighbors) for record in self])
        frame = _neighbors_frame(self, X)
        levels = [frame.index.get_level_values(at) for at in range(frame.index.nlevels)]
        return frame.set_axis(pd.MultiIndex.from_arrays([pd.Index(queries, name="query"), *levels]))

    def _repr_html_(self) -> str:
        cards = [f"<div>row {row}</div>{why.to_html()}" for row, why in enumerate(self[:_SHOWN])]
        return "".join([*cards, *(f"<div>{text}</div>" for text in self._unshown())])

    def __repr__(self) -> str:
        shown = [f"row {row}, {record!r}" for row, record in enumerate(self[:_SHOWN])]
        return "\n\n".join(shown + self._unshown())

    def _unshown(self) -> list[str]:
        return [f"and {len(self) - _SHOWN} more rows"] if len(self) > _SHOWN else []


def _neighbors_frame(records: list[Explanation], X: Any) -> "DataFrame":
    frame = training_frame(X, np.concatenate([why.neighbors for why in records]))
    labels = np.concatenate([why.neighbor_labels for why in records])
    distances = np.concatenate([why.distances for why in records])
    frame.insert(0, "neighbor_label", labels, allow_duplicates=True)
    frame.insert(1, "neighbor_distance", distances, allow_duplicates=True)
    return frame
