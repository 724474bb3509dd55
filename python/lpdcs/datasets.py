"""Synthetic data."""

from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import check_random_state

from ._types import Floats

__all__ = ["make_p2"]


def make_p2(n_samples: int = 1000, random_state: Any = None) -> tuple[Floats, NDArray[np.int64]]:
    """The P2 problem (Valentini, 2005): two classes in regions bounded by four curves.

    Points are uniform in the unit square, and the class changes across each curve. No single line
    does much better than chance, which makes it the usual picture of dynamic selection.
    """
    count: Any = n_samples
    if not isinstance(count, Integral) or count < 1:
        raise ValueError(f"n_samples must be a positive integer, got {n_samples!r}")
    X = check_random_state(random_state).uniform(size=(n_samples, 2))
    across, up = 10 * X.T
    curves = [
        2 * np.sin(across) + 5,
        (across - 2) ** 2 + 1,
        -0.1 * across**2 + 0.6 * np.sin(4 * across) + 8,
        (across - 10) ** 2 / 2 + 7.902,
    ]
    return X, (up > np.array(curves)).sum(axis=0, dtype=np.int64) % 2
