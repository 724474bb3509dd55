"""Getting a model's probabilities and its labels for the price of one pass."""

from typing import Any

import numpy as np


def remembering(model: Any) -> Any:
    """A twin whose `predict_proba` does not work out the same rows twice running.

    Most `predict` methods call it, and they still run as they are written.
    """
    twin = object.__new__(type(model))
    own = vars(twin)
    own.update(vars(model))
    if "steps" in own:
        *steps, (name, last) = model.steps
        own["steps"] = [*steps, (name, remembering(last))]
        return twin
    last_rows = last_answer = None

    def predict_proba(X: Any, **options: Any) -> Any:
        nonlocal last_rows, last_answer
        # LightGBM's `predict` spells out every option, as None, False or 0.
        if any(options.values()) or not _are_the_same(X, last_rows):
            last_rows, last_answer = X, model.predict_proba(X, **options)
        return last_answer

    own["predict_proba"] = predict_proba
    return twin


def _are_the_same(first: Any, second: Any) -> bool:
    if all(type(rows) is np.ndarray and rows.dtype.kind == "f" for rows in (first, second)):
        return first.dtype == second.dtype and np.array_equal(first, second, equal_nan=True)
    return first is second
