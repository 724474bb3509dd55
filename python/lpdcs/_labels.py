"""The caller's y, as the engine reads it."""

import warnings
from decimal import Decimal
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import check_array, column_or_1d
from sklearn.utils.multiclass import check_classification_targets

from . import _core
from ._cells import lists_text
from ._types import Array, Floats, is_gap

_TO_THE_REGRESSOR = "To predict a number, use lpdcs.AdaptiveLocalPoolRegressor."
# An array of fixed-width text pads every label to the longest, so longer ones stay objects.
_LONGEST_PADDED = 100
# Numbers look like a quantity if there are more than scikit-learn expects of classes, for the rows;
# or if there are many, and some are far rarer than others.
_FEW_CLASSES = 10
_MANY_CLASSES = 20
_FEW_ROWS = 20
_RARE_ROWS = 3
_UNEVEN = 20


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


def _check_discrete(y: Array) -> None:
    try:
        check_classification_targets(y)
    except ValueError as error:
        if y.dtype.kind != "f":
            raise
        raise ValueError(f"{error} {_TO_THE_REGRESSOR}") from None


def _check_given(y: Any) -> None:
    if y is None:
        raise ValueError("fit requires y to be passed, but the target y is None")
    if isinstance(y, np.ma.MaskedArray) and np.any(y.mask):
        raise ValueError("y has missing labels: masked values")


def as_quantities(y: Any) -> Floats:
    """A gap becomes NaN, for the engine to name its row."""
    _check_given(y)
    values = column_or_1d(np.asarray(y, object if lists_text(y) else None), warn=True)
    if values.dtype.kind == "O":
        values = np.array([np.nan if is_gap(value) else value for value in values], object)
        strays = [value for value in values if not isinstance(value, Real | Decimal | np.bool_)]
    else:
        strays = [] if values.dtype.kind in "fiub" else values[:1].tolist()
    if strays:
        raise ValueError(
            f"y must hold numbers, but has {strays[0]!r}. "
            "Convert it, or for labels use AdaptiveLocalPoolClassifier"
        )
    return np.asarray(values, np.float64)


def _listed_text(y: Any) -> Array:
    labels = np.array(y, object)
    is_text = _is_text(labels.ravel())
    return labels if is_text and max(map(len, labels.flat)) > _LONGEST_PADDED else np.asarray(y)


def as_labels(y: Any) -> Array:
    _check_given(y)
    if type(y) is not np.ndarray or y.ndim != 1:
        y = column_or_1d(_listed_text(y) if lists_text(y) else np.asarray(y), warn=True)
    if y.dtype.kind in "OT":
        if _is_text(y):
            y = y.astype(object)
        else:
            _check_discrete(y := np.array(y.tolist()))
    elif y.dtype.kind in "fc":
        _check_discrete(check_array(y, ensure_2d=False, input_name="y"))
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
    if labels.dtype != object:
        classes = np.unique(labels)
        return Target(classes, np.searchsorted(classes, labels))
    # And hashing finds a few distinct Python strings.
    classes = np.unique(np.array([*{*labels}], object))
    places = {label: at for at, label in enumerate(classes)}
    return Target(classes, np.fromiter(map(places.__getitem__, labels), np.intp, len(labels)))


def _looks_like_a_quantity(target: Target) -> bool:
    classes, rows = len(target.classes), len(target.indices)
    if target.classes.dtype.kind not in "fiu" or classes <= _FEW_CLASSES:
        return False
    sizes = np.bincount(target.indices)
    has_tails = sizes.min() <= _RARE_ROWS or sizes.max() > _UNEVEN * sizes.min()
    return bool(classes > _MANY_CLASSES and has_tails) or 2 * classes > rows > _FEW_ROWS


def as_classes(y: Any) -> Target:
    """As `as_target`, with a warning where y looks like a quantity."""
    target = as_target(y)
    if _looks_like_a_quantity(target):
        warnings.warn(
            f"y has {len(target.classes)} different numbers in {len(target.indices)} rows, and "
            f"each becomes a class. It could represent a regression problem. {_TO_THE_REGRESSOR}",
            stacklevel=3,
        )
    return target
