"""The engine's records of scikit-learn's linear models, trees, forests and Bagging."""

from dataclasses import replace
from functools import cache
from inspect import getattr_static
from typing import Any

import numpy as np

from .._types import Array
from .native import LinearMember
from .unpacking import Member, has_categories, members_of

Copy = dict[str, Any]

_ANSWERING = ("predict", "predict_proba", "decision_function")


@cache
def _copyable_classes() -> dict[type, str]:
    from sklearn import discriminant_analysis, ensemble, linear_model, svm, tree

    linear = [
        linear_model.LogisticRegression,
        linear_model.Perceptron,
        linear_model.RidgeClassifier,
        linear_model.RidgeClassifierCV,
        linear_model.SGDClassifier,
        discriminant_analysis.LinearDiscriminantAnalysis,
        svm.LinearSVC,
    ]
    if hasattr(linear_model, "PassiveAggressiveClassifier"):  # Deprecated since scikit-learn 1.8.
        linear.append(linear_model.PassiveAggressiveClassifier)
    averages = [
        ensemble.RandomForestClassifier,
        ensemble.ExtraTreesClassifier,
        ensemble.BaggingClassifier,
    ]
    return {
        tree.DecisionTreeClassifier: "tree",
        **dict.fromkeys(linear, "linear"),
        **dict.fromkeys(averages, "average"),
    }


@cache
def _kind_of(cls: type) -> str | None:
    """None unless the class answers with the very methods of one that we can copy."""
    if cls is LinearMember:
        return "linear"
    for base, kind in _copyable_classes().items():
        if issubclass(cls, base) and all(
            getattr_static(cls, name, None) is getattr_static(base, name, None)
            for name in _ANSWERING
        ):
            return kind
    return None


def is_copyable(member: Member) -> bool:
    estimator = member.estimator
    is_stock = _kind_of(estimator.__class__) and vars(estimator).keys().isdisjoint(_ANSWERING)
    return bool(is_stock) and not has_categories(estimator)


def _link(model: Any) -> tuple[str, float]:
    """How scores become probabilities, and a factor that they take first."""
    if not hasattr(model, "predict_proba"):
        return "none", 1
    loss = getattr(model, "loss", None)
    if loss is not None:
        return "modified-huber" if loss == "modified_huber" else "one-vs-rest", 1
    # scikit-learn before 1.8 chose among schemes with `multi_class` and the solver.
    scheme = getattr(model, "multi_class", None)
    if scheme == "ovr" or getattr(model, "solver", None) == "liblinear":
        return "one-vs-rest", 1
    return "logistic", 2 if scheme == "multinomial" and len(model.classes_) == 2 else 1


def _copy_linear(member: Member, own: Array, width: int) -> Copy:
    model = member.estimator
    weights = np.atleast_2d(
        model.coef_.toarray() if hasattr(model.coef_, "toarray") else model.coef_
    )
    biases = np.zeros(len(weights)) + model.intercept_
    if member.columns is not None:
        # A column drawn twice counts twice.
        subset, weights = weights, np.zeros((len(weights), width))
        np.add.at(weights.T, member.columns, subset.T)
    link, factor = _link(model)
    return {
        "kind": "linear",
        "classes": own,
        "weights": factor * weights,
        "biases": factor * biases,
        "link": link,
    }


def _copy_tree(member: Member, own: Array) -> Copy:
    tree = member.estimator.tree_
    feature = tree.feature
    if member.columns is not None:
        feature = member.columns[np.maximum(feature, 0)]
    left = tree.children_left
    return {
        "kind": "tree",
        "classes": own,
        "features": feature,
        "thresholds": tree.threshold,
        "left": left,
        "right": tree.children_right,
        "gaps_go_left": tree.missing_go_to_left,
        "probabilities": tree.value[left < 0],
    }


def _copy_average(member: Member, classes: Array, width: int) -> Copy | None:
    parts = []
    for part in members_of(member.estimator) or []:
        columns = member.columns
        if part.columns is not None:
            columns = part.columns if columns is None else columns[part.columns]
        if isinstance(part.estimator, LinearMember):
            return None  # It may read an encoding, which only a whole member can.
        nested = replace(part, columns=columns, coding=member.classes())
        copy = copy_member(nested, classes, width)
        if copy is None:
            return None
        parts.append(copy)
    return {"kind": "average", "parts": parts}


def copy_member(member: Member, classes: Array, width: int) -> Copy | None:
    """A copy that reads rows of `width` columns and answers in `classes`, if one can be made."""
    labels = member.classes()
    if labels is None or not is_copyable(member):
        return None
    kind = _kind_of(member.estimator.__class__)
    if kind == "average":
        return _copy_average(member, classes, width)
    own = classes.searchsorted(labels)
    if isinstance(member.estimator, LinearMember):
        return member.estimator.record(own) if member.columns is None else None
    return _copy_tree(member, own) if kind == "tree" else _copy_linear(member, own, width)
