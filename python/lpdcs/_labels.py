"""The caller's y, as the engine reads it."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import check_array, column_or_1d
from sklearn.utils.multiclass import check_classification_targets

from . import _core
from ._types import Array


def encode_text(text: Any) -> bytes:
    return bytes(text) if isinstance(text, bytes) else str(text).encode(errors="surrogatepass")


class Target(NamedTuple):
    """The sorted distinct labels, and each row's position among them."""

    classes: Array
    indices: NDArray[np.intp]

    def for_engine(self) -> _core.Labels:
        named = name_classes(self.classes)
        return _core.Labels(self.indices, named["names"], named["are_integers"])


def name_classes(classes: Array) -> dict[str, Any]:
    """The engine's record of the classes."""
    classes = classes.astype(np.int64) if classes.dtype.kind == "m" else classes
    return {"names": [*map(encode_text, classes)], "are_integers": classes.dtype.kind in "iu"}


def _is_text(labels: Array) -> bool:
    kinds = {*map(type, labels)}
    are_text = {issubclass(kind, str) for kind in kinds}
    if len(are_text) > 1 or type(None) in kinds:
        found = ", ".join(sorted(kind.__name__ for kind in kinds))
        raise ValueError(f"y has missing labels or mixes label types: {found}")
    return True in are_text


def as_labels(y: Any) -> Array:
    if y is None:
        raise ValueError("fit requires y to be passed, but the target y is None")
    if isinstance(y, np.ma.MaskedArray) and np.any(y.mask):
        raise ValueError("y has missing labels: masked values")
    if type(y) is not np.ndarray or y.ndim != 1:
        given, y = y, column_or_1d(np.asarray(y), warn=True)
        if isinstance(given, list | tuple) and y.dtype.kind == "U":
            # NumPy has turned any number or NaN among them into text.
            _is_text(np.array(given, object).ravel())
    if y.dtype.kind in "OT":
        if _is_text(y):
            y = y.astype(object)
        else:
            y = np.array(y.tolist())
            check_classification_targets(y)
    elif y.dtype.kind in "fc":
        check_classification_targets(check_array(y, ensure_2d=False, input_name="y"))
    elif y.dtype.kind in "mM" and np.isnat(y).any():
        raise ValueError("y has missing labels: NaT")
    labels: Array = y
    return labels


def as_target(y: Any) -> Target:
    labels = as_labels(y)
    # Counting finds small integers much faster than sorting does.
    if (
        labels.dtype.kind in "biu"
        and labels.size
        and 0 <= labels.min() <= labels.max() < len(labels)
    ):
        numbers = labels.astype(np.intp, copy=False)
        is_class = np.bincount(numbers) > 0
        classes = np.flatnonzero(is_class).astype(labels.dtype)
        return Target(classes, (is_class.cumsum() - 1)[numbers])
    # And hashing finds a few distinct Python strings.
    classes = np.unique(np.array([*{*labels}], object) if labels.dtype == object else labels)
    return Target(classes, np.searchsorted(classes, labels))
