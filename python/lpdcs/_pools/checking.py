"""Copying a pool's members at fit, and keeping the copies that agree with their originals."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from math import prod
from typing import Any

import numpy as np
from sklearn import config_context

from .. import _core
from .._tables import Table, read_queries, read_table, row_count
from .._types import Array, Floats
from .copying import Copier, Record, hosted
from .native import LinearMember
from .readers import NotCopyableError
from .remembering import remembering
from .unpacking import Member, as_array, ask_labels, ask_probabilities

# With more probabilities than this on those rows, the copies give theirs one at a time.
_MOST_SHARES = 4_000_000
_TOLERANCE = 1e-6
# Given float32, an original rounds at every step, and its copy does not.
_FLOAT32_TOLERANCE = 1e-4
_FLOAT32_MAX = float(np.finfo(np.float32).max)
_UNREADABLE = "it reads a sparse matrix, or something else that is no table to the engine"


class CheckedCopies:
    """Copies of `members`, tried on the rows of `sample`, which the `steps` turn into `seen`.

    `table` is all the rows as the model reads them, unless the model reads something else.
    """

    def __init__(
        self,
        steps: list[Any],
        members: list[Member],
        classes: Array,
        sample: Any,
        seen: Any,
        table: Table | None,
    ) -> None:
        self.steps, self.members, self.classes = steps, members, classes
        # The copies' labels for the sample.
        self.votes = np.full((row_count(sample), len(members)), _core.WANTED, np.int16)
        # Why each member that has no copy has none.
        self.in_python: dict[int, str] = {}
        # Why Python has to run the steps, if it does. Then the copies read what those give.
        self.steps_in_python: str | None = None
        self.record: Record | None = None
        self.engine: _core.Pool | None = None
        copier = self._copier(sample, seen, table)
        if copier is not None:
            self._copy(copier, seen if self.steps_in_python else sample, seen, table is not None)

    def _copier(self, sample: Any, seen: Any, table: Table | None) -> Copier | None:
        """One that copies the steps too, if it can. None if the engine cannot read the rows."""
        try:
            return Copier(table or _table_of(sample), self.steps, self.members, self.classes)
        except NotCopyableError as error:
            reason = str(error)
        if self.steps:
            self.steps_in_python = reason
            with suppress(NotCopyableError):
                return Copier(_table_of(seen), [], self.members, self.classes)
        self.in_python = dict.fromkeys(range(len(self.members)), _UNREADABLE)
        return None

    def _copy(self, copier: Copier, sample: Any, seen: Any, is_models_table: bool) -> None:
        """Keep the copies that answer on `sample` as their originals do on `seen`."""
        copies = []
        for at, member in enumerate(self.members):
            try:
                copies.append(copier.copy(member))
            except NotCopyableError as error:
                self.in_python[at] = str(error)
                copies.append(hosted(member))
        if len(self.in_python) == len(self.members):
            return
        values = read_queries(sample).values
        foreign = [
            at
            for at, member in enumerate(self.members)
            if at not in self.in_python
            and (self.steps or not isinstance(member.estimator, LinearMember))
        ]

        def ask_alone(at: int) -> tuple[Array, Floats]:
            votes = np.full(len(self.votes), _core.WANTED, np.int16)
            own = np.zeros((len(votes), len(self.classes)))
            _core.Pool(copier.pool(copies, [at])).answer(values, votes, own)
            return votes, own

        shape = (*self.votes.shape, len(self.classes))
        shares = np.zeros(shape) if foreign and prod(shape) <= _MOST_SHARES else None
        try:
            self.record = copier.pool(copies)
            self.engine = _core.Pool(self.record)
            self.engine.answer(values, self.votes, shares)
        except ValueError:
            shares = None
            self._ask_one_by_one(ask_alone, copies, is_models_table)
        if answered := [at for at in foreign if self.votes[0, at] >= 0]:
            each = (ask_alone(at)[1] if shares is None else shares[:, at] for at in answered)
            self._compare(answered, copies, seen, each)
        if dropped := [at for at in self.in_python if copies[at]["kind"] != "host"]:
            for at in dropped:
                copies[at] = hosted(self.members[at])
            self.record = copier.pool(copies)
            self.engine = _core.Pool(self.record)

    def _ask_one_by_one(
        self,
        ask_alone: Callable[[int], tuple[Array, Floats]],
        copies: list[Record],
        is_models_table: bool,
    ) -> None:
        """Find the copies that refuse these rows. Their originals will have their say."""
        self.votes[:] = _core.WANTED
        for at, copy in enumerate(copies):
            try:
                self.votes[:, at], _ = ask_alone(at)
            except ValueError as error:
                # For the other kinds, the model's own fit will name the column with the gap.
                if copy["kind"] == "chain" or self.steps or not is_models_table:
                    self.in_python[at] = f"its copy failed: {error}"

    def _compare(
        self, places: list[int], copies: list[Record], seen: Any, shares: Iterable[Floats]
    ) -> None:
        """`shares` has the probabilities of the copy at each of `places`."""
        rows = (
            as_array(seen)
            if all(self.members[at].takes_array for at in places) and not hasattr(seen, "tocsr")
            else seen
        )
        # A tree spends far longer on checking its input than on these few rows.
        is_plain = isinstance(rows, np.ndarray) and rows.dtype.kind == "f"
        floats = rows.clip(-_FLOAT32_MAX, _FLOAT32_MAX).astype(np.float32) if is_plain else None
        tolerance = _FLOAT32_TOLERANCE if _has_float32(seen) else _TOLERANCE
        with config_context(skip_parameter_validation=True, assume_finite=True):
            for at, ours in zip(places, shares, strict=True):
                member, kind = self.members[at], copies[at]["kind"]
                has_shares = hasattr(member.estimator, "predict_proba")
                if has_shares and kind == "chain":
                    member = replace(member, estimator=remembering(member.estimator))
                if has_shares:
                    if kind == "tree" and floats is not None:
                        said = ask_probabilities(
                            at, member, floats, self.classes, check_input=False
                        )
                    else:
                        said = ask_probabilities(at, member, rows, self.classes)
                    difference = np.abs(said - ours).max()
                    # A pool of one class predicts a number, which may be of any size.
                    size = np.abs(said).max() if len(self.classes) == 1 else 1
                    if not difference <= tolerance * size:
                        self.in_python[at] = (
                            f"its copy's probabilities differed by {difference:.2g}"
                        )
                        continue
                    if kind != "chain":
                        continue  # A linear model's or a tree's label is its likeliest class.
                if not np.array_equal(
                    ask_labels(at, member, rows, self.classes), self.votes[:, at]
                ):
                    self.in_python[at] = "its copy gave other labels"


def _table_of(X: Any) -> Table:
    try:
        table = read_table(X)
        _core.kinds_of(table)
    except (TypeError, ValueError) as error:
        raise NotCopyableError(_UNREADABLE) from error
    return table


def _has_float32(X: Any) -> bool:
    dtypes = X.dtypes if hasattr(X, "dtypes") else [getattr(X, "dtype", None)]
    return any(str(dtype).lower() == "float32" for dtype in dtypes)
