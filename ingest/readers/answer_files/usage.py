"""Read the time, tokens and cost in a row of answers."""

import re

from ...decode.values import as_float, as_label
from ...normalising.plausibility import MOST_DOLLARS, MOST_TOKENS
from ...rows import Answer, Problem, Recurrence
from ..toolkit.fields import Object
from ..toolkit.usage_objects import usage_beside, usage_in_object
from .columns.choice import Columns
from .columns.figures import TOKEN_FIELDS, USAGE_FIELDS

_WITH_UNIT = re.compile(r"(\$)?(\d+(?:\.\d+)?)(?(1)| ?([a-zA-Z]+))")
_IN_SECONDS = {"ms": 0.001} | dict.fromkeys(("s", "sec", "secs", "seconds"), 1.0)
_FACTORS = {
    "seconds": _IN_SECONDS,
    "milliseconds": {unit: factor * 1000 for unit, factor in _IN_SECONDS.items()},
    "cost_usd": {"$": 1.0, "USD": 1.0},
}


class UsageReader:
    """A reader of one table's figures. Its `problems` name the first bad value of each column."""

    def __init__(self, columns: Columns) -> None:
        self._names = columns.names
        self._keys = {field: key for field in USAGE_FIELDS if (key := columns.key(field))}
        self._bad: dict[str, Problem] = {}

    @property
    def problems(self) -> list[Problem]:
        return list(self._bad.values())

    def read(self, row: Object, answer: Answer) -> None:
        if not self._keys:
            return
        figures = {field: self._figure(field, row, answer.line) for field in self._keys}
        seconds = figures.get("seconds")
        answer.duration_ms = figures.get("milliseconds") if seconds is None else seconds * 1000
        answer.cost_usd = figures.get("cost_usd")
        counts = {field: n for field in TOKEN_FIELDS if (n := figures.get(field)) is not None}
        # A provider's own object may count cached tokens beside the input.
        usage = usage_in_object(usage_beside(row) | counts, lambda _: None)
        answer.input_tokens, answer.output_tokens = usage.input, usage.output
        is_whole = "total_tokens" in counts or len(counts) > 1
        answer.total_tokens = usage.total if is_whole else None

    def _figure(self, field: str, row: Object, line: int | None) -> float | None:
        key = self._keys[field]
        number = _number_in(row.get(key), field)
        most = MOST_DOLLARS if field == "cost_usd" else MOST_TOKENS
        if (
            number is not None
            and 0 <= number <= most
            and (field not in TOKEN_FIELDS or number.is_integer())
        ):
            return number
        if (written := as_label(row.get(key))) and key not in self._bad:
            message = (
                f"Values of '{self._names[key]}' such as '{written[:40]}' were left out. Write "
                "plain numbers from 0 up, or leave the cell empty."
            )
            self._bad[key] = Problem(message, line, "warning", Recurrence(("figure", key)))
        return None


def _number_in(cell: object, field: str) -> float | None:
    """Return a cell's number in the field's unit. The cell may have a unit of its own."""
    found = _WITH_UNIT.fullmatch(cell.strip()) if isinstance(cell, str) else None
    if not found:
        return as_float(cell)
    factor = _FACTORS.get(field, {}).get(found[1] or found[3])
    return factor and float(found[2]) * factor
