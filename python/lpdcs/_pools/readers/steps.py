"""The usual steps of a Pipeline."""

import warnings
from collections.abc import Iterable
from copy import copy
from dataclasses import replace
from typing import Any

import numpy as np

from ..._types import Floats, is_gap
from .forms import (
    Chain,
    Column,
    Columns,
    Form,
    NotCopyableError,
    affine,
    columnwise,
    complete,
    integers,
    join,
    link,
    lookup,
    reals,
    require_numbers,
    select,
)
from .registry import read_step, reads

Step = tuple[Chain, Columns]


def read_steps(steps: Iterable[Any], columns: Columns) -> Step:
    chain: Chain = []
    for step in steps:
        # Samplers act only during fit.
        if not hasattr(step, "fit_resample"):
            own, columns = read_step(step, columns)
            chain += own
    return chain, columns


def _side_by_side(parts: list[Step], is_sparse: bool) -> Step:
    columns = [replace(c, name=None, is_sparse=is_sparse) for _, own in parts for c in own]
    return [join(chain for chain, own in parts if own)], columns


def _each_column(columns: Columns, *operations: tuple[str, Any]) -> Step:
    """Operands of None are left out."""
    require_numbers(columns)
    chain = [
        columnwise(operation, np.broadcast_to(operands, len(columns)))
        for operation, operands in operations
        if operands is not None
    ]
    return chain, [Column(is_sparse=column.is_sparse) for column in columns]


@reads("step", "sklearn", "Pipeline")
@reads("step", "imblearn", "Pipeline")
def pipeline(step: Any, columns: Columns) -> Step:
    return read_steps((own for _, own in step.steps), columns)


@reads("step", "sklearn", "FrozenEstimator")
def frozen(step: Any, columns: Columns) -> Step:
    return read_step(step.estimator, columns)


@reads("step", "sklearn", "ColumnTransformer")
def column_transformer(step: Any, columns: Columns) -> Step:
    position = {column.name: at for at, column in enumerate(columns)}
    names = getattr(step, "feature_names_in_", None)
    parts = []
    for name, transformer, _ in step.transformers_:
        own = step._transformer_to_input_indices[name]
        if transformer == "drop" or not len(own):
            continue
        # It finds the columns of a frame by name.
        own = [at if names is None else position.get(names[at], at) for at in own]
        chain, result = read_step(transformer, [columns[at] for at in own])
        if weight := (step.transformer_weights or {}).get(name):
            chain = [*chain, columnwise("multiply", [weight] * len(result))]
        parts.append(([select(own), *chain], result))
    return _side_by_side(parts, step.sparse_output_)


@reads("step", "sklearn", "FunctionTransformer")
def identity(step: Any, columns: Columns) -> Step:
    if step.func is not None:
        raise NotCopyableError("a FunctionTransformer in it runs Python code")
    return [], columns


@reads("step", "sklearn", "SelectorMixin")
def selector(step: Any, columns: Columns) -> Step:
    kept = step.get_support(indices=True)
    return [select(kept)], [columns[at] for at in kept]


@reads("step", "sklearn", "StandardScaler")
def standard_scaler(step: Any, columns: Columns) -> Step:
    center = step.mean_ if step.with_mean else None
    return _each_column(columns, ("subtract", center), ("divide", step.scale_))


@reads("step", "sklearn", "RobustScaler")
def robust_scaler(step: Any, columns: Columns) -> Step:
    return _each_column(columns, ("subtract", step.center_), ("divide", step.scale_))


@reads("step", "sklearn", "MinMaxScaler")
def min_max_scaler(step: Any, columns: Columns) -> Step:
    low, high = step.feature_range if step.clip else (None, None)
    scaling = ("multiply", step.scale_), ("subtract", -step.min_)
    return _each_column(columns, *scaling, ("at-least", low), ("at-most", high))


@reads("step", "sklearn", "MaxAbsScaler")
def max_abs_scaler(step: Any, columns: Columns) -> Step:
    low, high = (-1, 1) if getattr(step, "clip", False) else (None, None)
    return _each_column(columns, ("divide", step.scale_), ("at-least", low), ("at-most", high))


@reads("step", "sklearn", "Normalizer")
def normalizer(step: Any, columns: Columns) -> Step:
    if step.norm != "l2":
        raise NotCopyableError(f"a Normalizer in it uses the {step.norm} norm")
    return [*complete(columns), link("unit-length")], _each_column(columns)[1]


@reads("step", "sklearn", "PCA", "IncrementalPCA")
def principal_components(step: Any, columns: Columns) -> Step:
    axes = step.components_.T
    chain = [*complete(columns), affine(axes, -(step.mean_ @ axes))]
    if step.whiten:
        deviations = np.sqrt(step.explained_variance_)
        chain.append(columnwise("divide", np.maximum(deviations, np.finfo(deviations.dtype).eps)))
    return chain, [Column()] * step.n_components_


@reads("step", "sklearn", "SimpleImputer")
def imputer(step: Any, columns: Columns) -> Step:
    def codes(values: Iterable[Any]) -> list[float]:
        return [np.nan if is_gap(v) else c.code(v) for c, v in zip(columns, values, strict=True)]

    marking = []
    if not is_gap(step.missing_values):
        marking = [columnwise("mark-gaps", codes([step.missing_values] * len(columns)))]
    fills = codes(step.statistics_)
    # It drops the columns that it never saw a value in.
    kept = np.flatnonzero(~np.isnan(fills)).tolist()
    filled = [replace(columns[at], name=None, is_category=False, is_imputed=True) for at in kept]
    parts: list[Step] = [([columnwise("fill-gaps", fills), select(kept)], filled)]
    if not step.add_indicator:
        return marking + parts[0][0], filled
    flagged = step.indicator_.features_
    parts.append(([select(flagged), link("is-gap")], [Column()] * len(flagged)))
    chain, result = _side_by_side(parts, columns[0].is_sparse)
    return marking + chain, result


def _every_encoding(encoder: Any) -> Any:
    """What it makes of its categories, a row for each, and then of unseen ones if it takes them."""
    lists = encoder.categories_
    rows = np.empty((max(map(len, lists)) + 1, len(lists)), object)
    for column, own in zip(rows.T, lists, strict=True):
        column[:] = np.resize(own.astype(object), len(rows))
        known = [value for value in own if not is_gap(value)]
        if getattr(encoder, "handle_unknown", None) != "error":
            last = max(known, default=0)
            column[-1] = last + "?" if isinstance(last, str) else float(last) + 1
    plain = copy(encoder)
    vars(plain).update(_sklearn_output_config={"transform": "default"}, sparse_output=True)
    with warnings.catch_warnings(action="ignore"):
        return plain.transform(rows)


def _lookup(encoder: Any, columns: Columns, at: int, values: Floats) -> Form:
    """`values` is a column of numbers in the order of `_every_encoding`."""
    pairs = list(zip(encoder.categories_[at], values, strict=False))
    unseen = None if getattr(encoder, "handle_unknown", None) == "error" else values[-1]
    gaps = [value for key, value in pairs if is_gap(key)]
    if len(gaps) + columns[at].is_imputed > 1:
        raise NotCopyableError("it tells None from NaN, and to the engine both are gaps")
    gap = gaps[0] if gaps else unseen
    return lookup(at, columns[at], {k: value for k, value in pairs if not is_gap(k)}, unseen, gap)


@reads("step", "sklearn", "OrdinalEncoder", "TargetEncoder")
def numbering_encoder(step: Any, columns: Columns) -> Step:
    outputs = _every_encoding(step).T
    each = len(outputs) // len(columns)
    lookups = join([_lookup(step, columns, at // each, own)] for at, own in enumerate(outputs))
    return [lookups], [Column()] * len(outputs)


@reads("step", "sklearn", "OneHotEncoder")
def one_hot_encoder(step: Any, columns: Columns) -> Step:
    ones, sizes = _every_encoding(step).tocsc(), step._n_features_outs
    lookups = []
    for at, (size, end) in enumerate(zip(sizes, np.cumsum(sizes), strict=True)):
        places = reals(ones[:, end - size : end] @ np.arange(1.0, size + 1)) - 1
        lookups.append([_lookup(step, columns, at, places)])
    chain = [join(lookups), {"kind": "one-hot", "sizes": integers(sizes)}]
    return chain, [Column(is_sparse=step.sparse_output)] * sum(sizes)
