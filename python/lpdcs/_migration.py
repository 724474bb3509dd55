"""Opening the pickles of version 0.1. This file is frozen.

Their engine model translates itself, as a version 1 file does. What is left is Python's part.
"""

from typing import Any

import numpy as np

from ._parameters import beyond_the_engine
from ._tables import as_rows
from ._types import Array, Floats


def upgrade_pickled(classifier: Any) -> None:
    state = vars(classifier)
    del state["_stands_alone"], state["_reads_arrays"]
    state["_names"] = list(state["feature_names_in_"]) if "feature_names_in_" in state else None
    state["_fitted_with"] = beyond_the_engine(state)
    if (layout := state.get("_layout")) is not None:
        state["_layout"].library = layout.library.__module__.partition(".")[0]


class FrameSpace:
    """The encoding that a selector learned for a mixed frame, which now serves as its `space`.

    The model's rows are stored in it, so it must go on reading a frame exactly as it did.
    """

    is_plain: bool
    numeric: list[Any]
    text: list[Any]
    medians: Floats
    encoder: Any

    def transform(self, frame: Any) -> Array:
        if not hasattr(frame, "columns"):
            if self.text:
                raise ValueError("X must be a data frame, as it was at fit: it has text columns")
            return as_rows(frame)
        parts = []
        if self.numeric:
            columns = (_numbers(frame[name]) for name in self.numeric)
            numbers = as_rows(frame) if self.is_plain else np.column_stack([*columns])
            parts.append(np.where(np.isnan(numbers), self.medians, numbers))
        if self.text:
            words = np.column_stack([_words(frame[name]) for name in self.text])
            parts.append(self.encoder.transform(words))
        return np.hstack(parts)


def _cells(column: Any) -> tuple[Array, Array]:
    present = ~np.asarray(column.isna() if hasattr(column, "isna") else column.is_null(), bool)
    return present, np.asarray(column.to_numpy())[present]


def _numbers(column: Any) -> Floats:
    present, values = _cells(column)
    if values.dtype.kind in "mM":
        values = values.astype(f"{values.dtype.kind}8[ms]")
    numbers = np.full(len(present), np.nan)
    numbers[present] = values.astype(np.float64)
    return numbers


def _words(column: Any) -> Array:
    present, values = _cells(column)
    words = np.full(len(present), None, object)
    words[present] = values.astype(str)
    return words
