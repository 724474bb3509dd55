"""The engine's forms as plain records, and the phrases that several readers make of them.

`lpdcs/forms.hpp` says what each form does.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import prod
from typing import Any

import numpy as np

from ..._types import Array, Floats, is_gap

Form = dict[str, Any]
Chain = list[Form]

# A copy is dense, though its original may be sparse.
_MOST_FROM_SPARSE = 50_000_000


class NotCopyableError(Exception):
    """Says why a model has to stay in Python."""


@dataclass(frozen=True)
class Column:
    """What a reader knows of one column of the rows that reach its model."""

    name: Any = None
    kind: str = "number"
    # For text, the number that stands for each value. Readers add the values that they know.
    codes: dict[str, int] = field(default_factory=dict)
    # Whether the model finds it in a frame, with a categorical dtype.
    is_category: bool = False
    is_sparse: bool = False
    is_imputed: bool = False

    @property
    def holds_numbers(self) -> bool:
        return self.kind in ("number", "code")

    @cached_property
    def in_an_array(self) -> "Column":
        """Kept, since every member of an ensemble asks for it."""
        return replace(self, name=None, is_category=False)

    def code(self, value: Any) -> float:
        """The number that the engine holds for this value."""
        if self.holds_numbers and not isinstance(value, str):
            return float(value)
        # To the engine, empty text is a gap.
        if self.kind == "text" and isinstance(value, str) and value:
            return self.codes.setdefault(value, len(self.codes))
        raise NotCopyableError(f"it knows {value!r} as a value of column {self.name!r}")


Columns = Sequence[Column]


@dataclass(frozen=True)
class ChainModel:
    """A classifier. The other three chains each go on from `scores`."""

    scores: Chain
    # To one number for each class, of which the first largest wins.
    vote: Chain
    probabilities: Chain | None = None
    # To its `decision_function`.
    decision: Chain | None = None

    def behind(self, chain: Chain) -> "ChainModel":
        return replace(self, scores=chain + self.scores)


def require_numbers(columns: Columns) -> None:
    for column in columns:
        if not column.holds_numbers:
            raise NotCopyableError(f"it reads column {column.name!r}, which holds no numbers")


def reals(values: Any) -> Floats:
    if hasattr(values, "toarray"):
        if (count := prod(values.shape)) > _MOST_FROM_SPARSE:
            raise NotCopyableError(
                f"its sparse matrix would be {count:,} numbers once written out; "
                f"the limit for a copy is {_MOST_FROM_SPARSE:,}"
            )
        values = values.toarray()
    return np.ravel(values).astype(np.float64)


def integers(values: Any) -> Array:
    return np.ravel(values).astype(np.int32)


def select(columns: Any) -> Form:
    return {"kind": "select", "columns": integers(columns)}


def columnwise(operation: str, operands: Any) -> Form:
    return {"kind": "columnwise", "operation": operation, "operands": reals(operands)}


def link(function: str) -> Form:
    return {"kind": "link", "function": function}


def affine(weights: Any, biases: Any = 0) -> Form:
    """`weights` has a row for each input."""
    every_bias = np.zeros(np.shape(weights)[1]) + biases
    return {"kind": "affine", "weights": reals(weights), "biases": reals(every_bias)}


def join(branches: Iterable[Chain], adds: bool = False) -> Form:
    return {"kind": "join", "branches": list(branches), "adds": adds}


def lookup(
    at: int, column: Column, table: Mapping[Any, float], unseen: float | None, gap: float | None
) -> Form:
    """None for `unseen` or `gap` refuses such a row."""
    keys, values = reals([column.code(key) for key in table]), reals(list(table.values()))
    order = keys.argsort()
    others = {name: float(v) for name, v in (("unseen", unseen), ("gap", gap)) if v is not None}
    return {"kind": "lookup", "column": at, "keys": keys[order], "values": values[order], **others}


def category_numbers(columns: Columns, known: dict[int, Any], unseen: float | None) -> Chain:
    """Replace some columns' categories by their positions in a model's own lists."""
    rest = [at for at in range(len(columns)) if at not in known]
    require_numbers([columns[at] for at in rest])
    if not known:
        return []
    branches = []
    for at, own in known.items():
        positions = {value: n for n, value in enumerate(own) if not is_gap(value)}
        # To scikit-learn's encoders, None is a category like any other.
        gap = next((n for n, value in enumerate(own) if value is None), np.nan)
        branches.append([lookup(at, columns[at], positions, unseen, gap)])
    if rest:
        branches.append([select(rest)])
    return [join(branches), select(np.argsort([*known, *rest]))]


def complete(columns: Columns) -> Chain:
    """The start of a model that reads numbers and refuses gaps."""
    require_numbers(columns)
    return [link("no-gaps")]


def clipped(count: int, low: float, high: float) -> Chain:
    return [columnwise("at-least", [low] * count), columnwise("at-most", [high] * count)]


def both_shares() -> Form:
    """From the second of two probabilities to both."""
    return affine([[-1, 1]], [1, 0])


def second_above(threshold: float = 0, or_equal: bool = False) -> Form:
    """From one score to a vote between two classes."""
    return affine([[0, 1]], [np.nextafter(threshold, -np.inf) if or_equal else threshold, 0])


def from_logits(scores: Chain, count: int) -> ChainModel:
    """The classifier whose `count` scores are log odds: one for two classes, or one for each."""
    if count == 1:
        return ChainModel(scores, [second_above()], [link("logistic"), both_shares()], [])
    return ChainModel(scores, [], [link("softmax")], [])


def of_number(scores: Chain, is_log: bool = False) -> ChainModel:
    """The regressor with this one score, which stands as the probability of its one class."""
    return ChainModel([*scores, link("exp")] if is_log else scores, [], [])
