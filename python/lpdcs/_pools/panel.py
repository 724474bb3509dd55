"""A fitted pool, ready to answer: its copies in the engine, and its other members in Python."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from math import ceil, prod
from typing import Any

import numpy as np
from sklearn import config_context

from .. import _core
from .._estimator import check_names
from .._labels import Target, name_classes
from .._tables import Table, column_names, read_queries, read_table, row_count, take_rows
from .._types import Array, Floats
from .classes import unite_classes
from .copying import Copier, Record, hosted, is_copyable
from .native import LinearMember
from .readers import NotCopyableError
from .remembering import remembering
from .unpacking import Member, as_array, describe, unpack

CHUNK = 4096
# A copy is compared with its original on about this many rows.
_SAMPLE_ROWS = 256
# With more probabilities than this on those rows, the copies give theirs one at a time.
_MOST_SHARES = 4_000_000
_TOLERANCE = 1e-6
# Given float32, an original rounds at every step, and its copy does not.
_FLOAT32_TOLERANCE = 1e-4
_FLOAT32_MAX = float(np.finfo(np.float32).max)
_UNREADABLE = "it reads a sparse matrix, or something else that is no table to the engine"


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
        self._votes = np.full((len(self._sample), len(self.members)), _core.WANTED, np.int16)

        # Why each member that has no copy has none.
        self.in_python: dict[int, str] = {}
        # Why Python has to run the steps, if it does. Then the copies read what those give.
        self.steps_in_python: str | None = None
        self._record: Record | None = None
        copier = self._copier(sample, seen, table)
        if copier is not None:
            self._copy(copier, seen if self.steps_in_python else sample, seen, table is not None)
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

    def for_model(self, width: int) -> _core.Pool:
        """The pool for a model of `width` columns. Python answers for those that need X itself."""
        if self._is_direct and self._record:
            self._record = None  # From now on the model asks the copies itself.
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
            if hasattr(self, "_votes"):
                here = (self._sample >= first) & (self._sample < first + len(labels))
                self._votes[here] = labels[self._sample[here] - first]

        return answer

    def sample_votes(self) -> tuple[Array, Array]:
        """Some rows of the selection set and all votes on them, once the model is fitted."""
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
            labels[asked, at] = self._labels(at, member, rows)
            if probabilities is not None:
                probabilities[asked, at] = self._probabilities(at, member, rows)

    def labels(self, X: Any) -> Array:
        """Every member's class index for every row."""
        labels = np.full((row_count(X), len(self.members)), _core.WANTED, np.int16)
        self.answer(X, labels, None)
        return labels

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
            votes = np.full(len(self._votes), _core.WANTED, np.int16)
            own = np.zeros((len(votes), len(self.classes)))
            _core.Pool(copier.pool(copies, [at])).answer(values, votes, own)
            return votes, own

        shape = (*self._votes.shape, len(self.classes))
        shares = np.zeros(shape) if foreign and prod(shape) <= _MOST_SHARES else None
        try:
            self._record = copier.pool(copies)
            self.engine.answer(values, self._votes, shares)
        except ValueError:
            shares = None
            self._ask_one_by_one(ask_alone, copies, is_models_table)
        if answered := [at for at in foreign if self._votes[0, at] >= 0]:
            each = (ask_alone(at)[1] if shares is None else shares[:, at] for at in answered)
            self._compare(answered, copies, seen, each)
        if dropped := [at for at in self.in_python if copies[at]["kind"] != "host"]:
            for at in dropped:
                copies[at] = hosted(self.members[at])
            self._record = copier.pool(copies)
            self.engine = _core.Pool(self._record)

    def _ask_one_by_one(
        self,
        ask_alone: Callable[[int], tuple[Array, Floats]],
        copies: list[Record],
        is_models_table: bool,
    ) -> None:
        """Find the copies that refuse these rows. Their originals will have their say."""
        self._votes[:] = _core.WANTED
        for at, copy in enumerate(copies):
            try:
                self._votes[:, at], _ = ask_alone(at)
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
                        said = self._probabilities(at, member, floats, check_input=False)
                    else:
                        said = self._probabilities(at, member, rows)
                    gap = np.abs(said - ours).max()
                    # A pool of one class predicts a number, which may be of any size.
                    size = np.abs(said).max() if len(self.classes) == 1 else 1
                    if not gap <= tolerance * size:
                        self.in_python[at] = f"its copy's probabilities differed by {gap:.2g}"
                        continue
                    if kind != "chain":
                        continue  # A linear model's or a tree's label is its likeliest class.
                if not np.array_equal(self._labels(at, member, rows), self._votes[:, at]):
                    self.in_python[at] = "its copy gave other labels"

    def _transform(self, X: Any) -> Any:
        for step in self.steps:
            X = step.transform(X)
        return X

    def _labels(self, at: int, member: Member, rows: Any) -> Array:
        said, count = member.predict(rows), row_count(rows)
        if len(said) != count:
            raise ValueError(f"{describe(at, member)} gave {len(said)} labels for {count} rows")
        indices = np.minimum(self.classes.searchsorted(said), len(self.classes) - 1)
        unknown = said[self.classes[indices] != said]
        if len(unknown):
            raise ValueError(f"{describe(at, member)} predicted {unknown[0]!r}, which is no class")
        return np.asarray(indices)

    def _probabilities(self, at: int, member: Member, rows: Any, **options: bool) -> Floats:
        own, count = member.classes(), row_count(rows)
        columns = np.arange(len(self.classes)) if own is None else self.classes.searchsorted(own)
        said = np.asarray(member.estimator.predict_proba(member.view(rows), **options))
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
