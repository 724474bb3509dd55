"""The adaptive local pool. Pickles of version 0.1 look for its classifier here."""

from .classifier import AdaptiveLocalPoolClassifier
from .regressor import AdaptiveLocalPoolRegressor

__all__ = ["AdaptiveLocalPoolClassifier", "AdaptiveLocalPoolRegressor"]
