"""Dynamic classifier selection at compiled speed."""

from importlib.metadata import version

from . import datasets, diversity, plot
from ._adaptive import AdaptiveLocalPoolClassifier, AdaptiveLocalPoolRegressor
from ._classifier import Classifier
from ._editing import ENNFilter, RNGFilter, kdn
from ._explanation import Explanation, Explanations, Hyperplane
from ._kernels import active_kernel, available_kernels, use_kernel
from ._loading import load
from ._local_pool import LocalPoolClassifier
from ._neighbors import KDTree
from ._pools.native import PerceptronPool, SGHPool
from ._scores import hit_rate, oracle_score
from ._selection.clustered import DESClustering, StaticSelection
from ._selection.custom import CustomSelection, Regions
from ._selection.meta import METADES, METADESOracle
from ._selection.methods import (
    DESKL,
    DESKNN,
    DESMI,
    DESP,
    KNOP,
    KNORAE,
    KNORAU,
    LCA,
    MCB,
    MLA,
    OLA,
    RRC,
    APosteriori,
    APriori,
    Exponential,
    FireDESClassifier,
    Logarithmic,
    MinimumDifference,
    Rank,
)

__version__ = version("lpdcs")

__all__ = [
    "DESKL",
    "DESKNN",
    "DESMI",
    "DESP",
    "KNOP",
    "KNORAE",
    "KNORAU",
    "LCA",
    "MCB",
    "METADES",
    "MLA",
    "OLA",
    "RRC",
    "APosteriori",
    "APriori",
    "AdaptiveLocalPoolClassifier",
    "AdaptiveLocalPoolRegressor",
    "Classifier",
    "CustomSelection",
    "DESClustering",
    "ENNFilter",
    "Explanation",
    "Explanations",
    "Exponential",
    "FireDESClassifier",
    "Hyperplane",
    "KDTree",
    "LocalPoolClassifier",
    "Logarithmic",
    "METADESOracle",
    "MinimumDifference",
    "PerceptronPool",
    "RNGFilter",
    "Rank",
    "Regions",
    "SGHPool",
    "StaticSelection",
    "active_kernel",
    "available_kernels",
    "datasets",
    "diversity",
    "hit_rate",
    "kdn",
    "load",
    "oracle_score",
    "plot",
    "use_kernel",
]
