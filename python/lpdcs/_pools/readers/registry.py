"""Finding the reader for an object, without importing its library."""

from collections.abc import Callable
from functools import cache
from inspect import getattr_static
from typing import Any, TypeVar

from .forms import Chain, ChainModel, Columns, NotCopyableError

Reader = TypeVar("Reader", bound=Callable[..., Any])

_ANSWERING = ("predict", "predict_proba", "decision_function", "transform")
_READERS: dict[tuple[str, str], Callable[..., Any]] = {}


def reads(role: str, package: str, *classes: str) -> Callable[[Reader], Reader]:
    """Register the reader of some of a package's classes, as a "model" or as a "step"."""

    def register(reader: Reader) -> Reader:
        _READERS.update({(role, f"{package}.{name}"): reader for name in classes})
        return reader

    return register


@cache
def _reader_of_class(role: str, cls: type) -> Callable[..., Any] | None:
    """None unless the class answers with the very methods of one that has a reader."""
    for base in cls.__mro__:
        reader = _READERS.get((role, f"{base.__module__.partition('.')[0]}.{base.__name__}"))
        if reader and all(
            getattr_static(cls, name, None) is getattr_static(base, name, None)
            for name in _ANSWERING
        ):
            return reader
    return None


def reader_of(role: str, fitted: Any) -> Callable[..., Any] | None:
    reader = _reader_of_class(role, fitted.__class__)
    return reader if reader and vars(fitted).keys().isdisjoint(_ANSWERING) else None


def _read(role: str, fitted: Any, columns: Columns) -> Any:
    reader = reader_of(role, fitted)
    if reader is None:
        raise NotCopyableError(f"the engine has no form for {type(fitted).__name__}")
    return reader(fitted, columns)


def read_model(model: Any, columns: Columns) -> ChainModel:
    """A copy that answers in the order of the model's `classes_`."""
    copy: ChainModel = _read("model", model, columns)
    return copy


def read_step(step: Any, columns: Columns) -> tuple[Chain, Columns]:
    """A copy of a transformer, and the columns that it gives."""
    if step is None or step == "passthrough":
        return [], columns
    chain, result = _read("step", step, columns)
    return chain, result
