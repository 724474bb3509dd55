"""scikit-learn's linear models, SVMs, neural networks, naive Bayes, QDA and k-NN."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..._types import Floats
from .forms import (
    Chain,
    ChainModel,
    Columns,
    Form,
    NotCopyableError,
    affine,
    both_shares,
    clipped,
    columnwise,
    complete,
    from_logits,
    integers,
    join,
    link,
    of_number,
    reals,
    select,
)
from .registry import reads


def linear_link(model: Any) -> tuple[str, float]:
    """How a linear model's scores become probabilities, and a factor that they take first."""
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


def linear_weights(model: Any) -> Floats:
    """A row for each score."""
    return reals(model.coef_).reshape(-1, np.shape(model.coef_)[-1])


@reads("model", "sklearn", "LogisticRegression", "LinearDiscriminantAnalysis", "LinearSVC")
@reads("model", "sklearn", "Perceptron", "SGDClassifier", "PassiveAggressiveClassifier")
@reads("model", "sklearn", "RidgeClassifier", "RidgeClassifierCV")
def linear(model: Any, columns: Columns) -> ChainModel:
    weights, (scheme, factor) = linear_weights(model), linear_link(model)
    count = len(weights)
    copy = from_logits([*complete(columns), affine(weights.T, model.intercept_)], count)
    finish = both_shares() if count == 1 else link("shares")
    shares = {
        "none": None,
        "logistic": [columnwise("multiply", [factor] * count), *(copy.probabilities or [])],
        "one-vs-rest": [link("logistic"), finish],
        "modified-huber": [*clipped(count, -1, 1), affine(np.eye(count) / 2, 0.5), finish],
    }
    return replace(copy, probabilities=shares[scheme])


@reads("model", "sklearn", "LinearRegression", "Ridge", "RidgeCV", "ElasticNet", "LinearModelCV")
@reads("model", "sklearn", "BayesianRidge", "HuberRegressor", "SGDRegressor", "LinearSVR")
def linear_regressor(model: Any, columns: Columns) -> ChainModel:
    return of_number([*complete(columns), affine(linear_weights(model).T, model.intercept_)])


def _kernel_sum(model: Any, centers: Floats, weights: Floats) -> Form:
    if model.kernel == "linear":
        return affine((weights @ centers).T)
    kernel = {"rbf": "gaussian", "poly": "polynomial", "sigmoid": "sigmoid"}.get(model.kernel)
    if kernel is None:
        raise NotCopyableError("it has a kernel of its own")
    return {
        "kind": "kernel-sum",
        "kernel": kernel,
        "gamma": float(model._gamma),
        "offset": float(model.coef0),
        "degree": int(model.degree),
        "centers": reals(centers),
        "weights": reals(weights),
    }


@reads("model", "sklearn", "SVR", "NuSVR")
def support_vector_regressor(model: Any, columns: Columns) -> ChainModel:
    centers = reals(model.support_vectors_).reshape(-1, len(columns))
    total = _kernel_sum(model, centers, reals(model._dual_coef_)[None])
    return of_number([*complete(columns), total, columnwise("subtract", -model._intercept_)])


def _margins_of_classes(count: int) -> Chain:
    """From a number for each pair to each class's sum, in which a pair's second takes it away."""
    first, second = np.triu_indices(count, 1)
    pairs = np.arange(len(first))
    against = np.zeros((count, count), int)
    against[first, second], against[second, first] = pairs, len(pairs) + pairs
    rivals = against[~np.eye(count, dtype=bool)].reshape(count, -1)
    both_ways = join([[], [columnwise("multiply", np.full(len(pairs), -1))]])
    return [both_ways, join(([select(nth)] for nth in rivals.T), adds=True)]


@reads("model", "sklearn", "SVC", "NuSVC")
def support_vectors(model: Any, columns: Columns) -> ChainModel:
    """LIBSVM scores each pair of classes, and a positive score is a vote for the first."""
    count, ends = len(model.classes_), np.cumsum(model.n_support_)[:-1]
    centers = np.split(reals(model.support_vectors_).reshape(-1, len(columns)), ends)
    weights = np.split(reals(model._dual_coef_).reshape(count - 1, -1), ends, axis=1)
    first, second = np.triu_indices(count, 1)
    # Each class's vectors give one sum against each of the other classes.
    halves = first * (count - 1) + second - 1, second * (count - 1) + first
    scores = [
        *complete(columns),
        join([_kernel_sum(model, *own)] for own in zip(centers, weights, strict=True)),
        join(([select(half)] for half in halves), adds=True),
        columnwise("subtract", -model._intercept_),
    ]
    margins = _margins_of_classes(count)
    # Class n is the second of n pairs, and wins each of those unless its first does.
    vote = [link("is-positive"), *margins, columnwise("subtract", -np.arange(count))]
    decision: Chain = [columnwise("multiply", -1)] if count == 2 else []
    if count > 2 and model.decision_function_shape == "ovr":
        confidence = [*margins, link("softsign"), columnwise("divide", [3] * count)]
        decision = [join([vote, confidence], adds=True)]
        vote = decision if model.break_ties else vote
    if not hasattr(model, "predict_proba"):
        return ChainModel(scores, vote, None, decision)
    platt = [columnwise("multiply", -model._probA), columnwise("subtract", model._probB)]
    pairs = [*platt, link("logistic"), *clipped(len(first), 1e-7, 1 - 1e-7)]
    return ChainModel(scores, vote, [*pairs, link("couple")], decision)


@reads("model", "sklearn", "MLPClassifier", "MLPRegressor")
def dense_layers(model: Any, columns: Columns) -> ChainModel:
    scores = complete(columns)
    *hidden, last = zip(model.coefs_, model.intercepts_, strict=True)
    for weights, biases in hidden:
        scores.append(affine(weights, biases))
        if model.activation == "relu":
            scores.append(columnwise("at-least", np.zeros_like(biases)))
        elif model.activation != "identity":
            scores.append(link(model.activation))
    scores.append(affine(*last))
    if not hasattr(model, "classes_"):
        return of_number(scores, is_log=model.out_activation_ == "exp")
    return replace(from_logits(scores, model.n_outputs_), decision=None)


def _from_log_likelihoods(scores: Chain) -> ChainModel:
    return ChainModel(scores, [], [link("softmax")])


def _gaussian(mean: Floats, rotation: Chain, variances: Floats, prior: float) -> Chain:
    """A class's log likelihood, up to a constant that all classes share."""
    with np.errstate(divide="ignore"):
        bias = np.log(prior) - np.log(reals(variances)).sum() / 2
    distance = affine(-0.5 / reals(variances)[:, None], bias)
    return [columnwise("subtract", mean), *rotation, link("square"), distance]


@reads("model", "sklearn", "GaussianNB")
def gaussian_bayes(model: Any, columns: Columns) -> ChainModel:
    classes = zip(model.theta_, model.var_, model.class_prior_, strict=True)
    each = join(_gaussian(mean, [], variances, prior) for mean, variances, prior in classes)
    return _from_log_likelihoods([*complete(columns), each])


@reads("model", "sklearn", "QuadraticDiscriminantAnalysis")
def quadratic_discriminant(model: Any, columns: Columns) -> ChainModel:
    classes = zip(model.means_, model.rotations_, model.scalings_, model.priors_, strict=True)
    each = join(_gaussian(mean, [affine(axes)], *rest) for mean, axes, *rest in classes)
    decision = [affine([[-1], [1]])] if len(model.classes_) == 2 else []
    return replace(_from_log_likelihoods([*complete(columns), each]), decision=decision)


@reads("model", "sklearn", "MultinomialNB")
def multinomial_bayes(model: Any, columns: Columns) -> ChainModel:
    counts = affine(model.feature_log_prob_.T, model.class_log_prior_)
    return _from_log_likelihoods([*complete(columns), counts])


@reads("model", "sklearn", "ComplementNB")
def complement_bayes(model: Any, columns: Columns) -> ChainModel:
    return _from_log_likelihoods([*complete(columns), affine(model.feature_log_prob_.T)])


@reads("model", "sklearn", "BernoulliNB")
def bernoulli_bayes(model: Any, columns: Columns) -> ChainModel:
    scores = complete(columns)
    if model.binarize is not None:
        scores += [columnwise("subtract", [model.binarize] * len(columns)), link("is-positive")]
    present = model.feature_log_prob_.T
    absent = np.log(1 - np.exp(present))
    scores.append(affine(present - absent, model.class_log_prior_ + absent.sum(axis=0)))
    return _from_log_likelihoods(scores)


@reads("model", "sklearn", "CategoricalNB")
def categorical_bayes(model: Any, columns: Columns) -> ChainModel:
    one_hot = {"kind": "one-hot", "sizes": integers(model.n_categories_)}
    counts = affine(np.hstack(model.feature_log_prob_).T, model.class_log_prior_)
    return _from_log_likelihoods([*complete(columns), one_hot, counts])


@reads("model", "sklearn", "KNeighborsClassifier")
def nearest_neighbors(model: Any, columns: Columns) -> ChainModel:
    if model.effective_metric_ != "euclidean" or callable(model.weights):
        raise NotCopyableError("its distances are not Euclidean, or it weighs them by a function")
    vote = {
        "kind": "neighbor-vote",
        "points": reals(model._fit_X),
        "labels": integers(model._y),
        "k": int(model.n_neighbors),
        "by_distance": model.weights == "distance",
    }
    return ChainModel([*complete(columns), vote], [], [link("shares")])
