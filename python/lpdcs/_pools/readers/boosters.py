"""LightGBM, XGBoost and CatBoost, each read from the text that it saves a model as."""

import json
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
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
    from_logits,
    link,
    of_number,
    reals,
    require_numbers,
)
from .registry import reads
from .trees import OF_FLOATS, check_size, in_turn, set_bits, tree, tree_of_nodes, tree_sum

# LightGBM reads anything nearer to zero as zero.
_LIGHTGBM_ZERO = float(np.float32(1e-35))


def _fields(block: str) -> dict[str, str]:
    return dict(line.partition("=")[::2] for line in block.splitlines())


def _lightgbm_sets(fields: dict[str, str], has_set: Array, places: Array) -> dict[int, Array]:
    words = np.array(fields["cat_threshold"].split(), np.uint32)
    bounds = np.array(fields["cat_boundaries"].split(), int)
    return {
        at: set_bits(words[bounds[int(places[at])] : bounds[int(places[at]) + 1]])
        for at in np.flatnonzero(has_set).tolist()
    }


def _lightgbm_trees(blocks: list[dict[str, str]]) -> list[Form]:
    """The splits of all trees are read together, since NumPy is slow on a few numbers."""

    def numbers(name: str, dtype: type = np.int32) -> Array:
        return np.fromstring(" ".join(own.get(name, "") for own in blocks).strip(), dtype, sep=" ")

    if any(own.get("is_linear") == "1" for own in blocks):
        raise NotCopyableError("its leaves are linear models")
    check_size(2 * int(own["num_leaves"]) - 1 for own in blocks)
    flags, given = numbers("decision_type"), numbers("threshold", float)
    has_set, gaps_left, gap_kind = flags & 1 != 0, flags & 2 != 0, flags >> 2 & 3
    if (gap_kind[~has_set] == 1).any():
        raise NotCopyableError("it takes zeros for gaps")
    # A column that had no gaps in training reads one as zero.
    gaps_right = has_set | np.where(gap_kind == 2, ~gaps_left, given < 0)
    beside_zero = np.where(given < 0, np.nextafter(-_LIGHTGBM_ZERO, -1), _LIGHTGBM_ZERO)
    thresholds = np.where(np.abs(given) <= _LIGHTGBM_ZERO, beside_zero, given)
    features, leaves = numbers("split_feature"), numbers("leaf_value", float)
    left, right = numbers("left_child"), numbers("right_child")

    trees, end = [], 0
    for at, fields in enumerate(blocks):
        own = slice(end, end := end + int(fields["num_leaves"]) - 1)
        sets = _lightgbm_sets(fields, has_set[own], given[own]) if "cat_threshold" in fields else {}
        splits = features[own], thresholds[own], gaps_right[own], (left[own], right[own])
        trees.append(tree(*splits, leaves[own.start + at : end + at + 1], sets, sets_go_left=True))
    return trees


def lightgbm_scores(booster: Any) -> tuple[Chain, list[str]]:
    """A Booster's raw scores at its best iteration, and its objective with that one's settings."""
    head, *blocks = booster.model_to_string().partition("end of trees")[0].split("\nTree=")
    model, trees = _fields(head), _lightgbm_trees([_fields(block) for block in blocks])
    count = int(model["num_tree_per_iteration"])
    scores = [tree_sum(in_turn(trees, count), np.zeros(count))]
    if "average_output" in model:
        scores.append(columnwise("divide", np.full(count, len(trees) / count)))
    return scores, model.get("objective", "custom").split()


def _lightgbm_margins(model: Any, columns: Columns) -> tuple[Chain, list[str]]:
    scores, objective = lightgbm_scores(model.booster_)
    categorical = [at for at, column in enumerate(columns) if column.is_category]
    known = dict(zip(categorical, model.booster_.pandas_categorical or [], strict=False))
    return category_numbers(columns, known, np.nan) + scores, objective


@reads("model", "lightgbm", "LGBMRegressor")
def lightgbm_regressor(model: Any, columns: Columns) -> ChainModel:
    scores, (objective, *_) = _lightgbm_margins(model, columns)
    return of_number(scores, is_log=objective in ("poisson", "gamma", "tweedie"))


@reads("model", "lightgbm", "LGBMClassifier")
def lightgbm(model: Any, columns: Columns) -> ChainModel:
    scores, (objective, *settings) = _lightgbm_margins(model, columns)
    count = model.booster_.num_model_per_iteration()
    slope = float(dict(setting.split(":") for setting in settings).get("sigmoid", 1))
    if objective not in ("binary", "multiclass", "multiclassova", "cross_entropy"):
        raise NotCopyableError(f"its objective is {objective}")
    copy = from_logits(scores, count)
    shares = [link("logistic")] if objective == "multiclassova" else copy.probabilities or []
    return replace(
        copy,
        probabilities=[columnwise("multiply", np.full(count, slope)), *shares],
        decision=[] if hasattr(model, "decision_function") else None,
    )


def _xgboost_tree(nodes: dict[str, Any]) -> Form:
    if int(nodes["tree_param"]["size_leaf_vector"]) > 1:
        raise NotCopyableError("its leaves hold several scores")
    left, values = np.array(nodes["left_children"]), np.array(nodes["split_conditions"], np.float32)
    places = zip(nodes["categories_segments"], nodes["categories_sizes"], strict=True)
    sets = [nodes["categories"][first : first + size] for first, size in places]
    return (
        tree_of_nodes(
            left < 0,
            np.array(nodes["split_indices"]),
            np.nextafter(values, np.float32(-np.inf)),  # It sends equal values right.
            np.array(nodes["default_left"]) == 0,
            (left, np.array(nodes["right_children"])),
            values,
            dict(zip(nodes["categories_nodes"], sets, strict=True)),
        )
        | OF_FLOATS
    )


def _xgboost_categories(stored: dict[str, Any]) -> list[Any]:
    if "offsets" not in stored:
        return list(stored["values"])
    text = np.array(stored["values"]).astype(np.uint8).tobytes()
    if not text.isascii():
        raise NotCopyableError("XGBoost stores categories that are not ASCII only in part")
    return [text[first:end].decode() for first, end in pairwise(stored["offsets"])]


_XGBOOST_CLASSES = ("binary:logistic", "multi:softprob", "multi:softmax")
_XGBOOST_NUMBERS = ("reg:squarederror", "reg:absoluteerror", "reg:pseudohubererror")


@reads("model", "xgboost", "XGBClassifier", "XGBRegressor")
def xgboost(model: Any, columns: Columns) -> ChainModel:
    learner = json.loads(model.get_booster().save_raw("json"))["learner"]
    kind, objective = learner["gradient_booster"]["name"], learner["objective"]["name"]
    if kind != "gbtree" or objective not in _XGBOOST_CLASSES + _XGBOOST_NUMBERS:
        raise NotCopyableError(f"it is a {kind} booster with the objective {objective}")
    grown, settings = learner["gradient_booster"]["model"], learner["learner_model_param"]
    end = grown["iteration_indptr"][getattr(model, "best_iteration", -2) + 1]
    check_size(len(nodes["left_children"]) for nodes in grown["trees"][:end])
    trees = [
        {**_xgboost_tree(nodes), "output": output}
        for nodes, output in zip(grown["trees"][:end], grown["tree_info"], strict=False)
    ]
    count = max(int(settings["num_class"]), 1)
    biases = np.zeros(count, np.float32) + np.float32(json.loads(settings["base_score"]))
    if objective == "binary:logistic":
        biases = -np.log(reals(1 / biases - 1)).astype(np.float32)

    lists = dict(enumerate(map(_xgboost_categories, grown.get("cats", {}).get("enc", []))))
    known = {at: lists.get(at) for at, column in enumerate(columns) if column.is_category}
    if not all(known.values()):
        raise NotCopyableError("it does not store its categories, as XGBoost 3.1 and later do")
    # Like XGBoost, the lookups refuse an unseen category.
    scores = category_numbers(columns, known, None)
    # What a sparse matrix leaves out is a gap to it, and no zero.
    for marker in [model.missing, *([0] if columns[0].is_sparse else [])]:
        if not np.isnan(marker):
            scores.append(columnwise("mark-gaps", np.full(len(columns), marker)))
    scores.append({**tree_sum(trees, biases), "single_precision": True})
    if objective in _XGBOOST_NUMBERS:
        return of_number(scores)
    return replace(from_logits(scores, count), decision=None)


def _catboost_tree(grown: dict[str, Any], gaps_right: Array, scale: float) -> Form:
    if "leaf_values" in grown:
        # Each level has one split, and the last of them is the highest bit of a leaf's number.
        levels = (grown["splits"] or [])[::-1]
        asked = np.repeat(np.arange(len(levels)), 2 ** np.arange(len(levels)))
        nodes = np.arange(1, 2 * len(asked) + 1)
        children = np.where(nodes < len(asked), nodes, ~(nodes - len(asked)))
        leaves = grown["leaf_values"]
    else:
        queue = [grown]
        for node in queue:
            queue += [node["left"], node["right"]] if "split" in node else []
        is_split = np.array(["split" in node for node in queue])
        levels = [node["split"] for node in queue if "split" in node]
        asked = np.arange(len(levels))
        children = np.where(is_split, is_split.cumsum() - 1, -(~is_split).cumsum())[1:]
        leaves = [node["value"] for node in queue if "split" not in node]
    features = np.array([split["float_feature_index"] for split in levels], int)[asked]
    borders = np.array([split["border"] for split in levels], np.float32)[asked]
    sides = children[::2], children[1::2]
    return tree(features, borders, gaps_right[features], sides, scale * reals(leaves)) | OF_FLOATS


@reads("model", "catboost", "CatBoostClassifier", "CatBoostRegressor")
def catboost(model: Any, columns: Columns) -> ChainModel:
    if model.get_cat_feature_indices() or model.get_text_feature_indices():
        raise NotCopyableError("it has categorical or text features")
    require_numbers(columns)
    check_size((2 * model.get_tree_leaf_counts().astype(int) - 1).tolist())
    with TemporaryDirectory() as folder:
        path = Path(folder, "model.json")
        model.save_model(str(path), format="json")
        saved = json.loads(path.read_bytes())
    features = saved["features_info"]["float_features"]
    gaps_right = np.array([own["nan_value_treatment"] == "AsTrue" for own in features])
    scale, biases = saved["scale_and_bias"]
    grown = saved.get("oblivious_trees") or saved["trees"]
    trees = [_catboost_tree(own, gaps_right, scale) for own in grown]
    scores = [tree_sum(trees, biases, len(biases))]
    if not hasattr(model, "predict_proba"):
        return of_number(scores)
    return replace(from_logits(scores, len(biases)), decision=None)
