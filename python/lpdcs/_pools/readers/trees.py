"""Trees as the engine holds them, and scikit-learn's trees and gradient boosters."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ..._types import Array
from .forms import (
    Chain,
    ChainModel,
    Columns,
    Form,
    NotCopyableError,
    category_numbers,
    columnwise,
    complete,
    from_logits,
    integers,
    of_number,
    reals,
    second_above,
)
from .registry import reader_of, reads

# For the trees of a library that rounds each feature to float32.
OF_FLOATS = {"reads_floats": True}
# In one forest or booster. A node takes about 100 bytes while it is copied.
_MOST_TREES = 1_000_000
_MOST_NODES = 50_000_000


def check_size(node_counts: Iterable[int]) -> None:
    """Given each tree's nodes, before any is converted."""
    nodes = 0
    for trees, count in enumerate(node_counts, 1):
        nodes += count
        if trees > _MOST_TREES:
            raise NotCopyableError(f"it has more than {_MOST_TREES:,} trees, the limit for a copy")
        if nodes > _MOST_NODES:
            raise NotCopyableError(f"it has more than {_MOST_NODES:,} nodes, the limit for a copy")


def check_fitted_trees(models: Iterable[Any]) -> None:
    check_size(model.tree_.node_count for model in models)


def tree(
    features: Any,
    thresholds: Any,
    gaps_right: Any,
    children: tuple[Any, Any],
    leaves: Any,
    sets: Mapping[int, Any] | None = None,
    sets_go_left: bool = False,
) -> Form:
    """A child is a split, or ~n for leaf n. `sets` has the categories of some splits."""
    (left, right), gaps = np.array(children, np.int32), np.array(gaps_right, bool)
    form = {"features": integers(features), "thresholds": reals(thresholds).copy()}
    if sets:
        at = sorted(sets)
        counts = np.zeros(len(left), np.int32)
        counts[at] = [len(sets[split]) for split in at]
        form["category_counts"] = counts
        form["categories"] = integers(np.concatenate([np.sort(sets[split]) for split in at]))
        form["thresholds"][at] = np.inf  # With an empty set, only gaps can go right.
        if sets_go_left:
            left[at], right[at], gaps[at] = right[at], left[at], ~gaps[at]
    rest = {"gaps_right": gaps.astype(np.uint8), "left": left, "right": right}
    return form | rest | {"leaves": reals(leaves)}


def tree_of_nodes(
    is_leaf: Array,
    features: Array,
    thresholds: Array,
    gaps_right: Array,
    children: tuple[Array, Array],
    values: Array,
    sets: Mapping[int, Any] | None = None,
    sets_go_left: bool = False,
) -> Form:
    """The same from arrays in which splits and leaves are numbered together.

    A leaf that pruning has left with no parent is dropped.
    """
    splits = ~is_leaf
    is_reached = np.zeros(len(splits), bool)
    is_reached[0] = is_reached[children[0][splits]] = is_reached[children[1][splits]] = True
    is_leaf = is_leaf & is_reached
    numbers = np.where(is_leaf, -is_leaf.cumsum(), splits.cumsum() - 1)
    return tree(
        features[splits],
        thresholds[splits],
        gaps_right[splits],
        (numbers[children[0][splits]], numbers[children[1][splits]]),
        values[is_leaf],
        {numbers[node]: own for node, own in (sets or {}).items() if splits[node]},
        sets_go_left,
    )


def tree_sum(trees: list[Form], biases: Any, leaf_width: int = 1) -> Form:
    return {"kind": "tree-sum", "trees": trees, "biases": reals(biases), "leaf_width": leaf_width}


def in_turn(trees: list[Form], outputs: int) -> list[Form]:
    """The trees of a booster that grows one for each output in every round."""
    return [{**own, "output": at % outputs} for at, own in enumerate(trees)]


def set_bits(words: Any) -> Array:
    return np.flatnonzero(np.unpackbits(np.array(words, "<u4").view(np.uint8), bitorder="little"))


def _left_categories(nodes: Any, at: int) -> Array:
    words = nodes._left_cat_bitset[at]
    if nodes.split_kind[at] == 1:
        return set_bits(words)
    # An extra tree hashes each category with a seed, by Wellons' lowbias32.
    mixed = np.arange(nodes._n_categories[nodes.feature[at]], dtype=np.uint32) ^ words[0]
    mixed = (mixed ^ mixed >> 16) * np.uint32(0x7FEB352D)
    mixed = (mixed ^ mixed >> 15) * np.uint32(0x846CA68B)
    return np.flatnonzero((mixed ^ mixed >> 16) & 1)


def _encoding(model: Any, encoder: Any, columns: Columns) -> Chain:
    """The numbering of a model's categories, in which an unseen one is a gap."""
    if encoder is None:
        return category_numbers(columns, {}, None)
    lists = zip(np.flatnonzero(model.is_categorical_).tolist(), encoder.categories_, strict=True)
    return category_numbers(columns, dict(lists), np.nan)


def tree_encoding(model: Any, columns: Columns) -> Chain:
    """Trees and forests have categories since scikit-learn 1.10."""
    return _encoding(model, getattr(model, "_categorical_encoder", None), columns)


def fitted_tree(model: Any, values: Array, columns: Array | None = None) -> Form:
    """A scikit-learn tree with these values at its nodes, trained on these columns of the rows."""
    nodes = model.tree_
    with_sets = np.flatnonzero(getattr(nodes, "split_kind", 0) > 0)
    return (
        tree_of_nodes(
            nodes.children_left < 0,
            nodes.feature if columns is None else columns[np.maximum(nodes.feature, 0)],
            nodes.threshold,
            nodes.missing_go_to_left == 0,
            (nodes.children_left, nodes.children_right),
            values,
            {at: _left_categories(nodes, at) for at in with_sets.tolist()},
            sets_go_left=True,
        )
        | OF_FLOATS
    )


@reads("model", "sklearn", "DecisionTreeClassifier")
def decision_tree(model: Any, columns: Columns) -> ChainModel:
    check_fitted_trees([model])
    count = len(model.classes_)
    only = fitted_tree(model, model.tree_.value[:, 0])
    return ChainModel(
        [*tree_encoding(model, columns), tree_sum([only], np.zeros(count), count)], [], []
    )


def is_bare_tree(model: Any) -> bool:
    """Whether it is a decision tree that does not encode categories itself."""
    has_encoder = getattr(model, "_categorical_encoder", None) is not None
    return reader_of("model", model) is decision_tree and not has_encoder


@reads("model", "sklearn", "DecisionTreeRegressor", "RandomForestRegressor", "ExtraTreesRegressor")
def mean_of_trees(model: Any, columns: Columns) -> ChainModel:
    members = getattr(model, "estimators_", [model])
    check_fitted_trees(members)
    trees = [fitted_tree(own, own.tree_.value / len(members)) for own in members]
    return of_number([*tree_encoding(model, columns), tree_sum(trees, [0])])


@reads("model", "sklearn", "GradientBoostingClassifier", "GradientBoostingRegressor")
def gradient_boosting(model: Any, columns: Columns) -> ChainModel:
    if model.init not in (None, "zero"):
        raise NotCopyableError("its trees start from another model")
    check_fitted_trees(model.estimators_.flat)
    count = model.estimators_.shape[1]
    trees = [fitted_tree(m, model.learning_rate * m.tree_.value) for m in model.estimators_.flat]
    biases = model._raw_predict_init(np.zeros((1, len(columns)), np.float32))
    scores = [*complete(columns), tree_sum(in_turn(trees, count), biases)]
    if not hasattr(model, "classes_"):
        return of_number(scores)
    copy = from_logits(scores, count)
    if model.loss == "exponential":
        copy = replace(copy, probabilities=[columnwise("multiply", 2), *(copy.probabilities or [])])
    return replace(copy, vote=[second_above(or_equal=True)]) if count == 1 else copy


def _histogram_tree(predictor: Any, order: Array) -> Form:
    nodes = predictor.nodes
    return tree_of_nodes(
        nodes["is_leaf"] != 0,
        order[nodes["feature_idx"]],
        nodes["num_threshold"],
        nodes["missing_go_to_left"] == 0,
        (nodes["left"], nodes["right"]),
        nodes["value"],
        {
            at: set_bits(predictor.raw_left_cat_bitsets[nodes["bitset_idx"][at]])
            for at in np.flatnonzero(nodes["is_categorical"]).tolist()
        },
        sets_go_left=True,
    )


@reads("model", "sklearn", "HistGradientBoostingClassifier", "HistGradientBoostingRegressor")
def histogram_boosting(model: Any, columns: Columns) -> ChainModel:
    encoder, order = None, np.arange(len(columns))
    if model.is_categorical_ is not None:
        encoder = model._preprocessor.named_transformers_["encoder"]
        order = np.argsort(~model.is_categorical_, kind="stable")  # Its trees see those first.
    count = model.n_trees_per_iteration_
    predictors = [own for in_round in model._predictors for own in in_round]
    check_size(len(own.nodes) for own in predictors)
    trees = [_histogram_tree(own, order) for own in predictors]
    total = tree_sum(in_turn(trees, count), model._baseline_prediction)
    scores = [*_encoding(model, encoder, columns), total]
    if hasattr(model, "classes_"):
        return from_logits(scores, count)
    return of_number(scores, is_log=model.loss in ("poisson", "gamma"))
