"""The methods that are a competence rule in the engine and nothing more."""

from dataclasses import KW_ONLY
from typing import Any

from .. import _core
from .._parameters import ENGINE, param, with_parameters
from .base import Selector


@with_parameters
class SingleSelector(Selector):
    """A method that picks one member."""

    _: KW_ONLY
    selection_method: str = param(
        default=ENGINE,
        doc=""""best" takes the first most competent member, "random" draws among the most
        competent, "diff" among those within `diff_thresh` of the best, and "all" lets the most
        competent vote. A draw depends only on the seed and the row.""",
    )
    diff_thresh: float = param(default=ENGINE, doc='The margin of `selection_method="diff"`.')


@with_parameters
class ThresholdSelector(Selector):
    """A method that selects the members above a threshold."""

    _: KW_ONLY
    mode: str = param(
        default=ENGINE,
        doc=""""selection" gives the selected members equal votes, "hybrid" weighs them by
        competence, and "weighting" weighs the whole pool.""",
    )
    selection_threshold: float | None = param(
        default=ENGINE, doc="The competence to exceed. None is the method's own threshold."
    )


@with_parameters
class DiverseSelector(Selector):
    """A method that selects accurate members, and of those the diverse."""

    _: KW_ONLY
    pct_accuracy: float = param(default=ENGINE, doc="The share of the pool kept for its accuracy.")
    pct_diversity: float = param(
        default=ENGINE, doc="The share of the pool then kept, from those, for its diversity."
    )
    more_diverse: bool = param(default=ENGINE, doc="Keep the most diverse, rather than the least.")
    metric: str = param(
        default=ENGINE, doc='Pairwise diversity: "DF" (double fault), "Q" or "ratio" (of errors).'
    )


@with_parameters
class OLA(SingleSelector):
    """Overall local accuracy (Woods et al., 1997): the member most accurate in the region."""

    _method = "ola"


@with_parameters
class LCA(SingleSelector):
    """Local class accuracy (Woods et al., 1997).

    A member's competence is its accuracy on the region rows that it assigns to the class it gives
    the query.
    """

    _method = "lca"


@with_parameters
class MLA(SingleSelector):
    """Modified local accuracy (Smits, 2002).

    A member's competence is its accuracy on the region rows of the class it gives the query,
    weighted by inverse distance.
    """

    _method = "mla"


@with_parameters
class Rank(SingleSelector):
    """Classifier rank (Sabourin et al., 1993): the longest run of hits from the nearest row."""

    _method = "rank"


@with_parameters
class MCB(SingleSelector):
    """Multiple classifier behavior (Giacinto and Roli, 2001).

    A member's competence is its accuracy on the region rows where the pool behaves as it does on
    the query.
    """

    _method = "mcb"

    _: KW_ONLY
    similarity_threshold: float = param(
        default=ENGINE,
        doc="A row counts if more than this share of members answer as on the query.",
    )


@with_parameters
class APriori(SingleSelector):
    """A Priori (Giacinto and Roli, 1999).

    A member's competence is the mean probability that it gives the region rows' true classes,
    weighted by inverse distance.
    """

    _method = "a-priori"


@with_parameters
class APosteriori(SingleSelector):
    """A Posteriori (Giacinto and Roli, 1999).

    Of the probability that a member gives its predicted class across the region, weighted by
    inverse distance, its competence is the share that falls on rows of that class.
    """

    _method = "a-posteriori"


@with_parameters
class KNORAE(Selector):
    """KNORA-Eliminate (Ko et al., 2008).

    The members that are right on every region row vote. The region shrinks until there are some.
    """

    _method = "knora-e"


@with_parameters
class KNORAU(Selector):
    """KNORA-Union (Ko et al., 2008): each member votes once per region row that it gets right."""

    _method = "knora-u"


@with_parameters
class KNOP(Selector):
    """k-nearest output profiles (Cavalin et al., 2013).

    KNORA-Union over the rows on which the pool's probabilities are most like those on the query.
    """

    _method = "knop"


@with_parameters
class DESKNN(DiverseSelector):
    """DES-KNN (Soares et al., 2006): the most diverse of the members accurate in the region."""

    _method = "des-knn"


@with_parameters
class DESP(ThresholdSelector):
    """DES-Performance (Woloszynski et al., 2012): the members that beat chance in the region."""

    _method = "des-p"


@with_parameters
class DESMI(Selector):
    """DES for multi-class imbalance (García et al., 2018).

    The most accurate members vote, and rows of classes that are rare in the region count for more.
    """

    _method = "des-mi"

    _: KW_ONLY
    pct_accuracy: float = param(default=ENGINE, doc="The share of the pool that votes.")
    alpha: float = param(
        default=ENGINE,
        doc="A row whose class has m rows in the region weighs 1 / (1 + exp(alpha m)).",
    )


@with_parameters
class PotentialSelector(ThresholdSelector):
    """A method that averages a source competence with weights exp(-distance^2)."""


@with_parameters
class RRC(PotentialSelector):
    """The randomized reference classifier (Woloszynski and Kurzynski, 2011).

    A member's competence on a row is the chance that Beta variables with its probabilities as
    means favor the true class. Rows weigh exp(-distance^2), and members that beat chance vote.
    """

    _method = "rrc"


@with_parameters
class DESKL(PotentialSelector):
    """DES-KL (Woloszynski et al., 2012).

    A member's competence on a row is the divergence of its probabilities from uniform, negated if
    it is wrong. Rows weigh exp(-distance^2), and members with a positive mean vote.
    """

    _method = "des-kl"


@with_parameters
class Exponential(PotentialSelector):
    """As `DESKL`, with competence 1 - 2^(1 - (L - 1) t / (1 - t)).

    Here t is the probability of the row's true class and L the number of classes.
    """

    _method = "exponential"


@with_parameters
class Logarithmic(PotentialSelector):
    """As `DESKL`, with competence 2 t^(ln 2 / ln L) - 1.

    Here t is the probability of the row's true class and L the number of classes.
    """

    _method = "logarithmic"


@with_parameters
class MinimumDifference(PotentialSelector):
    """As `DESKL`, with the true class's probability less its closest rival's as competence."""

    _method = "minimum-difference"


@with_parameters
class FireDESClassifier(Selector):
    """FIRE-DES++ (Cruz, Oliveira, Cavalcanti and Sabourin, 2019), for imbalanced data.

    It filters the selection set, takes regions equally from each class, and prunes the members
    that do not cross the class border before it selects.
    """

    _method = "fire-des"

    method: str = param(
        default=ENGINE,
        doc="""The selection method, with its defaults: "ola", "lca", "a-priori", "a-posteriori",
        "mcb", "des-knn", "knora-u", "knora-e", or another that scores a region.""",
    )

    def _options(self) -> dict[str, Any]:
        # The class names, such as "KNORAE", are accepted too.
        known = {
            name.replace("-", ""): name
            for name in _core.METHODS
            if name not in ("des-clustering", "static-selection", "custom")
        }
        spelled = str(self.method).lower().replace("-", "").replace("_", "")
        if spelled not in known:
            raise ValueError(f"method must be one of {list(known.values())}, got {self.method!r}")
        return super()._options() | {"method": known[spelled]}
