from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Floats: TypeAlias = NDArray[np.float64]
# A table of float64 or float32 that the engine can read in place.
Rows: TypeAlias = NDArray[np.floating[Any]]


def is_gap(value: Any) -> bool:
    return value is None or type(value).__name__ == "NAType" or bool(value != value)
