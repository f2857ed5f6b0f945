"""Match a path against a reference, exactly, without listing all of its variants."""

from ..reference import Call
from .assertions import assert_trajectory, match_trajectory
from .budget import Effort, MatchTooHard
from .matcher import Matcher
from .result import AlignedStep, PlainMatch, PlainStep, TrajectoryMatch

__all__ = [
    "AlignedStep",
    "Call",
    "Effort",
    "MatchTooHard",
    "Matcher",
    "PlainMatch",
    "PlainStep",
    "TrajectoryMatch",
    "assert_trajectory",
    "match_trajectory",
]
