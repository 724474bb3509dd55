"""Estimator parameters as dataclass fields, each declared and documented once."""

import inspect
import textwrap
from dataclasses import dataclass, field, fields
from typing import Any, TypeVar, dataclass_transform

_Class = TypeVar("_Class", bound=type)

N_JOBS = "Threads to use, as in scikit-learn: None is one and -1 is all. No result depends on it."
SCALE = "Standardize columns before measuring distances. The model keeps taking raw rows."
VERBOSE = "Show a progress bar during fit and batch prediction."
RANDOM_STATE = "The seed of every random choice: an integer, a RandomState or None."
PAIR = """Which two class centroids each round of SGH separates: "nearest", or "farthest" as in the
    paper's text. They differ only with more than two classes."""


def param(*, default: Any, doc: str) -> Any:
    return field(default=default, metadata={"doc": " ".join(doc.split())})


def _doc_of(cls: type, name: str) -> str:
    """A subclass that only changes a default keeps its parent's text."""
    declared = (vars(base).get("__dataclass_fields__", {}).get(name) for base in cls.__mro__)
    return str(next(found.metadata["doc"] for found in declared if found and found.metadata))


@dataclass_transform(eq_default=False, field_specifiers=(param,))
def with_parameters(cls: _Class) -> _Class:
    """Write `__init__` and the docstring's Parameters section from the class's fields."""
    summary = inspect.cleandoc(cls.__doc__ or "")
    dataclass(repr=False, eq=False)(cls)
    lines = ["Parameters", "----------"]
    for declared in sorted(fields(cls), key=lambda declared: declared.kw_only is True):
        kind = inspect.formatannotation(declared.type)
        lines.append(f"{declared.name} : {kind}, default={declared.default!r}")
        lines += textwrap.wrap(
            _doc_of(cls, declared.name), 88, initial_indent="    ", subsequent_indent="    "
        )
    description, heading, rest = summary.partition("\n\nAttributes\n")
    cls.__doc__ = description + "\n\n" + "\n".join(lines) + heading + rest
    return cls
