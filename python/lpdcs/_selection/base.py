"""The parameters and the flow that all pool-based classifiers share."""

from collections.abc import Iterator
from dataclasses import KW_ONLY
from numbers import Real
from typing import Any, ClassVar, cast

import numpy as np

from .. import _core
from .._classifier import Classifier
from .._editing import Filter
from .._hosting import Hosting
from .._labels import Target
from .._parameters import (
    ENGINE,
    N_JOBS,
    RANDOM_STATE,
    SCALE,
    VERBOSE,
    engine_options,
    param,
    with_parameters,
)
from .._pools.hosting import FrameLayout, member_names
from .._pools.memorizing import warn_if_memorized
from .._pools.native import LinearMember, NativePool, PerceptronPool
from .._pools.panel import CHUNK, Panel
from .._pools.training import is_fitted, least_members, split_rows, trained
from .._runtime import Host, Run, draw_seed
from .._tables import Table, column_names, is_frame, row_count, take_rows
from .._types import Array, Floats
from .cloning import KeepsFittedParameters
from .space import fit_space, map_to_space


@with_parameters
class Selector(KeepsFittedParameters, Hosting, Classifier):
    """Dynamic selection: for each query, the members that do best near it decide.

    Attributes
    ----------
    classes_ : ndarray
        The labels of y and of the pool, sorted.
    pool_ : object
        The fitted pool. A model loaded from a file has only the engine's copy.
    """

    _method: ClassVar[str] = "knora-e"
    # A loaded model has none. An annotation would make it a parameter.
    _space = cast("Any", None)

    pool: Any = param(
        default=None,
        doc="""The classifiers to select from: a pool of ours, a scikit-learn ensemble, a Pipeline
        that ends in one, or a list of anything with `predict`. What is not fitted is cloned and
        trained. None is a `PerceptronPool`.""",
    )
    _: KW_ONLY
    k: int | None = param(
        default=ENGINE, doc="Rows in the region of competence. None is the whole selection set."
    )
    region: str = param(
        default=ENGINE, doc='"knn" takes the nearest rows; "knne" takes equally from each class.'
    )
    dfp: bool = param(
        default=ENGINE,
        doc="Prune the members that are not right on region rows of at least two classes.",
    )
    dsel_filter: Any = param(
        default=ENGINE,
        doc='Remove noisy rows from the selection set: "enn", "rng", an `ENNFilter` or None.',
    )
    hardness_threshold: float | None = param(
        default=ENGINE,
        doc="""Let the neighbors vote where one minus the share of their largest class is below
        this, unless the whole pool agrees on another class. None never does.""",
    )
    hardness_k: int | None = param(
        default=ENGINE, doc="How many of the region's nearest rows that test reads. None is all."
    )
    voting: str = param(
        default=ENGINE,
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
        get X untouched, except those of our own pools that `fit` trains. None uses the model's own
        encoding of X.""",
    )
    scale: bool | str = param(
        default="auto", doc=f'{SCALE} "auto" does so unless there is a `space`.'
    )
    n_jobs: int | None = param(default=None, doc=N_JOBS)
    random_state: Any = param(default=None, doc=RANDOM_STATE)
    verbose: bool = param(default=False, doc=VERBOSE)

    def regions(self, X: Any) -> tuple[Floats, Array]:
        """Each row's region of competence: distances and training row numbers, nearest first."""
        distances, neighbors, _ = zip(*self._selection_arrays(X), strict=True)
        return np.concatenate(distances), np.concatenate(neighbors)

    def competences(self, X: Any) -> Floats:
        """Each member's competence on each row, before any pruning: (rows, members).

        A row that `hardness_threshold` leaves to its neighbors has NaN.
        """
        return np.concatenate([own for _, _, own in self._selection_arrays(X)])

    def _selection_arrays(self, X: Any) -> Iterator[tuple[Floats, Array, Floats]]:
        fitted = self._fitted()
        # The engine's explanation of a row holds a number for each member and class.
        step = CHUNK // len(fitted.classes_) + 1
        for first in range(0, row_count(X) or 1, step):
            some = take_rows(X, slice(first, first + step))
            yield fitted._call(_core.selection_arrays, *fitted._queries(some))

    def _options(self) -> dict[str, Any]:
        options = {"method": self._method} | engine_options(self)
        options["scale"] = self.space is None if self.scale == "auto" else self.scale
        if isinstance(self.dsel_filter, Filter):
            options |= {f"filter_{k}": v for k, v in engine_options(self.dsel_filter).items()}
            options["dsel_filter"] = self.dsel_filter._name
        elif self.dsel_filter is None:
            options["dsel_filter"] = "none"
        return options

    def _fit_callbacks(self, seed: int) -> Host:
        """The parts of fitting that this method does in Python."""
        return {}

    def _fit(self, X: Any, target: Target, run: Run) -> None:
        self._check_nothing_set_in_vain()
        seed = draw_seed(self.random_state)
        options = self._options() | {"seed": seed}
        pool = PerceptronPool() if self.pool is None else self.pool
        trains_ours = isinstance(pool, NativePool) and not is_fitted(pool)
        share, host = self._dsel_share(trains_ours), self._fit_callbacks(seed)
        count = len(target.indices)
        _core.check_selection(options, least_members(pool), len(target.classes) or 1, count or 1)

        table = self._fit_space(X, target, seed)
        self._members_read_points = trains_ours
        self._layout = FrameLayout(X) if is_frame(X) else None
        member_rows = self._for_members(X, table)
        came_fitted = is_fitted(pool, member_rows)
        for_pool = for_selection = np.arange(count)
        if share is not None and not came_fitted:
            for_pool, for_selection = split_rows(table, target, share, seed)
        labels = target.classes[target.indices[for_pool]]
        self.pool_ = trained(pool, take_rows(member_rows, for_pool), labels, seed, run)

        # From here on, there is only the selection set.
        table = table.take(for_selection)
        target = Target(target.classes, target.indices[for_selection])
        member_rows = table if trains_ours else take_rows(member_rows, for_selection)
        members_read_table = self._space is None or trains_ours
        panel = Panel(self.pool_, member_rows, target, table if members_read_table else None)
        self._panel = None if panel.stands_alone else panel
        # The pool may know classes that y lacks.
        target = Target(panel.classes, panel.classes.searchsorted(target.classes)[target.indices])
        model = _core.fit_selection(
            panel.hand_over_pool(table.values.shape[1]),
            table,
            target.for_engine(),
            options,
            for_selection,
            run.with_host(host | self._asking(member_rows)),
        )
        if came_fitted:
            warn_if_memorized(panel.take_sample_votes(), target.indices, table)
        self._keep_typical_rows(X, model)
        self._adopt(_with_member_names(model, panel), panel.classes)

    def _reads_x_in_python(self) -> bool:
        return self._panel is not None or self._space is not None

    def _dsel_share(self, trains_ours: bool) -> float | None:
        size: Any = self.dsel_size
        if size is None:
            return None
        if isinstance(size, str) and size == "auto":
            return None if trains_ours else 0.5
        if not isinstance(size, Real) or not 0 < float(size) < 1:
            raise ValueError(f"dsel_size must be 'auto', None or between 0 and 1, got {size!r}")
        return float(size)

    def _fit_space(self, X: Any, target: Target, seed: int) -> Table:
        """Set `_space`, and return X in it."""
        self._space = None
        if self.space is None:
            table = self._training_table(X)
        else:
            shape = getattr(X, "shape", None) or np.array(X, object).shape
            self._learn_columns(column_names(X), shape[1] if len(shape) == 2 else None)
            self._space = fit_space(self.space, X, target.classes[target.indices], seed)
            table = map_to_space(self._space, X)
        if (count := table.values.shape[0]) != len(target.indices):
            raise ValueError(f"X has {count} rows, but y has {len(target.indices)} labels")
        return table

    def _for_members(self, X: Any, table: Table) -> Any:
        if self._members_read_points:
            return table
        return X if self._space is not None else super()._for_members(X, table)

    def _query_table(self, X: Any) -> Table:
        if self._space is None:
            return self._checked_table(X)
        self._check_columns(X, column_names(X))
        return map_to_space(self._space, X)

    def _holds_numbers(self) -> list[bool]:
        return super()._holds_numbers() if self._space is None else [True] * self.n_features_in_

    def _first_in_python(self) -> str | None:
        part = "the competence rule" if self._space is None else "the map from X to its space"
        return super()._first_in_python() or f"{part} runs only in Python"


def _with_member_names(model: _core.Model, panel: Panel) -> _core.Model:
    members = [member.estimator for member in panel.members]
    if all(isinstance(member, LinearMember) for member in members):
        return model  # The engine names our own pools' members.
    return model.with_member_names(member_names(members))
