"""What a reader reports of a faulty input: a `Problem`, or an `InputError` for the whole file."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

Severity = Literal["error", "warning", "info"]
# Takes a warning's text. Whoever supplies it knows the file and the line.
Warn = Callable[[str], None]


class Recurrence(NamedTuple):
    """A mark on a problem that is reported once a file, even if several streamed parts have it.

    Of one `topic`, the first with the lowest `rank` holds. `wording` is told the sum of `times`.
    """

    topic: Hashable
    times: int = 1
    wording: Callable[[int], str] | None = None
    rank: int = 0


@dataclass(slots=True)
class Problem:
    """A report on an input. error: data left out. warning: a figure may mislead. info: a note."""

    message: str
    line: int | None = None
    severity: Severity = "error"
    recurrence: Recurrence | None = field(default=None, compare=False, repr=False)

    def within(self, name: str) -> "Problem":
        """Return this problem of the file `name` as a problem of the bundle that holds it."""
        place = f"{name}, line {self.line}" if self.line else name
        return Problem(f"In {place}: {self.message}", None, self.severity)


class InputError(Exception):
    """A file that can't be read at all. The message gives the cause and the remedy."""

    def __init__(self, message: str, line: int | None = None) -> None:
        super().__init__(message)
        self.problem = Problem(message, line)
