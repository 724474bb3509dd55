"""Records from the engine's account of a group of rows, which comes a field at a time."""

from collections.abc import Iterator
from dataclasses import fields
from itertools import pairwise
from typing import Any

from .._types import Array
from .records import Explanation, Hyperplane

_FIELDS = [field.name for field in fields(Explanation)]
_NUMBERS = ("probabilities", "neighbors", "distances", "competences", "weights", "prior")
_MEMBERS = ("selected", "pruned")


def read_records(group: dict[str, Any], classes: Array) -> Iterator[Explanation]:
    """The engine names classes by position. A regressor has none."""
    columns = {name: _lists(group[name]) for name in _NUMBERS + _MEMBERS}
    if len(classes):
        columns["label"] = list(classes[group["label"]])
        columns["neighbor_labels"] = _lists(group["neighbor_labels"], classes)
        columns["votes"] = _lists(group["votes"], classes)
    else:
        columns["label"] = group["probabilities"]["values"].tolist()
        columns["neighbor_labels"] = _lists(group["neighbor_values"])
        columns["votes"] = _lists(group["member_values"])
    neighborhoods, outputs = group["neighborhoods"], len(classes) or 1
    columns |= {
        "classes": [classes] * len(group["route"]),
        "route": group["route"],
        "hardness": group["hardness"].tolist(),
        "hyperplanes": _hyperplanes(group["hyperplanes"], classes),
        "neighborhoods": _split(_lists(neighborhoods["rows"]), neighborhoods["ends"]),
        "parts": [shares.reshape(-1, outputs) for shares in _lists(group["parts"])],
        "part_names": group["part_names"],
    }
    return map(Explanation, *(columns[name] for name in _FIELDS if name in columns))


def _split(items: Any, ends: list[int]) -> list[Any]:
    return [items[first:end] for first, end in pairwise([0, *ends])]


def _lists(field: dict[str, Any], classes: Array | None = None) -> list[Any]:
    return _split(field["values"] if classes is None else classes[field["values"]], field["ends"])


def _hyperplanes(planes: dict[str, Any], classes: Array) -> list[list[Hyperplane]]:
    every = map(
        Hyperplane,
        _lists(planes["weights"]),
        planes["bias"].tolist(),
        classes[planes["negative"]],
        classes[planes["positive"]],
        planes["neighborhood"].tolist(),
    )
    return _split(list(every), planes["ends"])
