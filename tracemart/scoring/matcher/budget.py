"""Limits on the matcher's work, in units that are the same on every machine."""

from dataclasses import dataclass

from tracemart.errors import TracemartError


class MatchTooHard(TracemartError):
    """The error for a path whose exact scores would take more work than is allowed."""


@dataclass(frozen=True)
class SearchLimits:
    """Limits on a matcher's work. Lower ones may refuse a path, but never change its scores."""

    # The exact scores may take `work_per_path` units, and `work_per_call` more for each call.
    work_per_path: int = 4_000_000
    work_per_call: int = 10
    # The shortlist is a quicker route to the same scores, for references that allow it.
    use_shortlist: bool = True
    # These two bound the choice of which variant to show, among those with the best scores.
    work_per_tie_break: int = 2_000_000
    items_tried_in_every_order: int = 6


DEFAULT_LIMITS = SearchLimits()


class Budget:
    """The units of work that are left, each roughly a microsecond."""

    def __init__(self, units: int) -> None:
        self._left = units

    def spend(self, units: int) -> None:
        self._left -= units
        if self._left < 0:
            raise MatchTooHard(
                "This path fits the reference in too many ways to find the best one exactly. "
                "Split a large 'any_order' into stages, make overlapping wildcards more specific, "
                "or leave 'max' out of long repeats."
            )
