"""A bound on work that is the same on every machine."""

from tracemart.errors import TracemartError


class MatchTooHard(TracemartError):
    """The exact scores of this path would take more work than is allowed."""


class Budget:
    """Counts units of work, each roughly a microsecond."""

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
