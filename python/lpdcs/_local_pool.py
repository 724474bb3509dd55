from . import _core
from ._classifier import Classifier
from ._labels import Target
from ._parameters import (
    ENGINE,
    N_JOBS,
    PAIR,
    SCALE,
    VERBOSE,
    engine_options,
    param,
    with_parameters,
)
from ._runtime import Run
from ._types import Array, Floats


@with_parameters
class LocalPoolClassifier(Classifier):
    """The online local pool of Souza, Cavalcanti, Cruz and Sabourin (2019).

    A query in an easy region gets the vote of its nearest rows. In a hard one, SGH builds
    hyperplanes on each of several growing neighborhoods, and the most competent of each votes.

    Attributes
    ----------
    classes_ : ndarray
        The labels, sorted.
    hardness_ : ndarray
        The kDN of each training row.
    """

    _method = "local-pool"

    k: int = param(
        default=ENGINE, doc="Rows in the region of competence and the first neighborhood."
    )
    pool_size: int = param(
        default=ENGINE, doc="How many neighborhoods vote, at most 1000. Each has a k larger by two."
    )
    method: str = param(default=ENGINE, doc='The competence rule: "ola", "lca" or "mcb".')
    region: str = param(
        default=ENGINE,
        doc=""""knn" builds on the nearest rows, and "knne" on the nearest rows of each class in the
        region of competence. "auto" is "knne" for two classes and "knn" for more.""",
    )
    pair: str = param(default=ENGINE, doc=PAIR)
    hardness_k: int | None = param(default=ENGINE, doc="Neighbors for kDN. None means k.")
    hardness_threshold: float = param(
        default=ENGINE, doc="A region is hard if one of its rows has a kDN above this."
    )
    scale: bool = param(default=ENGINE, doc=SCALE)
    n_jobs: int | None = param(default=None, doc=N_JOBS)
    verbose: bool = param(default=False, doc=VERBOSE)

    def _fit(self, X: object, target: Target, run: Run) -> None:
        table = self._training_table(X)
        model = _core.fit_local_pool(table, target.for_engine(), engine_options(self), run)
        self._adopt(model, target.classes)

    def _adopt(self, model: _core.Model, classes: Array) -> None:
        super()._adopt(model, classes)
        self.hardness_: Floats = model.hardness()
