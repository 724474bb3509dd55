"""The records that `explain` returns."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ._types import Array, Floats

if TYPE_CHECKING:
    from pandas import DataFrame

_ROUTES = {
    "neighbors": "the region is easy, so the nearest rows voted",
    "local-pool": "the region is hard, so local hyperplanes voted",
    "unanimous": "all members agree",
    "selection": "the selected members voted",
    "experts": "weighted experts compared the classes",
}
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

    @classmethod
    def from_engine(cls, classes: Array, record: dict[str, Any]) -> Self:
        """The engine names classes by position, and flags the pruned members."""
        record["label"], record["votes"] = classes[record["label"]], classes[record["votes"]]
        record["pruned"] = record["pruned"].nonzero()[0]
        record["hyperplanes"] = [
            Hyperplane(normal, bias, classes[negative], classes[positive], neighborhood)
            for normal, bias, negative, positive, neighborhood in record["hyperplanes"]
        ]
        return cls(classes=classes, selected=record["weights"].nonzero()[0], **record)

    def to_frame(self) -> "DataFrame":
        """A pandas table with one row per member."""
        import pandas as pd

        members = pd.RangeIndex(len(self.votes), name="member")
        columns = {
            "vote": self.votes,
            "competence": self.competences,
            "pruned": members.isin(self.pruned),
            "selected": members.isin(self.selected),
            "weight": self.weights,
        }
        return pd.DataFrame(columns, index=members)

    def __repr__(self) -> str:
        likeliest = np.argsort(-self.probabilities, kind="stable")
        shares = [f"{self.classes[at]} {self.probabilities[at]:.2f}" for at in likeliest]
        nearest = zip(self.neighbors, self.distances, strict=True)
        lines = [
            f"{self.label}: {_ROUTES[self.route]}",
            f"  probabilities  {_listed(shares)}",
            f"  neighbors      {_listed([f'{row} at {gap:.3g}' for row, gap in nearest])}",
            f"  hardness       {self.hardness:.2f}",
        ]
        if len(self.votes):
            lines.append(
                f"  members        {len(self.selected)} of {len(self.votes)} selected, "
                f"{len(self.pruned)} pruned"
            )
        heaviest = self.selected[np.argsort(-self.weights[self.selected], kind="stable")]
        lines += [
            f"    member {member} votes {self.votes[member]} with competence "
            f"{self.competences[member]:.3g} and weight {self.weights[member]:.2f}"
            for member in heaviest[:_SHOWN]
        ]
        if len(heaviest) > _SHOWN:
            lines.append(f"    and {len(heaviest) - _SHOWN} more")
        return "\n".join(lines)


class Explanations(list[Explanation]):
    """A list with one `Explanation` per row."""

    def to_frame(self) -> "DataFrame":
        """A pandas table with one row per explanation."""
        import pandas as pd

        return pd.DataFrame([vars(record) for record in self]).drop(columns="classes")

    def __repr__(self) -> str:
        shown = [f"row {row}, {record!r}" for row, record in enumerate(self[:_SHOWN])]
        if len(self) > _SHOWN:
            shown.append(f"and {len(self) - _SHOWN} more rows")
        return "\n".join(shown)


def _listed(items: list[str]) -> str:
    return ", ".join(items[:_SHOWN]) + (", ..." if len(items) > _SHOWN else "")
