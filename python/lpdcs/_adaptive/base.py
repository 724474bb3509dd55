"""The fit that the adaptive classifier and regressor share."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from sklearn.utils import check_array, column_or_1d

from .. import _core
from .._hosting import Hosting
from .._labels import Target
from .._parameters import engine_options
from .._pools.hosting import FrameLayout, member_names
from .._pools.panel import Panel
from .._runtime import Host, Run, draw_seed
from .._tables import Table, is_frame
from .._types import Array, Floats, is_gap
from .boosting import FEWEST_ROWS, Lesson, boost
from .members import Members

POOL = """The global models that join the local experts. "auto" adds boosted trees wherever they
    pay. A list of unfitted models adds clones of those instead, and [] adds none."""
SCALE = "Start learning the metric from standardized columns, rather than their own sizes."


class RowFacts(NamedTuple):
    """What `fit` is told of the rows beside X and y."""

    weights: Floats | None
    groups: Array | None

    @classmethod
    def read(cls, rows: int, sample_weight: Any, groups: Any) -> "RowFacts":
        facts = cls(
            None if sample_weight is None else _as_weights(sample_weight, rows),
            None if groups is None else _as_groups(groups),
        )
        for name, values in zip(("sample_weight", "groups"), facts, strict=True):
            if values is not None and len(values) != rows:
                raise ValueError(f"y has {rows} rows, but {name} has {len(values)} values")
        return facts


def _as_weights(given: Any, rows: int) -> Floats:
    values = np.full(rows, given) if np.isscalar(given) else given
    values = check_array(values, ensure_2d=False, dtype=np.float64, input_name="sample_weight")
    if values.ndim != 1 or values.min() < 0 or not values.any():
        raise ValueError("sample_weight must be one number per row, none negative and not all zero")
    return np.asarray(values)


def _as_groups(given: Any) -> Array:
    values = column_or_1d(np.asarray(given))
    has_gaps = any(map(is_gap, values)) if values.dtype == object else (values != values).any()
    if has_gaps:
        raise ValueError("groups has missing values. Give each such row a group of its own")
    comparable = values.astype(str) if values.dtype == object else values
    return np.unique(comparable, return_inverse=True)[1]


class AdaptivePool(Hosting):
    # Grouped rows make it overconfident unless it knows, so it asks for them as a splitter does.
    __metadata_request__fit = {"groups": True}  # noqa: RUF012

    @property
    def feature_importances_(self) -> Floats:
        """How much the model relies on each column of X. They add up to 1."""
        return self._fitted()._model.feature_importances()

    def _train(
        self,
        fit: Callable[[Table, dict[str, Any], dict[str, Any], Run], _core.Model],
        X: Any,
        y: Target | Floats,
        facts: RowFacts,
        run: Run,
    ) -> None:
        """`fit` is the engine's, given all but the table, the options, the extras and the run."""
        given, seed = self.pool, draw_seed(self.random_state)
        is_auto = isinstance(given, str) and given == "auto"
        if not is_auto and not isinstance(given, list | tuple):
            raise ValueError(f"pool must be 'auto' or a list of unfitted models, got {given!r}")
        table = self._training_table(X)
        extras = {name: values for name, values in facts._asdict().items() if values is not None}
        host: Host = {}
        self._panel = self._layout = None
        if is_auto and table.values.shape[0] >= FEWEST_ROWS:
            host["boost"] = lambda *lesson: boost(Lesson(*lesson), seed, run)
        elif given and not is_auto:
            members = Members(given, self._for_members(X, table), y, facts.weights, seed)
            extras |= self._train_members(members, table)
            host["hold_out"] = members.hold_out
            self._layout = FrameLayout(X) if is_frame(X) else None
        model = fit(table, engine_options(self) | {"seed": seed}, extras, run.with_host(host))
        self._keep_typical_rows(X, model)
        self._adopt(model, y.classes if isinstance(y, Target) else np.empty(0))

    def _train_members(self, members: Members, table: Table) -> dict[str, Any]:
        """Train the members on all rows, and return the engine's extras for them."""
        panel = Panel(members.trained(), members.X, members.target, table)
        panel.take_sample_votes()  # Drops them: only a selector reads them.
        self._panel = None if panel.stands_alone else panel
        names = member_names([member.estimator for member in panel.members])
        return {"pool": panel.hand_over_pool(table.values.shape[1]), "member_names": names}

    def _adopt(self, model: _core.Model, classes: Array) -> None:
        super()._adopt(model, classes)
        self.feature_weights_: Floats = model.feature_weights()
