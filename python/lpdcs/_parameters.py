"""Estimator parameters as dataclass fields, each declared and documented once."""

import copy
import inspect
import textwrap
from collections.abc import Mapping
from dataclasses import Field, dataclass, field, fields
from typing import Any, TypeVar, dataclass_transform

from . import _core

_Class = TypeVar("_Class", bound=type)

# In place of a default: the parameter is an option of the engine, which has the only default.
ENGINE: Any = object()

N_JOBS = "Threads to use, as in scikit-learn: None is one and -1 is all. No result depends on it."
SCALE = """Standardize numbers and rein in wild ones before measuring distances. The model keeps
    taking raw rows."""
VERBOSE = "Show a progress bar during fit and batch prediction."
RANDOM_STATE = "The seed of every random choice: an integer, a RandomState or None."
PAIR = """Which two class centroids each round of SGH separates: "nearest", or "farthest" as in the
    paper's text. They differ only with more than two classes."""


def param(*, default: Any, doc: str, option: str = "") -> Any:
    """`option` is the engine's name for the parameter, if that differs."""
    about = {"doc": " ".join(doc.split()), "is_option": default is ENGINE, "option": option}
    return field(default=default, metadata=about)


def engine_options(estimator: Any) -> dict[str, Any]:
    """The estimator's parameters that the engine takes as they are, under its names."""
    return {option: getattr(estimator, name) for name, option in estimator._option_names.items()}


def beyond_the_engine(parameters: Mapping[str, Any]) -> dict[str, Any]:
    """What a model file must note of these parameters: the engine's options do not show it."""
    noted = {name: parameters[name] for name in ["dsel_size"] if name in parameters}
    if parameters.get("random_state", 0) is None:
        noted["random_state"] = None
    if parameters.get("scale") == "auto":
        noted["scale"] = "auto"
    if isinstance(parameters.get("pool"), str):
        noted["pool"] = parameters["pool"]
    return noted


def _take_engine_defaults(cls: Any) -> None:
    """Declare each of the engine's options again, with the default of `cls._method`."""
    declared: dict[str, Any] = {}
    for base in cls.__mro__[:0:-1]:
        declared |= vars(base).get("__dataclass_fields__", {})
    declared |= {name: value for name, value in vars(cls).items() if isinstance(value, Field)}
    annotations, cls._option_names = dict(inspect.get_annotations(cls)), {}
    for name, own in declared.items():
        if own.metadata.get("is_option"):
            option = cls._option_names[name] = own.metadata["option"] or name
            again, default = copy.copy(own), _core.DEFAULTS[cls._method][option]
            again.default = None if default == "none" else default
            annotations.setdefault(name, own.type)
            setattr(cls, name, again)
    cls.__annotations__ = annotations


@dataclass_transform(eq_default=False, field_specifiers=(param,))
def with_parameters(cls: _Class) -> _Class:
    """Write `__init__` and the docstring's Parameters section from the class's fields."""
    summary = inspect.cleandoc(cls.__doc__ or "")
    _take_engine_defaults(cls)
    dataclass(repr=False, eq=False)(cls)
    lines = ["Parameters", "----------"]
    for declared in sorted(fields(cls), key=lambda declared: declared.kw_only is True):
        kind = inspect.formatannotation(declared.type)
        lines.append(f"{declared.name} : {kind}, default={declared.default!r}")
        lines += textwrap.wrap(
            declared.metadata["doc"], 88, initial_indent="    ", subsequent_indent="    "
        )
    description, heading, rest = summary.partition("\n\nAttributes\n")
    cls.__doc__ = description + "\n\n" + "\n".join(lines) + heading + rest
    return cls
