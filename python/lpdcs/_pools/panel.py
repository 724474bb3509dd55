"""A fitted pool, ready to answer: its copies in the engine, and its other members in Python."""

from collections.abc import Callable
from functools import cached_property
from math import ceil
from typing import Any

import numpy as np

from .. import _core
from .._estimator import check_names
from .._labels import Target, name_classes
from .._tables import Table, column_names, read_queries, row_count, take_rows
from .._types import Array, Floats
from .checking import CheckedCopies
from .classes import unite_classes
from .copying import hosted, is_copyable
from .unpacking import ask_labels, ask_probabilities, describe, unpack

CHUNK = 4096
# A copy is compared with its original on about this many rows.
_SAMPLE_ROWS = 256


class Panel:
    """The members of a fitted pool, checked against data like X with these labels.

    `table` is X as the model reads it, unless the model reads something else.
    """

    def __init__(self, pool: Any, X: Any, target: Target, table: Table | None = None) -> None:
        self.steps, ensemble, self.members = unpack(pool)
        count = len(target.indices)
        self._sample = np.arange(0, count, ceil(count / _SAMPLE_ROWS))
        sample = take_rows(X, self._sample)
        seen = self._transform(sample)
        self._check_columns(ensemble, seen)
        self.classes = unite_classes(self.members, X, target, self._transform)
        checked = CheckedCopies(self.steps, self.members, self.classes, sample, seen, table)
        self.in_python, self.steps_in_python = checked.in_python, checked.steps_in_python
        self._record = checked.record
        self._votes = checked.votes
        if checked.engine is not None:
            self.engine = checked.engine
        self._is_direct = table is not None and not self.steps_in_python

    @cached_property
    def engine(self) -> _core.Pool:
        return _core.Pool(self._record or {})

    @property
    def stands_alone(self) -> bool:
        return self._is_direct and not self.in_python

    def __getstate__(self) -> dict[str, Any]:
        lasting = ("steps", "members", "classes", "in_python", "steps_in_python", "_record")
        return {name: getattr(self, name) for name in lasting}

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Version 0.1 pickled no copies, so its members answer for themselves.
        self.in_python = dict.fromkeys(range(len(state["members"])), "lpdcs 0.1 pickled it")
        self.steps_in_python = self._record = None
        vars(self).update(state)

    def hand_over_pool(self, width: int) -> _core.Pool:
        """The pool for a model of `width` columns. Python answers for those that need X itself.

        Call it once: the panel gives up the copies that the model can ask.
        """
        if self._is_direct and self._record:
            self._record = None
            pool: _core.Pool = vars(self).pop("engine")
            return pool
        members = [hosted(member) for member in self.members]
        return _core.Pool(
            {"classes": name_classes(self.classes), "columns": width, "members": members}
        )

    def first_in_python(self) -> str | None:
        """The first part of the pool that runs in Python, and why."""
        if self.steps_in_python:
            return f"a step of the pool runs only in Python: {self.steps_in_python}"
        at = min(self.in_python, default=None)
        if at is None:
            return None
        return f"{describe(at, self.members[at])} runs only in Python: {self.in_python[at]}"

    def answering(self, X: Any) -> Callable[[int, Array, Floats | None], None]:
        """The engine's callback, for a batch X."""

        def answer(first: int, labels: Array, probabilities: Floats | None) -> None:
            is_all = len(labels) == row_count(X)
            self.answer(
                X if is_all else take_rows(X, slice(first, first + len(labels))),
                labels,
                probabilities,
            )
            if hasattr(self, "_votes"):  # Only during a fit.
                here = (self._sample >= first) & (self._sample < first + len(labels))
                self._votes[here] = labels[self._sample[here] - first]

        return answer

    def take_sample_votes(self) -> tuple[Array, Array]:
        """Some rows of the selection set and all votes on them. The panel then notes no more."""
        return self._sample, vars(self).pop("_votes")

    def answer(self, X: Any, labels: Array, probabilities: Floats | None) -> None:
        """Fill in the wanted labels, and the probabilities beside them."""
        if self._record and not self.steps_in_python:
            self.engine.answer(read_queries(X).values, labels, probabilities)
        if not (labels == _core.WANTED).any():
            return
        X = self._transform(X)
        if self._record and self.steps_in_python:
            self.engine.answer(read_queries(X).values, labels, probabilities)

        wanted = labels == _core.WANTED
        for at in np.flatnonzero(wanted.any(axis=0)).tolist():
            asked = np.flatnonzero(wanted[:, at])
            member, rows = self.members[at], take_rows(X, asked)
            labels[asked, at] = ask_labels(at, member, rows, self.classes)
            if probabilities is not None:
                probabilities[asked, at] = ask_probabilities(at, member, rows, self.classes)

    def labels(self, X: Any) -> Array:
        """Every member's class index for every row."""
        labels = np.full((row_count(X), len(self.members)), _core.WANTED, np.int16)
        self.answer(X, labels, None)
        return labels

    def _transform(self, X: Any) -> Any:
        for step in self.steps:
            X = step.transform(X)
        return X

    def _check_columns(self, ensemble: Any, seen: Any) -> None:
        """Make the checks that the copied members would have made themselves."""
        shape: Any = getattr(seen.values if isinstance(seen, Table) else seen, "shape", ())
        width = shape[1] if len(shape) == 2 else None
        names = seen.names if isinstance(seen, Table) else column_names(seen)
        whole = [m.estimator for m in self.members if m.columns is None and is_copyable(m)]
        for fitted in [ensemble, *whole] if any(map(is_copyable, self.members)) else []:
            expected = getattr(fitted, "n_features_in_", 0) or width  # A copied CatBoost says 0.
            if width and expected != width:
                raise ValueError(f"X has {width} features, but the pool expects {expected}")
            if names and hasattr(fitted, "feature_names_in_"):
                check_names(names, list(fitted.feature_names_in_), "the pool was fitted on")
