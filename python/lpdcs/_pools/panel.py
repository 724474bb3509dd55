"""A fitted pool, ready to answer: its copies in the engine, and its other members in Python."""

from functools import cached_property
from typing import Any

import numpy as np

from .. import _core
from .._estimator import check_names
from .._input import Array, Floats, Target, as_labels, as_rows, is_frame, row_count, take_rows
from .copying import copy_member, is_copyable
from .unpacking import describe, unpack

CHUNK = 4096


class Panel:
    """The members of a fitted pool, checked against data like X with these labels."""

    def __init__(self, pool: Any, X: Any, target: Target) -> None:
        self.steps, ensemble, self.members = unpack(pool)
        seen = self._transform(take_rows(X, slice(0, 1))) if self.steps else X
        shape: Any = getattr(seen, "shape", ())
        self.width = int(shape[1]) if len(shape) == 2 else 0
        self._check_columns(ensemble, seen)
        self.classes = self._unite_classes(X, target)

    @cached_property
    def copies(self) -> list[_core.Member | None]:
        return [
            copy_member(member, self.classes, self.width) if self.width else None
            for member in self.members
        ]

    @cached_property
    def engine(self) -> _core.Pool:
        return self.for_engine(self.width, with_copies=True)

    def __getstate__(self) -> dict[str, Any]:
        return {k: v for k, v in vars(self).items() if k not in ("copies", "engine")}

    def for_engine(self, width: int, with_copies: bool) -> _core.Pool:
        members = [
            (with_copies and copy)
            or _core.Member.hosted(hasattr(member.estimator, "predict_proba"))
            for member, copy in zip(self.members, self.copies, strict=True)
        ]
        return _core.Pool(members, width, Target(self.classes, np.empty(0, np.intp)).for_engine())

    def first_in_python(self) -> str | None:
        left = (at for at, copy in enumerate(self.copies) if copy is None)
        return next((describe(at, self.members[at]) for at in left), None)

    def answer(
        self, X: Any, labels: Array, probabilities: Floats | None, by_predict: bool = True
    ) -> None:
        """Fill in the wanted labels, and the probabilities beside them.

        Unless `by_predict`, a label is the likeliest class, which saves a call to the member.
        """
        X = self._transform(X)
        copied = [at for at, copy in enumerate(self.copies) if copy is not None]
        if (labels[:, copied] == _core.WANTED).any() and not hasattr(X, "tocsr"):
            rows = as_rows(X)
            # Copies know nothing of gaps, which some members handle themselves.
            if np.isfinite(rows).all():
                self.engine.answer(rows, labels, probabilities)

        wanted = labels == _core.WANTED
        for at in np.flatnonzero(wanted.any(axis=0)).tolist():
            asked = np.flatnonzero(wanted[:, at])
            rows = take_rows(X, asked)
            if probabilities is not None:
                probabilities[asked, at] = self._probabilities(at, rows, len(asked))
            if probabilities is None or by_predict:
                labels[asked, at] = self._labels(at, rows, len(asked))
            else:
                labels[asked, at] = probabilities[asked, at].argmax(axis=1)

    def labels(self, X: Any) -> Array:
        """Every member's class index for every row."""
        labels = np.full((row_count(X), len(self.members)), _core.WANTED, np.int16)
        self.answer(X, labels, None)
        return labels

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

    def _unite_classes(self, X: Any, target: Target) -> Array:
        theirs: set[Any] = set()
        for member in self.members:
            own = member.classes()
            theirs.update(member.predict(self._transform(X)) if own is None else own)
        known, ours = target.classes, set(target.classes)
        if theirs <= ours:
            return known
        extra = np.unique(as_labels(np.array([*theirs], object)))
        if (
            (extra.dtype.kind in "OSU") != (known.dtype.kind in "OSU")
            or (len(ours) > 1 and len(theirs) > 1 and theirs.isdisjoint(ours))
            or (theirs == set(range(len(ours))) and self._answers_in_codes(X, target))
        ):
            raise ValueError(
                f"the pool's labels {extra[:10].tolist()} do not match those of y, "
                f"{known[:10].tolist()}. If the members come from an ensemble's estimators_, "
                "pass the ensemble itself: it holds their label coding"
            )
        united = np.union1d(known, extra)
        return (
            united.astype(known.dtype) if set(united.astype(known.dtype)) == set(united) else united
        )

    def _answers_in_codes(self, X: Any, target: Target) -> bool:
        """Whether the answers 0, 1, ... fit y no worse as positions among its classes."""
        labels = target.classes[target.indices]
        rows = np.flatnonzero(np.isin(labels, np.arange(len(target.classes))))[:CHUNK]
        if len(rows) == 0:
            return False
        seen = self._transform(take_rows(X, rows))
        said = np.array([member.predict(seen) for member in self.members])
        return bool((said == target.indices[rows]).sum() >= (said == labels[rows]).sum())

    def _check_columns(self, ensemble: Any, seen: Any) -> None:
        """Make the checks that the copied members would have made themselves."""
        names = list(seen.columns) if is_frame(seen) else []
        whole = [m.estimator for m in self.members if m.columns is None and is_copyable(m)]
        for fitted in [ensemble, *whole] if any(map(is_copyable, self.members)) else []:
            expected = getattr(fitted, "n_features_in_", self.width)
            if expected != self.width:
                raise ValueError(f"X has {self.width} features, but the pool expects {expected}")
            check_names(
                names, list(getattr(fitted, "feature_names_in_", [])), "the pool was fitted on"
            )
