"""Getting a model's probabilities and its labels for the price of one pass."""

from collections.abc import Callable
from typing import Any

import numpy as np

# Most `predict` methods call the first. Those of naive Bayes share the other two with it.
_SHARED_WORK = ("predict_proba", "_check_X", "_joint_log_likelihood")


def remembering(model: Any) -> Any:
    """A twin that does not work out the same rows twice running.

    Its `predict` and `predict_proba` still run as they are written.
    """
    twin = object.__new__(type(model))
    own = vars(twin)
    own.update(vars(model))
    if "steps" in own:
        *steps, (name, last) = model.steps
        own["steps"] = [*steps, (name, remembering(last))]
        return twin
    for name in _SHARED_WORK:
        if hasattr(twin, name):
            own[name] = _keeping_last_answer(getattr(twin, name))
    return twin


def _keeping_last_answer(method: Callable[..., Any]) -> Callable[..., Any]:
    last_rows = last_answer = None

    def answer(X: Any, **options: Any) -> Any:
        nonlocal last_rows, last_answer
        # LightGBM's `predict` spells out every option, as None, False or 0.
        if any(options.values()) or not _are_the_same(X, last_rows):
            last_rows, last_answer = X, method(X, **options)
        return last_answer

    return answer


def _are_the_same(first: Any, second: Any) -> bool:
    if first is second:
        return True
    if all(type(rows) is np.ndarray and rows.dtype.kind == "f" for rows in (first, second)):
        # Equal bytes are far quicker to find than equal numbers with equal gaps.
        is_alike = (first.dtype, first.shape) == (second.dtype, second.shape)
        return bool(is_alike and first.tobytes() == second.tobytes())
    return False
