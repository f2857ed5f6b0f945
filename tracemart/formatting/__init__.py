"""The numbers, escaping and sentences that the terminal, the report and the dashboard share."""

from .numbers import (
    NOT_AVAILABLE,
    amount,
    cell,
    decimal,
    dollars,
    duration,
    interval,
    number,
    p_value,
    percent,
    points,
    share,
)
from .tables import table
from .text import first_few, one_line, plural, printable, short_path, without_middle

__all__ = [
    "NOT_AVAILABLE", "amount", "cell", "decimal", "dollars", "duration", "first_few", "interval",
    "number", "one_line", "p_value", "percent", "plural", "points", "printable", "share",
    "short_path", "table", "without_middle",
]  # fmt: skip
