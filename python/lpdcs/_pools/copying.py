"""A fitted pool as the engine's record of it."""

from collections.abc import Callable, Collection, Sequence
from typing import Any, TypeVar

import numpy as np

from .. import _core
from .._labels import name_classes
from .._tables import Table
from .._types import Array
from .native import LinearMember
from .readers import Chain, Column, Columns, NotCopyableError, read_member, read_steps, reader_of
from .readers.models import linear, linear_link, linear_weights
from .readers.trees import check_fitted_trees, is_bare_tree
from .unpacking import Member

Record = dict[str, Any]
_Result = TypeVar("_Result")


def is_copyable(member: Member) -> bool:
    """Whether it is of a kind that has a reader, which may still decline."""
    estimator = member.estimator
    return isinstance(estimator, LinearMember) or reader_of("model", estimator) is not None


def hosted(member: Member) -> Record:
    return {"kind": "host", "has_probabilities": hasattr(member.estimator, "predict_proba")}


def _attempt(read: Callable[[], _Result]) -> _Result:
    """Readers rely on other libraries' private attributes, which any release may change."""
    try:
        return read()
    except (AttributeError, LookupError, RecursionError, TypeError, ValueError) as error:
        raise NotCopyableError(f"reading it failed with {error!r}") from error


class Copier:
    """Copies members for rows like those of `table`, which first pass through `steps`.

    Raises `NotCopyableError` if the steps cannot be copied.
    """

    def __init__(
        self, table: Table, steps: list[Any], members: Sequence[Member], classes: Array
    ) -> None:
        self._members, self._classes = members, classes
        # Our own pools' members read categories by their positions in a list of their own.
        ours = [own["schema"] for member in members if (own := _input_of(member))]
        self._their_schema = ours[0] if ours and not steps else None
        self._columns = _columns_of(table, self._their_schema)
        self._steps: Chain
        self._seen: Columns
        self._steps, self._seen = _attempt(lambda: read_steps(steps, self._columns))
        self._sees_numbers = all(column.holds_numbers for column in self._seen)

    def copy(self, member: Member) -> Record:
        """Raises `NotCopyableError` if it cannot be copied."""
        return _attempt(lambda: self._copy(member))

    def pool(self, copies: Sequence[Record], places: Collection[int] | None = None) -> Record:
        """The pool of these copies, one for each member; or of those at `places` alone."""
        chosen = range(len(copies)) if places is None else places
        numbers: dict[int, int] = {}
        inputs, encodings = [], []
        for at in chosen:
            reads = _input_of(self._members[at]) if copies[at]["kind"] != "host" else None
            if reads and id(reads) not in numbers:
                encodings += reads["encodings"]
                numbers[id(reads)] = len(encodings)
            inputs.append(numbers.get(id(reads), 0))
        record = {
            "classes": name_classes(self._classes),
            "columns": len(self._columns),
            "members": [copies[at] for at in chosen],
            "inputs": inputs,
            "encodings": encodings,
        }
        if all(copies[at]["kind"] == "host" for at in chosen):
            return record
        return record | {"steps": self._steps, "schema": self._schema()}

    def _schema(self) -> list[Record]:
        """Ask for it last: readers add the categories that their models know."""
        if self._their_schema is None and all(column.holds_numbers for column in self._columns):
            return []
        names = [own["name"] for own in self._their_schema or []] or [""] * len(self._columns)
        return [
            {"name": name, "kind": column.kind, "categories": list(column.codes)}
            for name, column in zip(names, self._columns, strict=True)
        ]

    def _copy(self, member: Member) -> Record:
        model, labels = member.estimator, member.classes()
        if labels is None or not is_copyable(member):
            raise NotCopyableError(f"the engine has no form for {type(model).__name__}")
        own = self._classes.searchsorted(labels)
        if isinstance(model, LinearMember):
            self._check_input(member)
            return model.record(own)
        # The engine answers for all of these at once.
        if self._sees_numbers and reader_of("model", model) is linear:
            return _linear(member, len(self._seen)) | {"classes": own}
        if self._sees_numbers and is_bare_tree(model):
            return _tree(member) | {"classes": own}
        copy = read_member(member, self._seen)
        return {
            "kind": "chain",
            "classes": own,
            "scores": copy.scores,
            "vote": copy.vote,
            "probabilities": copy.probabilities or [],
            "has_probabilities": hasattr(model, "predict_proba"),
        }

    def _check_input(self, member: Member) -> None:
        reads = _input_of(member)
        if reads and self._their_schema is not None:
            fits = reads["schema"] is self._their_schema or reads["schema"] == self._their_schema
        else:
            kinds = {column["kind"] for column in reads["schema"]} if reads else set()
            fits = self._sees_numbers and kinds <= {"number", "code"}
        if not fits or member.columns is not None:
            raise NotCopyableError("it reads other columns than the rest of the pool")


def _input_of(member: Member) -> Record | None:
    return member.estimator.input if isinstance(member.estimator, LinearMember) else None


def _columns_of(table: Table, schema: list[Record] | None) -> list[Column]:
    described = schema or [{"kind": kind, "categories": []} for kind in _core.kinds_of(table)]
    categorical = set(table.categorical)
    return [
        Column(
            table.names[at] if table.names else at,
            own["kind"],
            {text: code for code, text in enumerate(own["categories"])},
            at in categorical,
        )
        for at, own in enumerate(described)
    ]


def _linear(member: Member, width: int) -> Record:
    model = member.estimator
    weights = linear_weights(model)
    biases = np.zeros(len(weights)) + model.intercept_
    if member.columns is not None:
        # A column drawn twice counts twice.
        subset, weights = weights, np.zeros((len(weights), width))
        np.add.at(weights.T, member.columns, subset.T)
    link, factor = linear_link(model)
    return {"kind": "linear", "weights": factor * weights, "biases": factor * biases, "link": link}


def _tree(member: Member) -> Record:
    check_fitted_trees([member.estimator])
    tree = member.estimator.tree_
    feature = tree.feature
    if member.columns is not None:
        feature = member.columns[np.maximum(feature, 0)]
    left = tree.children_left
    return {
        "kind": "tree",
        "features": feature,
        "thresholds": tree.threshold,
        "left": left,
        "right": tree.children_right,
        "gaps_go_left": tree.missing_go_to_left,
        "probabilities": tree.value[left < 0],
    }
