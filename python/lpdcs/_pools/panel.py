"""A fitted pool, ready to answer: its copies in the engine, and its other members in Python."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from sklearn import config_context

from .. import _core
from .._estimator import check_names
from .._labels import Target, name_classes
from .._tables import Table, column_names, read_queries, read_table, row_count, take_rows
from .._types import Array, Floats
from .classes import unite_classes
from .copying import Copy, copy_member, is_copyable
from .native import LinearMember
from .unpacking import as_array, describe, unpack

CHUNK = 4096
# A copy is compared with its original on about this many rows.
_SAMPLE_ROWS = 256
_TOLERANCE = 1e-6


class Panel:
    """The members of a fitted pool, checked against data like X with these labels.

    `table` is X as the model reads it, unless the model reads something else.
    """

    # The members that were not copied, or whose copies answered otherwise than they do.
    in_python: frozenset[int] = frozenset()

    def __init__(self, pool: Any, X: Any, target: Target, table: Table | None = None) -> None:
        self.steps, ensemble, self.members = unpack(pool)
        count = len(target.indices)
        self._sample = np.arange(0, count, -(-count // _SAMPLE_ROWS))
        self._is_direct = table is not None and not self.steps
        seen = self._transform(take_rows(X, self._sample))
        shape: Any = getattr(seen.values if isinstance(seen, Table) else seen, "shape", ())
        self.width = int(shape[1]) if len(shape) == 2 else 0
        self._check_columns(ensemble, seen)
        self.classes = unite_classes(self.members, X, target, self._transform)
        self._votes = np.full((len(self._sample), len(self.members)), _core.WANTED, np.int16)
        if any(map(is_copyable, self.members)):
            self._check_copies(seen, table if self._is_direct else None)

    @cached_property
    def copies(self) -> list[Copy | None]:
        return [
            copy_member(member, self.classes, self.width)
            if self.width and at not in self.in_python
            else None
            for at, member in enumerate(self.members)
        ]

    @cached_property
    def engine(self) -> _core.Pool:
        return self._for_engine(self.copies, self.width)

    @property
    def stands_alone(self) -> bool:
        return self._is_direct and all(self.copies)

    def __getstate__(self) -> dict[str, Any]:
        lasting = ("steps", "members", "width", "classes", "in_python")
        return {name: getattr(self, name) for name in lasting}

    def for_model(self, width: int) -> _core.Pool:
        """The pool for a model of `width` columns. Python answers for those that need X itself."""
        if self._is_direct and self.width == width:
            return self.engine
        return self._for_engine([None] * len(self.members), width)

    def first_in_python(self) -> str | None:
        left = (at for at, copy in enumerate(self.copies) if copy is None)
        return next((describe(at, self.members[at]) for at in left), None)

    def answering(self, X: Any) -> Callable[[int, Array, Floats | None], None]:
        """The engine's callback, for a batch X."""

        def answer(first: int, labels: Array, probabilities: Floats | None) -> None:
            is_all = len(labels) == row_count(X)
            self.answer(
                X if is_all else take_rows(X, slice(first, first + len(labels))),
                labels,
                probabilities,
            )
            if hasattr(self, "_votes"):
                here = (self._sample >= first) & (self._sample < first + len(labels))
                self._votes[here] = labels[self._sample[here] - first]

        return answer

    def sample_votes(self) -> tuple[Array, Array]:
        """Some rows of the selection set and all votes on them, once the model is fitted."""
        return self._sample, vars(self).pop("_votes")

    def answer(self, X: Any, labels: Array, probabilities: Floats | None) -> None:
        """Fill in the wanted labels, and the probabilities beside them."""
        X = self._transform(X)
        copied = [at for at, copy in enumerate(self.copies) if copy is not None]
        if (labels[:, copied] == _core.WANTED).any() and not hasattr(X, "tocsr"):
            self.engine.answer(read_queries(X).values, labels, probabilities)

        wanted = labels == _core.WANTED
        for at in np.flatnonzero(wanted.any(axis=0)).tolist():
            asked = np.flatnonzero(wanted[:, at])
            rows = take_rows(X, asked)
            labels[asked, at] = self._labels(at, rows, len(asked))
            if probabilities is not None:
                probabilities[asked, at] = self._probabilities(at, rows, len(asked))

    def labels(self, X: Any) -> Array:
        """Every member's class index for every row."""
        labels = np.full((row_count(X), len(self.members)), _core.WANTED, np.int16)
        self.answer(X, labels, None)
        return labels

    def _for_engine(self, copies: list[Copy | None], width: int) -> _core.Pool:
        state: dict[str, Any] = {"classes": name_classes(self.classes), "columns": width}
        places: dict[int, int] = {}
        members, inputs, encodings = [], [], []
        for member, copy in zip(self.members, copies, strict=True):
            has_probabilities = copy is None and hasattr(member.estimator, "predict_proba")
            members.append(copy or {"kind": "host", "has_probabilities": has_probabilities})
            reads = _input_of(member.estimator) if copy else None
            if reads and id(reads) not in places:
                state["schema"] = reads["schema"]
                encodings += reads["encodings"]
                places[id(reads)] = len(encodings)
            inputs.append(places.get(id(reads), 0))
        return _core.Pool(state | {"members": members, "inputs": inputs, "encodings": encodings})

    def _check_copies(self, seen: Any, table: Table | None) -> None:
        """Leave to Python each member whose copy could not read X, or answers otherwise."""
        everyone = range(len(self.members))
        if hasattr(seen, "tocsr") or not self.width:
            self._leave_to_python({*everyone})
            return
        has_only_numbers = (table or read_table(seen)).has_only_numbers()
        inputs = [_input_of(member.estimator) for member in self.members]
        # A pool has one list of categories.
        schema = next((reads["schema"] for reads in inputs if reads), None)
        self._leave_to_python(
            {
                at
                for at, reads in enumerate(inputs)
                if (reads["schema"] != schema if reads else not has_only_numbers)
            }
        )
        foreign = [
            at
            for at in everyone
            if self.copies[at] and not isinstance(self.members[at].estimator, LinearMember)
        ]
        shares = np.zeros((*self._votes.shape, len(self.classes))) if foreign else None
        try:
            self.engine.answer(read_queries(seen).values, self._votes, shares)
        except ValueError:
            # A gap that a copy cannot read. The model's own fit will name its column, or else the
            # originals will have their say.
            self._leave_to_python(set() if table else {*everyone})
            return
        if shares is not None:
            rows = as_array(seen) if all(self.members[at].takes_array for at in foreign) else seen
            with config_context(skip_parameter_validation=True):
                self._leave_to_python({at for at in foreign if not self._agrees(at, rows, shares)})

    def _agrees(self, at: int, rows: Any, shares: Floats) -> bool:
        # These classes' own `predict` is the argmax, so one call is enough.
        if not hasattr(self.members[at].estimator, "predict_proba"):
            return np.array_equal(self._labels(at, rows, len(shares)), self._votes[:, at])
        gaps = self._probabilities(at, rows, len(shares)) - shares[:, at]
        return bool(np.abs(gaps).max() <= _TOLERANCE)

    def _leave_to_python(self, members: set[int]) -> None:
        if not members <= self.in_python:
            self.in_python |= members
            vars(self).pop("copies", None)
            vars(self).pop("engine", None)

    def _transform(self, X: Any) -> Any:
        for step in self.steps:
            X = step.transform(X)
        return X

    def _labels(self, at: int, rows: Any, count: int) -> Array:
        member = self.members[at]
        said = member.predict(rows)
        if len(said) != count:
            raise ValueError(f"{describe(at, member)} gave {len(said)} labels for {count} rows")
        indices = np.minimum(self.classes.searchsorted(said), len(self.classes) - 1)
        unknown = said[self.classes[indices] != said]
        if len(unknown):
            raise ValueError(f"{describe(at, member)} predicted {unknown[0]!r}, which is no class")
        return np.asarray(indices)

    def _probabilities(self, at: int, rows: Any, count: int) -> Floats:
        member = self.members[at]
        own = member.classes()
        columns = np.arange(len(self.classes)) if own is None else self.classes.searchsorted(own)
        said = np.asarray(member.estimator.predict_proba(member.view(rows)))
        if said.shape != (count, len(columns)):
            raise ValueError(
                f"{describe(at, member)} gave probabilities of shape {said.shape}, "
                f"not {(count, len(columns))}"
            )
        aligned = np.zeros((count, len(self.classes)))
        aligned[:, columns] = said
        return aligned

    def _check_columns(self, ensemble: Any, seen: Any) -> None:
        """Make the checks that the copied members would have made themselves."""
        names = seen.names if isinstance(seen, Table) else column_names(seen)
        whole = [m.estimator for m in self.members if m.columns is None and is_copyable(m)]
        for fitted in [ensemble, *whole] if any(map(is_copyable, self.members)) else []:
            expected = getattr(fitted, "n_features_in_", self.width)
            if expected != self.width:
                raise ValueError(f"X has {self.width} features, but the pool expects {expected}")
            if names and hasattr(fitted, "feature_names_in_"):
                check_names(names, list(fitted.feature_names_in_), "the pool was fitted on")


def _input_of(estimator: Any) -> dict[str, Any] | None:
    return estimator.input if isinstance(estimator, LinearMember) else None
