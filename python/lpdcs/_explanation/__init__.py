"""What `explain` returns, and how it reads."""

from .records import Explanation, Explanations, Hyperplane

__all__ = ["Explanation", "Explanations", "Hyperplane"]
