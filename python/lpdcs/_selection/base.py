"""The parameters and the flow that all pool-based classifiers share."""

import copy
from dataclasses import KW_ONLY
from numbers import Real
from typing import Any, ClassVar, Self, cast

import numpy as np
from sklearn.base import BaseEstimator

from .. import _core
from .._classifier import Classifier
from .._editing import Filter
from .._input import Array, Rows, Target, as_rows, is_frame, take_rows
from .._parameters import N_JOBS, RANDOM_STATE, SCALE, VERBOSE, param, with_parameters
from .._pools.native import NativePool, PerceptronPool
from .._pools.panel import Panel
from .._pools.training import clone_unless_fitted, is_fitted, split_rows, trained
from .._runtime import Host, Run, draw_seed
from .space import FrameLayout, FrameSpace, fit_space, map_to_space, needs_space


@with_parameters
class Selector(Classifier):
    """Dynamic selection: for each query, the members that do best near it decide.

    Attributes
    ----------
    classes_ : ndarray
        The labels of y and of the pool, sorted.
    pool_ : object
        The fitted pool. A model loaded from a file has only the engine's copy.
    """

    _method: ClassVar[str] = ""
    # A loaded model has neither. Annotations would make them parameters.
    _panel = cast("Panel | None", None)
    _space = cast("Any", None)

    pool: Any = param(
        default=None,
        doc="""The classifiers to select from: a pool of ours, a scikit-learn ensemble, a Pipeline
        that ends in one, or a list of anything with `predict`. What is not fitted is cloned and
        trained. None is a `PerceptronPool`.""",
    )
    _: KW_ONLY
    k: int | None = param(
        default=7, doc="Rows in the region of competence. None is the whole selection set."
    )
    region: str = param(
        default="knn", doc='"knn" takes the nearest rows; "knne" takes equally from each class.'
    )
    dfp: bool = param(
        default=False,
        doc="Prune the members that are not right on region rows of at least two classes.",
    )
    dsel_filter: Any = param(
        default=None,
        doc='Remove noisy rows from the selection set: "enn", "rng", an `ENNFilter` or None.',
    )
    hardness_threshold: float | None = param(
        default=None,
        doc="""Let the neighbors vote where one minus the share of their largest class is below
        this, unless the whole pool agrees on another class. None never does.""",
    )
    hardness_k: int | None = param(
        default=None, doc="How many of the region's nearest rows that test reads. None is all."
    )
    voting: str = param(
        default="hard",
        doc='"hard" gives the selected members\' vote shares, "soft" their mean probabilities.',
    )
    dsel_size: float | str | None = param(
        default="auto",
        doc="""The stratified share of rows held back for selection when the pool is trained in
        `fit`. None gives all rows to both. "auto" is None for our own pools and 0.5 for others,
        which can memorize their rows. A fitted pool always selects on all rows.""",
    )
    space: Any = param(
        default=None,
        doc="""A transformer or function that maps X to where distances are measured. Members still
        get X untouched, except those of our own pools that `fit` trains. None uses X, but one-hot
        encodes and imputes a frame with text or gaps.""",
    )
    scale: bool = param(default=True, doc=SCALE)
    n_jobs: int | None = param(default=None, doc=N_JOBS)
    random_state: Any = param(default=None, doc=RANDOM_STATE)
    verbose: bool = param(default=False, doc=VERBOSE)

    def __sklearn_clone__(self) -> Self:
        """As `clone` does, except that a fitted pool, space or meta-classifier stays fitted."""
        parameters, hollow = self.get_params(deep=False), copy.copy(self)
        hollow.__dict__.update(dict.fromkeys(parameters))
        fresh: Self = BaseEstimator.__sklearn_clone__(hollow)
        fresh.__dict__.update({k: clone_unless_fitted(value) for k, value in parameters.items()})
        return fresh

    def _options(self) -> dict[str, Any]:
        """The engine's options; it ignores names that it does not know."""
        options = {**vars(self), "method": self._method}
        if isinstance(self.dsel_filter, Filter):
            options |= {f"filter_{k}": v for k, v in self.dsel_filter.get_params().items()}
            options["dsel_filter"] = self.dsel_filter._name
        elif self.dsel_filter is None:
            options["dsel_filter"] = "none"
        return options

    def _fit_callbacks(self, seed: int) -> Host:
        """The parts of fitting that this method does in Python."""
        return {}

    def _query_callbacks(self) -> Host:
        """The parts of a query that this method does in Python."""
        return {}

    def _fit(self, X: Any, target: Target, run: Run) -> None:
        seed = draw_seed(self.random_state)
        options = self._options() | {"seed": seed}
        pool = PerceptronPool() if self.pool is None else self.pool
        trains_ours = isinstance(pool, NativePool) and not is_fitted(pool)
        share = self._dsel_share(trains_ours)
        y = target.classes[target.indices]

        points = self._fit_space(X, y, trains_ours, seed)
        if len(points) != len(y):
            raise ValueError(f"X has {len(points)} rows, but y has {len(y)} labels")
        self._members_read_points = trains_ours
        self._layout = FrameLayout(X) if is_frame(X) else None
        X = self._for_members(X, points)

        numbers = self._train_pool(pool, X, target, share, seed, run)
        if len(numbers) < len(y):
            X, points = take_rows(X, numbers), points[numbers]

        target = Target(target.classes, target.indices[numbers])
        panel = Panel(self.pool_, X, target)
        if self._space is None and is_frame(X) and not any(panel.copies) and not panel.steps:
            # Such members may handle gaps that come only later.
            self._space = FrameSpace(X)
        direct = (self._space is None or trains_ours) and not panel.steps
        self._panel = None if direct and all(panel.copies) else panel
        in_union = panel.classes.searchsorted(target.classes)[target.indices]
        host = self._fit_callbacks(seed) | self._asking(X, by_predict=True)
        model = _core.fit_selection(
            panel.for_engine(points.shape[1], with_copies=direct),
            points,
            Target(panel.classes, in_union).for_engine(),
            options,
            numbers,
            run._replace(host=host),
        )
        self._adopt(model, panel.classes)

    def _needs_python(self) -> bool:
        return bool(self._panel or self._space is not None or self._query_callbacks())

    def _predict_values(self, row: Array, values: Any) -> Any:
        if self._stands_alone:
            return super()._predict_values(row, values)
        return self.predict(row[None] if self._layout is None else self._layout.frame(values))[0]

    def _train_pool(
        self, pool: Any, X: Any, target: Target, share: float | None, seed: int, run: Run
    ) -> Array:
        """Set `pool_`, and return the rows of the selection set."""
        for_pool = for_selection = np.arange(len(target.indices))
        if share is not None and not is_fitted(pool, X):
            for_pool, for_selection = split_rows(target, share, seed)
        y = target.classes[target.indices[for_pool]]
        self.pool_ = trained(pool, take_rows(X, for_pool), y, seed, run)
        return for_selection

    def _dsel_share(self, trains_ours: bool) -> float | None:
        size: Any = self.dsel_size
        if size is None or (isinstance(size, str) and size == "auto"):
            return None if size is None or trains_ours else 0.5
        if not isinstance(size, Real) or not 0 < float(size) < 1:
            raise ValueError(f"dsel_size must be 'auto', None or between 0 and 1, got {size!r}")
        return float(size)

    def _fit_space(self, X: Any, y: Array, trains_ours: bool, seed: int) -> Rows:
        """Set `_space`, and return X in it."""
        self._space = None
        if self.space is None and not is_frame(X):
            return self._training_rows(X)
        self._learn_columns(X)
        if self.space is not None:
            self._space = fit_space(self.space, X, y, seed)
        elif X.shape[0] and needs_space(X, gaps_count=not trains_ours):
            self._space = FrameSpace(X)
        return as_rows(X) if self._space is None else map_to_space(self._space, X)

    def _for_members(self, X: Any, points: Rows) -> Any:
        is_raw = is_frame(X) or type(X) is np.ndarray or self._space is not None
        return X if is_raw and not self._members_read_points else points

    def _asking(self, X: Any, by_predict: bool) -> Host:
        panel = self._panel
        if panel is None:
            return {}

        def answer(first: int, labels: Any, probabilities: Any) -> None:
            chunk = take_rows(X, slice(first, first + len(labels)))
            panel.answer(chunk, labels, probabilities, by_predict)

        return {"answer": answer}

    def _queries(self, X: Any) -> tuple[Rows, Host | None]:
        if self._stands_alone:
            return super()._queries(X)
        if self._space is None:
            points = self._checked_rows(X)
        else:
            self._check_columns(X)
            points = map_to_space(self._space, X)
        asking = self._asking(self._for_members(X, points), by_predict=False)
        return points, self._query_callbacks() | asking

    def _check_saveable(self) -> None:
        if self._stands_alone:
            return
        culprit = self._panel.first_in_python() if self._panel else None
        if self._panel and self._panel.steps:
            culprit = f"the pool's step {type(self._panel.steps[0]).__name__}"
        if culprit is None:
            has_space = self._space is not None
            culprit = "the map from X to its space" if has_space else "the competence rule"
        raise ValueError(
            f"a model file holds no code, and {culprit} runs only in Python. "
            "Save this model with pickle instead"
        )
