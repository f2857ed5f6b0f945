"""Score answers in Python alone, with no dbt and no warehouse: in an app, or for `score`."""

from .answer_key import Comparison
from .api import GroundTruth

__all__ = ["Comparison", "GroundTruth"]
