"""Pipelines, raw tables and single rows, as the displays need them."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Self

import narwhals as nw
import numpy as np

from .._classifier import Classifier
from .._estimator import Estimator
from .._pools.hosting import FrameLayout
from .._tables import as_rows, column_names, is_frame, row_count
from .._types import Floats

OTHER_DATA = "X and y must be the data that the estimator was fitted to"


def last_step(estimator: Any, *tables: Any) -> tuple[Any, ...]:
    """A Pipeline's model, and each table as that model sees it. Others are their own last step."""
    from sklearn.pipeline import Pipeline

    while isinstance(estimator, Pipeline):
        for _, step in estimator.steps[:-1]:
            if hasattr(step, "transform"):  # Samplers act only during fit.
                tables = tuple(map(step.transform, tables))
        estimator = estimator[-1]
    return estimator, *tables


def one_row_like(X: Any, query: Any) -> Any:
    """A table of one row, from such a table or from anything that `predict_one` takes."""
    if is_frame(query) or (not isinstance(query, Mapping) and np.array(query, object).ndim == 2):
        if row_count(query) != 1:
            raise ValueError(f"query must be one row, got {row_count(query)}")
        if is_frame(query) or not is_frame(X):
            return query
        query = query[0]
    reader = Estimator()
    reader._learn_columns(column_names(X), X.shape[1] if hasattr(X, "shape") else len(X[0]))
    values = reader._ordered_values(query)
    if not is_frame(X):
        return np.array([values], None if all(map(np.isreal, values)) else object)
    dtypes = nw.from_native(X, eager_only=True).schema.values()
    return FrameLayout(X).frame(values, [dtype.is_numeric() for dtype in dtypes])


class Features(NamedTuple):
    """A table in numbers, with the name and the kind of the column behind each feature."""

    rows: Floats
    names: list[str]
    kinds: list[str]

    @classmethod
    def of_numbers(cls, X: Any) -> Self:
        rows = as_rows(X).astype(np.float64)
        return cls(rows, _names(X, rows.shape[1]), ["number"] * rows.shape[1])

    @classmethod
    def encoded_by(cls, model: Classifier, X: Any) -> Self:
        """A number's second feature, which marks its gaps, is of the kind "gap"."""
        names, kinds = _names(X, model.n_features_in_), model.column_kinds_
        columns = model.encoded_columns_
        marks_gaps = np.diff(columns, prepend=-1) == 0
        return cls(
            model.encode(X),
            [names[column] for column in columns],
            [
                "gap" if is_second and kinds[column] not in ("text", "code") else kinds[column]
                for column, is_second in zip(columns, marks_gaps, strict=True)
            ],
        )


def _names(X: Any, width: int) -> list[str]:
    return [*map(str, column_names(X) or [f"x{at}" for at in range(width)])]
