"""Plain text for terminals. Users' text is shown, never obeyed."""

from .tables import table
from .text import (
    NOT_AVAILABLE,
    amount,
    cell,
    decimal,
    interval,
    one_line,
    percent,
    plural,
    printable,
    share,
    short_path,
)

__all__ = [
    "NOT_AVAILABLE", "amount", "cell", "decimal", "interval", "one_line", "percent", "plural",
    "printable", "share", "short_path", "table",
]  # fmt: skip
