"""Rebuilding an estimator around a model file."""

import json
from collections.abc import Iterator
from os import PathLike
from typing import Any

import numpy as np

from . import _core
from ._editing import ENNFilter
from ._parameters import beyond_the_engine
from ._predictor import Predictor
from ._types import Array


def load(path: str | PathLike[str]) -> Any:
    """Read a model file that was saved from Python or C++. No code in the file is run.

    Raises `ValueError` if the file is truncated, altered, of another kind or from a newer lpdcs.
    """
    model = _core.Model.load(path)
    try:
        return _estimator_for(model)
    except (ValueError, TypeError, LookupError, OverflowError, RecursionError) as error:
        raise ValueError(f"the model file is damaged: {error!r}") from error


def _estimator_for(model: _core.Model) -> Predictor:
    about = model.describe()
    # A C++ program may have left notes of its own, or none.
    notes = json.loads(about["notes"]) if about["notes"].startswith(b'{"estimator"') else {}
    label_dtype = notes.get("label_dtype", "int64" if about["are_integers"] else "U")
    classes = _classes(about["classes"], np.dtype(label_dtype))

    estimator = _class_for(about, notes)()
    parameters = _parameters(about, notes, classes)
    estimator.set_params(**{k: parameters[k] for k in estimator.get_params() if k in parameters})
    estimator._learn_columns(about["names"] or None, len(model.column_kinds()))
    if about["names"] and not notes.get("names_are_text", True):
        del estimator.feature_names_in_
    estimator._adopt(model, classes)
    return estimator


def _class_for(about: dict[str, Any], notes: dict[str, Any]) -> type[Predictor]:
    by_name = {cls.__name__: cls for cls in _subclasses(Predictor)}
    by_method = {vars(cls).get("_method"): cls for cls in by_name.values()}
    if about["kind"] != "selection":
        return by_method[about["kind"]]
    # Only the notes tell a FireDESClassifier from the method that it runs.
    return by_name[notes["estimator"]] if notes else by_method[about["parameters"]["method"]]


def _subclasses(base: type[Predictor]) -> Iterator[type[Predictor]]:
    for cls in base.__subclasses__():
        if cls.__module__.startswith("lpdcs."):
            yield cls
            yield from _subclasses(cls)


def _parameters(about: dict[str, Any], notes: dict[str, Any], classes: Array) -> dict[str, Any]:
    """The engine's options under Python's names, and what the notes add to them."""
    parameters: dict[str, Any] = about["parameters"]
    parameters["random_state"] = parameters.get("seed")
    if about["kind"] == "selection":
        parameters |= _selection_parameters(parameters)
    elif about["kind"] in ("adaptive", "regression"):
        parameters |= _adaptive_parameters(parameters, classes)
    noted = dict(notes.get("parameters", {}))
    of_the_run = {name: noted[name] for name in ("n_jobs", "verbose") if name in noted}
    return parameters | beyond_the_engine(noted) | of_the_run


def _adaptive_parameters(options: dict[str, Any], classes: Array) -> dict[str, Any]:
    weights = dict(zip(classes.tolist(), options["class_weight"].tolist(), strict=False))
    return {"pool": [], "class_weight": "balanced" if options["balanced"] else weights or None}


def _selection_parameters(options: dict[str, Any]) -> dict[str, Any]:
    dsel_filter = None if options["dsel_filter"] == "none" else options["dsel_filter"]
    enn = ENNFilter(options["filter_k"], options["filter_rule"])
    if dsel_filter == "enn" and vars(enn) != vars(ENNFilter()):
        dsel_filter = enn
    return {"dsel_filter": dsel_filter, "pct_classifiers": options["pct_accuracy"]}


def _decode(text: bytes) -> str:
    try:
        return text.decode(errors="surrogatepass")
    except UnicodeDecodeError:  # A C++ string can hold any bytes.
        return text.decode(errors="surrogateescape")


def _classes(names: list[bytes], dtype: np.dtype[Any]) -> Array:
    if dtype.itemsize > 16 or dtype.kind not in "biufmMOSU":
        raise ValueError(f"labels cannot have dtype {dtype}")
    if dtype.kind == "S":
        return np.array(names)
    texts = [_decode(name) for name in names]
    if dtype.kind == "b":
        return np.array([text == "True" for text in texts])
    return np.array([int(text) for text in texts] if dtype.kind in "ium" else texts, dtype)
