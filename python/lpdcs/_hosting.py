"""Queries of a model whose members may have to be called in Python."""

from numbers import Real
from typing import Any, cast

import numpy as np

from ._pools.hosting import FrameLayout
from ._pools.panel import Panel
from ._predictor import Predictor
from ._runtime import Host
from ._tables import Table, Values, as_numpy, is_frame, read_row


class Hosting(Predictor):
    # None unless a member runs in Python. An annotation would make it a parameter.
    _panel = cast("Panel | None", None)
    _layout = cast("FrameLayout | None", None)

    @property
    def python_members_(self) -> dict[int, str]:
        """The members that are called in Python, by position, and why the engine has no copy."""
        panel = self._fitted()._panel
        return dict(sorted(panel.in_python.items())) if panel else {}

    def _reads_x_in_python(self) -> bool:
        return self._panel is not None

    def _needs_python(self) -> bool:
        return self._reads_x_in_python() or bool(self._query_callbacks())

    def _query_callbacks(self) -> Host:
        """The other parts of a query that this model does in Python."""
        return {}

    def _query_table(self, X: Any) -> Table:
        return self._checked_table(X)

    def _holds_numbers(self) -> list[bool]:
        return [kind == "number" for kind in self._model.column_kinds()]

    def _for_members(self, X: Any, table: Table) -> Any:
        if is_frame(X) or type(X) is np.ndarray:
            return X
        return as_numpy(X, table)

    def _asking(self, X: Any) -> Host:
        return {} if self._panel is None else {"answer": self._panel.answering(X)}

    def _queries(self, X: Any) -> tuple[Values, Host | None]:
        if self._short_cut:
            return super()._queries(X)
        table = self._query_table(X)
        return table.values, self._query_callbacks() | self._asking(self._for_members(X, table))

    def _one_query(self, x: Any) -> tuple[Values, Host | None]:
        if self._short_cut:
            return super()._one_query(x)
        values = self._ordered_values(x)
        if not self._reads_x_in_python():
            return read_row(values, self._names), self._query_callbacks()
        if self._layout is None:
            return self._queries(np.array([values], None if _are_real(values) else object))
        return self._queries(self._layout.frame(values, self._holds_numbers()))

    def _check_saveable(self) -> None:
        if not self._short_cut:
            raise ValueError(
                f"a model file holds no code, and {self._first_in_python()}. "
                "Save this model with pickle instead"
            )

    def _first_in_python(self) -> str | None:
        return self._panel.first_in_python() if self._panel else None


def _are_real(values: list[Any]) -> bool:
    return all(isinstance(value, Real) for value in values)
