"""Our own classifiers as members."""

from dataclasses import replace
from typing import Any

import numpy as np

from ... import _core
from .forms import ChainModel, Columns, NotCopyableError, category_numbers
from .registry import reads


@reads("model", "lpdcs", "Classifier")
def own_classifier(model: Any, columns: Columns) -> ChainModel:
    if model._needs_python():
        raise NotCopyableError("part of it runs in Python")
    member = _core.as_member(model._model)
    known = {}
    for at, (column, theirs) in enumerate(zip(columns, member["columns"], strict=True)):
        kind = theirs["kind"]
        if column.kind != kind and not (column.holds_numbers and kind in ("number", "code")):
            raise NotCopyableError(f"it reads column {column.name!r} as {kind}")
        if kind == "text":
            known[at] = theirs["categories"]
    # It reads times as they are.
    plain = [own if own.kind == "text" else replace(own, kind="number") for own in columns]
    nested = {"kind": "nested", "file": np.frombuffer(member["file"], np.uint8)}
    return ChainModel([*category_numbers(plain, known, -1), nested], [], [])
