"""The pools that the engine trains."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from .. import _core
from .._estimator import Estimator
from .._labels import as_target, name_classes
from .._parameters import (
    ENGINE,
    N_JOBS,
    PAIR,
    RANDOM_STATE,
    VERBOSE,
    engine_options,
    param,
    with_parameters,
)
from .._runtime import Run, draw_seed, running
from .._tables import Table, read_queries, read_table
from .._types import Array, Floats


@dataclass(eq=False, repr=False)
class LinearMember(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """One member of a `PerceptronPool` or an `SGHPool`.

    Its weights are in the units of X, or of its pool's encoding of a table with text or gaps.
    """

    classes_: Array
    coef_: Floats
    intercept_: Floats
    link: str
    # The engine's record of the columns and their encoding, which a pool's members share.
    input: dict[str, Any] | None = None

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

    def record(self, classes: Array) -> dict[str, Any]:
        """The engine's record of it, given the positions of its classes."""
        weights = {"weights": self.coef_, "biases": self.intercept_}
        return {"kind": "linear", "classes": classes, "link": self.link, **weights}

    def _answer(self, X: Any) -> tuple[Array, Floats]:
        values, own = read_queries(X).values, np.arange(len(self.classes_))
        reads = self.input | {"inputs": [1]} if self.input else {"columns": self.coef_.shape[1]}
        pool = _core.Pool({"classes": name_classes(own), "members": [self.record(own)], **reads})
        labels = np.full(values.shape[0], _core.WANTED, np.int16)
        probabilities = np.empty((len(labels), len(own)))
        pool.answer(values, labels, probabilities)
        return labels, probabilities


class NativePool(Estimator):
    """A sequence of `LinearMember`s once it is fitted."""

    estimators_: list[LinearMember]
    classes_: Array
    n_jobs: int | None = None
    verbose = False

    def fit(self, X: Any, y: Any) -> Self:
        """Train the members."""
        with running(self.n_jobs, self.verbose) as run:
            return self._fit(read_table(X), y, run)

    def _fit(self, table: Table, y: Any, run: Run) -> Self:
        with self._refitting() as draft:
            target = as_target(y)
            draft._learn_columns(table.names, table.values.shape[1])
            draft.classes_ = target.classes
            pool = self._train(table, target.for_engine(), run)
            shared = {name: pool[name] for name in ("columns", "schema", "encodings")}
            draft.estimators_ = [
                LinearMember(
                    target.classes[member["classes"]],
                    member["weights"].reshape(len(member["biases"]), -1),
                    member["biases"],
                    member["link"],
                    shared,
                )
                for member in pool["members"]
            ]
        return self

    def _train(self, table: Table, labels: _core.Labels, run: Run) -> dict[str, Any]:
        raise NotImplementedError

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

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

    _method = "perceptrons"

    n_estimators: int = param(default=ENGINE, doc="The number of members.")
    sampling: str = param(
        default=ENGINE,
        doc="""How each member's rows are drawn: "bootstrap", "balanced" (equally from each class)
        or "random-balance" (with random class shares). Every sample has every class.""",
    )
    random_state: Any = param(default=None, doc=RANDOM_STATE)
    n_jobs: int | None = param(default=None, doc=N_JOBS)
    verbose: bool = param(default=False, doc=VERBOSE)

    def _train(self, table: Table, labels: _core.Labels, run: Run) -> dict[str, Any]:
        options = engine_options(self) | {"seed": draw_seed(self.random_state)}
        return _core.train_perceptrons(table, labels, options, run)


@with_parameters
class SGHPool(NativePool):
    """Self-generating hyperplanes: planes are added until every row has one that is right on it.

    Numbers are used as given, so standardize columns of different sizes first. The members have no
    probabilities.

    Attributes
    ----------
    estimators_ : list[LinearMember]
        The members, in the order in which they were made.
    classes_ : ndarray
        The labels, sorted.
    """

    _method = "local-pool"  # It has the same `pair`.

    pair: str = param(default=ENGINE, doc=PAIR)

    def _train(self, table: Table, labels: _core.Labels, run: Run) -> dict[str, Any]:
        return _core.train_sgh(table, labels, engine_options(self), run)
