"""Score LLM agent answers and trajectories, in an app or a test, with no dbt and no warehouse."""

from importlib import import_module
from typing import TYPE_CHECKING

from .errors import TracemartError
from .version import __version__

if TYPE_CHECKING:
    from .ground_truth import Comparison, GroundTruth
    from .phoenix.logger import PhoenixLogger
    from .scoring.matcher import Call, TrajectoryMatch, assert_trajectory, match_trajectory

__all__ = [
    "Call",
    "Comparison",
    "GroundTruth",
    "PhoenixLogger",
    "TracemartError",
    "TrajectoryMatch",
    "__version__",
    "assert_trajectory",
    "match_trajectory",
]

_MODULES = {
    "Comparison": "ground_truth",
    "GroundTruth": "ground_truth",
    "PhoenixLogger": "phoenix.logger",
}


def __getattr__(name: str) -> object:
    """Import on first use, so that every command starts quickly."""
    if name not in __all__:
        raise AttributeError(f"module 'tracemart' has no attribute '{name}'")
    module = _MODULES.get(name, "scoring.matcher")
    return getattr(import_module(f"tracemart.{module}"), name)
