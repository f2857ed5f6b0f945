"""Errors that point at a place in a reference."""

from collections.abc import Iterable
from difflib import get_close_matches

from tracemart.errors import TracemartError

# Every top-level key that starts with this holds a list of steps.
PREFIX = "reference_trajectory"

Location = tuple[str | int, ...]
LocatedWarning = tuple[Location, str]


class InvalidReference(TracemartError, ValueError):
    """A reference that is malformed or beyond the limits.

    `location` holds the keys and list indexes that lead to the fault.
    """

    def __init__(self, location: Location, message: str) -> None:
        super().__init__(location, message)
        self.location = location
        self.message = message

    def __str__(self) -> str:
        place = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in self.location)
        return f"{place.removeprefix('.')}: {self.message}" if place else self.message


def suggest(word: object, valid: Iterable[str]) -> str:
    """Return a sentence that names the nearest valid word, or all of them."""
    words = list(valid)
    nearest = get_close_matches(str(word)[:100].lower(), words, n=1)
    return f"Did you mean '{nearest[0]}'?" if nearest else f"Use one of: {', '.join(words)}."


def describe(value: object) -> str:
    """Format a value for an error message."""
    if value is None:
        return "nothing"
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str):
        return repr(value if len(value) <= 60 else f"{value[:57]}...")
    if isinstance(value, int) and abs(value) > 10**20:
        return "a huge number"
    if isinstance(value, int | float):
        return str(value)
    return "a mapping" if isinstance(value, dict) else f"a {type(value).__name__}"
