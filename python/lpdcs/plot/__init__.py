"""Pictures of a decision, of hardness and of the local pool, in scikit-learn's Display style.

They need matplotlib, which the `plot` extra installs.
"""

from ._decision import DecisionDisplay
from ._hardness import HardnessAccuracyDisplay, HardnessDisplay
from ._local_pool import LocalPoolDisplay

__all__ = ["DecisionDisplay", "HardnessAccuracyDisplay", "HardnessDisplay", "LocalPoolDisplay"]
