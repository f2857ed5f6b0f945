"""Plain text for terminals. Users' text is shown, never obeyed."""

from .tables import table
from .text import (
    NOT_AVAILABLE,
    amount,
    cell,
    decimal,
    first_few,
    interval,
    one_line,
    percent,
    plural,
    printable,
    share,
    short_path,
    without_middle,
)

__all__ = [
    "NOT_AVAILABLE", "amount", "cell", "decimal", "first_few", "interval", "one_line", "percent",
    "plural", "printable", "share", "short_path", "table", "without_middle",
]  # fmt: skip
