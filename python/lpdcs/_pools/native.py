"""The pools that the engine trains."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from .. import _core
from .._estimator import Estimator
from .._input import Array, Floats, Rows, Target, as_rows, as_target
from .._parameters import N_JOBS, PAIR, RANDOM_STATE, VERBOSE, param, with_parameters
from .._runtime import Run, draw_seed, running


@dataclass(eq=False, repr=False)
class LinearMember(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """One member of a `PerceptronPool` or an `SGHPool`, with weights in the units of X."""

    classes_: Array
    coef_: Floats
    intercept_: Floats
    link: str

    def fit(self, X: Any, y: Any) -> Self:
        """Leave the member as its pool trained it, as a `FrozenEstimator` would."""
        return self

    def predict(self, X: Any) -> Array:
        """The label of each row."""
        return self.classes_[self._answer(X)[0]]

    @available_if(lambda self: self.link != "none")  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Floats:
        """The calibrated probabilities of `classes_`."""
        return self._answer(X)[1]

    def _answer(self, X: Any) -> tuple[Array, Floats]:
        rows, own = as_rows(X), np.arange(len(self.classes_))
        member = _core.Member.linear(own, self.coef_, self.intercept_, self.link)
        pool = _core.Pool([member], self.coef_.shape[1], Target(own, own).for_engine())
        labels = np.full(len(rows), _core.WANTED, np.int16)
        probabilities = np.empty((len(rows), len(own)))
        pool.answer(rows, labels, probabilities)
        return labels, probabilities


class NativePool(Estimator):
    """A sequence of `LinearMember`s once it is fitted."""

    estimators_: list[LinearMember]
    classes_: Array
    n_jobs: int | None = None
    verbose = False
    _link = "none"

    def fit(self, X: Any, y: Any) -> Self:
        """Train the members."""
        with running(self.n_jobs, self.verbose) as run:
            return self._fit(X, y, run)

    def _fit(self, X: Any, y: Any, run: Run) -> Self:
        with self._refitting() as draft:
            rows, target = as_rows(X), as_target(y)
            draft._learn_columns(X)
            draft.classes_ = target.classes
            draft.estimators_ = [
                LinearMember(target.classes[own], weights, biases, self._link)
                for own, weights, biases in self._train(rows, target.for_engine(), run)
            ]
        return self

    def _train(self, rows: Rows, labels: _core.Labels, run: Run) -> list[Any]:
        raise NotImplementedError

    def __iter__(self) -> Iterator[LinearMember]:
        check_is_fitted(self)
        return iter(self.estimators_)

    def __getitem__(self, index: int) -> LinearMember:
        return self.estimators_[index]

    def __len__(self) -> int:
        return len(getattr(self, "estimators_", ()))

    def __bool__(self) -> bool:
        return True


@with_parameters
class PerceptronPool(NativePool):
    """Bagged Perceptrons, trained on standardized features for at most 100 epochs each.

    Each member has a Platt sigmoid through its own boundary, so its label and its probabilities
    agree. With more than two classes it has one weight vector per class.

    Attributes
    ----------
    estimators_ : list[LinearMember]
        The members. The pool can also be indexed and iterated.
    classes_ : ndarray
        The labels, sorted.
    """

    _link = "logistic"

    n_estimators: int = param(default=100, doc="The number of members.")
    sampling: str = param(
        default="bootstrap",
        doc="""How each member's rows are drawn: "bootstrap", "balanced" (equally from each class)
        or "random-balance" (with random class shares). Every sample has every class.""",
    )
    random_state: Any = param(default=None, doc=RANDOM_STATE)
    n_jobs: int | None = param(default=None, doc=N_JOBS)
    verbose: bool = param(default=False, doc=VERBOSE)

    def _train(self, rows: Rows, labels: _core.Labels, run: Run) -> list[Any]:
        options = {**vars(self), "seed": draw_seed(self.random_state)}
        return _core.train_perceptrons(rows, labels, options, run)


@with_parameters
class SGHPool(NativePool):
    """Self-generating hyperplanes: planes are added until every row has one that is right on it.

    X is used as given, so standardize columns of different sizes first. The members have no
    probabilities.

    Attributes
    ----------
    estimators_ : list[LinearMember]
        The members, in the order in which they were made.
    classes_ : ndarray
        The labels, sorted.
    """

    pair: str = param(default="nearest", doc=PAIR)

    def _train(self, rows: Rows, labels: _core.Labels, run: Run) -> list[Any]:
        return _core.train_sgh(rows, labels, self.pair, run)
