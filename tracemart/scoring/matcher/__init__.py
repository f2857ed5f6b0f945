"""Match a path against a reference, exactly, without listing all of its variants."""

from ..reference import Call
from .budget import MatchTooHard, SearchLimits
from .matcher import Matcher, assert_trajectory, match_trajectory
from .result import AlignedStep, RawMatch, RawStep, TrajectoryMatch

__all__ = [
    "AlignedStep",
    "Call",
    "MatchTooHard",
    "Matcher",
    "RawMatch",
    "RawStep",
    "SearchLimits",
    "TrajectoryMatch",
    "assert_trajectory",
    "match_trajectory",
]
