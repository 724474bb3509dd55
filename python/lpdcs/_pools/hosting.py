"""What a model keeps about members that live in Python: their input and their names."""

from collections import Counter
from typing import Any

import narwhals as nw

from .._labels import encode_text
from .training import class_name


class FrameLayout:
    """Enough of a frame to put one row into another like it."""

    def __init__(self, frame: Any) -> None:
        wrapped = nw.from_native(frame, eager_only=True)
        self.library, self.names = wrapped.implementation.value, wrapped.columns
        # A member may read a category by its position in the dtype.
        dtypes = zip(self.names, getattr(frame, "dtypes", self.names), strict=True)
        self.categories = {name: dtype for name, dtype in dtypes if hasattr(dtype, "ordered")}

    def frame(self, values: list[Any], are_numbers: list[bool]) -> Any:
        columns = {
            name: [float("nan") if value is None and is_number else value]
            for name, value, is_number in zip(self.names, values, are_numbers, strict=True)
        }
        frame = nw.from_dict(columns, backend=self.library).to_native()
        return frame.astype(self.categories) if self.categories else frame


def member_names(members: list[Any]) -> list[bytes]:
    """Each one's class, and its position if others share it."""
    kinds = [class_name(member, last_step=True) for member in members]
    counts = Counter(kinds)
    return [encode_text(k if counts[k] == 1 else f"{k} {at}") for at, k in enumerate(kinds)]
