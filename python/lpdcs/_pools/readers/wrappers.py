"""The classifiers that are made of others."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..._types import Array
from ..unpacking import Member, members_of
from .forms import (
    Chain,
    ChainModel,
    Columns,
    NotCopyableError,
    affine,
    both_shares,
    clipped,
    columnwise,
    complete,
    join,
    link,
    reals,
    second_above,
    select,
)
from .registry import read_model, reads
from .steps import read_steps
from .trees import check_fitted_trees, fitted_tree, is_bare_tree, tree_encoding, tree_sum


@reads("model", "sklearn", "Pipeline")
@reads("model", "imblearn", "Pipeline")
def pipeline(model: Any, columns: Columns) -> ChainModel:
    *steps, last = (own for _, own in model.steps)
    chain, columns = read_steps(steps, columns)
    return read_model(last, columns).behind(chain)


@reads("model", "sklearn", "FrozenEstimator")
@reads("model", "lpdcs", "Quantified")
def frozen(model: Any, columns: Columns) -> ChainModel:
    return read_model(model.estimator, columns)


@reads("model", "sklearn", "BaseSearchCV")
def search(model: Any, columns: Columns) -> ChainModel:
    return read_model(model.best_estimator_, columns)


def read_member(member: Member, columns: Columns) -> ChainModel:
    """A member of an ensemble, which may see only some columns."""
    if member.takes_array:
        columns = [column.in_an_array for column in columns]
    if member.columns is None:
        return read_model(member.estimator, columns)
    own = [columns[at] for at in member.columns]
    return read_model(member.estimator, own).behind([select(member.columns)])


def _placing(own: Any, classes: Array) -> Array:
    """A row for each of `own`, with a one at its place among `classes`."""
    return np.asarray(np.asarray(own)[:, None] == classes, float)


def _mean(
    model: Any, columns: Columns, soft: bool, weights: Sequence[float] | None = None
) -> Chain:
    """The mean probabilities, or votes, of an ensemble's members."""
    members, count = members_of(model) or [], len(model.classes_)
    weights = [1] * len(members) if weights is None else weights
    # One at a time, since each has a number for every pair of classes.
    placings = (
        weight * _placing(member.classes(), model.classes_)
        for member, weight in zip(members, weights, strict=False)
    )
    division = columnwise("divide", [sum(weights)] * count)
    if all(is_bare_tree(member.estimator) for member in members):
        # One sum, so that each row is binned once for all trees.
        check_fitted_trees(member.estimator for member in members)
        trees = []
        for member, placing in zip(members, placings, strict=True):
            shares = member.estimator.tree_.value[:, 0]
            values = shares @ placing if soft else placing[shares.argmax(axis=1)]
            trees.append(fitted_tree(member.estimator, values, member.columns))
        return [*tree_encoding(model, columns), tree_sum(trees, np.zeros(count), count), division]
    branches = []
    for member, placing in zip(members, placings, strict=True):
        copy = read_member(member, columns)
        says = copy.probabilities if soft else None
        says = [*copy.vote, link("winner")] if says is None else says
        is_in_place = np.array_equal(placing, np.eye(count))
        branches.append([*copy.scores, *says, *([] if is_in_place else [affine(placing)])])
    return [join(branches, adds=True), division]


@reads("model", "sklearn", "RandomForestClassifier", "ExtraTreesClassifier", "BaggingClassifier")
def average(model: Any, columns: Columns) -> ChainModel:
    return ChainModel(_mean(model, columns, soft=True), [], [])


@reads("model", "sklearn", "VotingClassifier")
def voting(model: Any, columns: Columns) -> ChainModel:
    soft = model.voting == "soft"
    return ChainModel(
        _mean(model, columns, soft, model._weights_not_none), [], [] if soft else None
    )


@reads("model", "sklearn", "AdaBoostClassifier")
def ada_boost(model: Any, columns: Columns) -> ChainModel:
    """SAMME: a vote counts 1 for its class and -1 / (classes - 1) for the others."""
    count = len(model.classes_)
    shares = complete(columns) + _mean(model, columns, False, model.estimator_weights_)
    slope = np.eye(count) * count / (count - 1)
    decision = affine([[-2], [2]]) if count == 2 else affine(slope, -1 / (count - 1))
    return ChainModel(shares, [], [affine(slope / (count - 1)), link("softmax")], [decision])


def _response(model: Any, copy: ChainModel, methods: Sequence[str]) -> tuple[str, Chain]:
    """The first of these methods that the model has, and the chain to what that returns."""
    method = next(name for name in methods if hasattr(model, name))
    chain = copy.probabilities if method == "predict_proba" else copy.decision
    if chain is None:
        raise NotCopyableError(f"the engine has no form for {type(model).__name__}.{method}")
    return method, chain


def _calibration(calibrator: Any, at: int) -> Chain:
    if hasattr(calibrator, "a_"):
        return [select([at]), affine([[-calibrator.a_]], -calibrator.b_), link("logistic")]
    knots, values = reals(calibrator.X_thresholds_), reals(calibrator.y_thresholds_)
    return [{"kind": "curve", "column": at, "knots": knots, "values": values}]


def _calibrates_odds() -> bool:
    """Since 1.10, scikit-learn calibrates the log odds of any model that has probabilities."""
    from sklearn import calibration

    return hasattr(calibration, "_ensure_logits")


def _calibrators_input(method: str, count: int) -> Chain:
    """From probabilities."""
    if method == "isotonic":
        return []
    if not _calibrates_odds():
        return (
            [] if method == "sigmoid" else [columnwise("subtract", [-1e-12] * count), link("log")]
        )
    least = float(np.finfo(float).eps)
    if method == "temperature":
        return [*clipped(count, least, 1 - least), link("log")]
    against = [affine(-np.eye(count), 1), link("log"), columnwise("multiply", [-1] * count)]
    return [*clipped(count, least, 1 - least), join([[link("log")], against], adds=True)]


def _calibrated_fold(fold: Any, columns: Columns) -> Chain:
    copy, count = read_model(fold.estimator, columns), len(fold.classes)
    methods = ["decision_function", "predict_proba"]
    method, response = _response(
        fold.estimator, copy, methods[::-1] if _calibrates_odds() else methods
    )
    chain, is_share = copy.scores + response, method == "predict_proba"
    if is_share:
        chain += _calibrators_input(fold.method, count)
    if fold.method == "temperature":
        if count == 2 and not is_share:
            chain.append(affine([[-1, 1]]))
        cooling = columnwise("multiply", [fold.calibrators[0].beta_] * count)
        return [*chain, cooling, link("softmax")]
    if count == 2:
        return [*chain, *_calibration(fold.calibrators[0], int(is_share)), both_shares()]
    each = join(_calibration(own, at) for at, own in enumerate(fold.calibrators))
    return [*chain, each, affine(_placing(fold.estimator.classes_, fold.classes)), link("shares")]


@reads("model", "sklearn", "CalibratedClassifierCV")
def calibrated(model: Any, columns: Columns) -> ChainModel:
    folds = [_calibrated_fold(fold, columns) for fold in model.calibrated_classifiers_]
    division = columnwise("divide", [len(folds)] * len(model.classes_))
    return ChainModel([join(folds, adds=True), division], [], [])


@reads("model", "sklearn", "FixedThresholdClassifier", "TunedThresholdClassifierCV")
def thresholded(model: Any, columns: Columns) -> ChainModel:
    inner = getattr(model, "estimator_", model.estimator)
    copy, asked = read_model(inner, columns), model.response_method
    methods = ["predict_proba", "decision_function"] if asked == "auto" else [asked]
    method, response = _response(inner, copy, methods)
    if hasattr(model, "best_threshold_"):
        threshold, label = model.best_threshold_, model._curve_scorer._get_pos_label()
    else:
        usual = 0.5 if method == "predict_proba" else 0
        threshold, label = usual if model.threshold == "auto" else model.threshold, model.pos_label
    positive = 1 if label is None else list(model.classes_).index(label)
    # The positive class's score decides, and wins at the threshold.
    own = select([positive]) if method == "predict_proba" else affine([[2 * positive - 1]])
    sides = [second_above(float(threshold), or_equal=True), link("winner")]
    return replace(copy, vote=[*response, own, *sides, select([1 - positive, positive])])
