"""The caller's X and y, as the engine reads them. The engine itself refuses NaN and infinity."""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import check_array, column_or_1d
from sklearn.utils.multiclass import check_classification_targets

from . import _core

Rows: TypeAlias = NDArray[np.floating[Any]]
Floats: TypeAlias = NDArray[np.float64]
Array: TypeAlias = NDArray[Any]

_FLOATS = (np.dtype(np.float64), np.dtype(np.float32))
_SMALL_FRAME = 100_000


def is_plain(X: Any) -> bool:
    """Whether the engine can read X in place."""
    return (
        type(X) is np.ndarray
        and X.ndim == 2
        and X.dtype in _FLOATS
        and X.size > 0
        and X.flags.aligned
    )


def is_frame(X: Any) -> bool:
    return hasattr(X, "columns") and hasattr(X, "to_numpy")


def as_rows(X: Any) -> Rows:
    if is_frame(X) and X.shape[0] * X.shape[1] <= _SMALL_FRAME:
        # scikit-learn's look at each column's dtype costs far more than a small prediction.
        values = X.to_numpy()
        if values.dtype.kind in "fiub" or {*map(type, values.flat)} <= {float, int, bool}:
            X = values if values.dtype in _FLOATS else values.astype(np.float64)
    elif isinstance(X, np.ma.MaskedArray):
        X = np.ma.filled(X.astype(np.float64), np.nan)
    elif type(X) is np.ndarray and X.dtype.kind in "iub":
        X = X.astype(np.float64)
    if not is_plain(X):
        head = X.head(1).to_numpy() if is_frame(X) else X
        if isinstance(head, np.ndarray) and head.dtype.kind in "mM":
            raise TypeError("X holds dates or durations; convert them to numbers")
        X = check_array(X, dtype=list(_FLOATS), ensure_all_finite=False, input_name="X")
        X = X if is_plain(X) else np.array(X, np.float64)
    rows: Rows = X
    return rows


def row_count(X: Any) -> int:
    return int(X.shape[0]) if hasattr(X, "shape") else len(X)


def take_rows(X: Any, rows: slice | Array) -> Any:
    """Some rows, ascending, in X's own kind of container."""
    if not isinstance(rows, slice) and len(rows) == row_count(X):
        return X
    if isinstance(X, Sequence) and not isinstance(rows, slice):
        return [X[row] for row in rows]
    if hasattr(X, "tocsr"):
        return X.tocsr()[rows]
    return X.iloc[rows] if hasattr(X, "iloc") else X[rows]


def encode_text(text: Any) -> bytes:
    return bytes(text) if isinstance(text, bytes) else str(text).encode(errors="surrogatepass")


class Target(NamedTuple):
    """The sorted distinct labels, and each row's position among them."""

    classes: Array
    indices: NDArray[np.intp]

    def for_engine(self) -> _core.Labels:
        classes = self.classes.astype(np.int64) if self.classes.dtype.kind == "m" else self.classes
        names = [encode_text(label) for label in classes]
        return _core.Labels(self.indices, names, classes.dtype.kind in "iu")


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
    # Hashing finds a few distinct Python strings much faster than sorting does.
    classes = np.unique(np.array([*{*labels}], object) if labels.dtype == object else labels)
    return Target(classes, np.searchsorted(classes, labels))
