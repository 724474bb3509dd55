"""Reading fitted models as chains of the engine's forms. Importing a reader registers it."""

from . import boosters, models, nested  # noqa: F401
from .forms import Chain, Column, Columns, NotCopyableError
from .registry import reader_of
from .steps import read_steps
from .wrappers import read_member

__all__ = [
    "Chain",
    "Column",
    "Columns",
    "NotCopyableError",
    "read_member",
    "read_steps",
    "reader_of",
]
