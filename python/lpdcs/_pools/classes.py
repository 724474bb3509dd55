"""The classes of a model: those of y, and any more that its members know."""

from typing import Any

import numpy as np

from .._labels import Target, as_labels
from .._tables import take_rows
from .._types import Array
from .unpacking import Member

_ENOUGH_ROWS = 4096


def unite_classes(members: list[Member], X: Any, target: Target, transform: Any) -> Array:
    """Raises if some members' labels are of another coding than y's. They read `transform(X)`."""
    by_classes: dict[frozenset[Any], list[Member]] = {}
    seen = None
    for member in members:
        own = member.classes()
        if own is None:
            seen = transform(X) if seen is None else seen
            own = member.predict(seen)
        by_classes.setdefault(frozenset(own), []).append(member)
    known, ours = target.classes, set(target.classes)
    theirs = frozenset().union(*by_classes)
    if theirs <= ours:
        return known

    for labels, alike in by_classes.items():
        could_be_codes = _are_codes(labels) and len(labels) <= len(ours)
        if not labels <= ours and (
            any(_is_text(label) != (known.dtype.kind in "OSU") for label in labels)
            or (
                len(ours) > 1 and len(labels) > 1 and labels.isdisjoint(ours) and _are_codes(labels)
            )
            or (could_be_codes and _answer_in_codes(alike, X, target, transform))
        ):
            _refuse(labels, known)
    if len(ours) > 1 and len(theirs) > 1 and theirs.isdisjoint(ours):
        _refuse(theirs, known)
    united = np.union1d(known, as_labels(np.array([*theirs], object)))
    return united.astype(known.dtype) if set(united.astype(known.dtype)) == set(united) else united


def _is_text(label: Any) -> bool:
    return isinstance(label, str | bytes)


def _are_codes(labels: frozenset[Any]) -> bool:
    return labels == set(range(len(labels)))


def _answer_in_codes(members: list[Member], X: Any, target: Target, transform: Any) -> bool:
    """Whether the answers 0, 1, ... fit y no worse as positions among its classes."""
    labels = target.classes[target.indices]
    rows = np.flatnonzero(np.isin(labels, np.arange(len(target.classes))))[:_ENOUGH_ROWS]
    if len(rows) == 0:
        return False
    seen = transform(take_rows(X, rows))
    said = np.array([member.predict(seen) for member in members])
    return bool((said == target.indices[rows]).sum() >= (said == labels[rows]).sum())


def _refuse(labels: frozenset[Any], known: Array) -> None:
    shown = sorted((np.asarray(label).item() for label in labels), key=str)[:10]
    raise ValueError(
        f"the pool's labels {shown} do not match those of y, {known[:10].tolist()}. If the members "
        "come from an ensemble's estimators_, pass the ensemble itself: it holds their label coding"
    )
