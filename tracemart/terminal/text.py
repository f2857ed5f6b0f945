"""Names, numbers and rates as a terminal shows them."""

import re
from collections.abc import Sequence
from decimal import Decimal
from pathlib import Path

NOT_AVAILABLE = "N/A"

_CONTROL = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Control characters, such as those that start an escape sequence, are spelled out."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def one_line(text: str, width: int | None = None) -> str:
    text = printable(text).replace("\n", "\\n")
    return text if width is None or len(text) <= width else text[: width - 1] + "…"


def without_middle(text: str, head: int, width: int) -> str:
    """Long names tend to differ at their ends, so the middle goes and `head` characters lead."""
    return text if len(text) <= width else f"{text[:head]}…{text[head + 1 - width :]}"


def first_few(names: Sequence[str], most: int) -> str:
    return ", ".join(names[:most]) + (", …" if len(names) > most else "")


def short_path(file: Path) -> Path:
    """Relative to the current folder, if it is in it."""
    return file.relative_to(Path.cwd()) if file.is_relative_to(Path.cwd()) else file


def percent(rate: float | None) -> str:
    return NOT_AVAILABLE if rate is None else f"{rate:.1%}"


def decimal(value: float | None, places: int = 3) -> str:
    return NOT_AVAILABLE if value is None else f"{value:.{places}f}"


def amount(value: float | None, sign: str = "") -> str:
    """To three significant digits, or as a whole number. With `sign` "+", it always has one."""
    if value is None:
        return NOT_AVAILABLE
    if value == 0 or abs(value) >= 99.95:
        return f"{value:{sign},.0f}"
    return f"{value:{sign}#.3g}"


def share(count: int | None, total: int | None, rate: float | None = None) -> str:
    """Such as `15/50 (30.0%)`. Where tasks have unequal trials, `rate` is their mean instead."""
    if not total or count is None:
        return NOT_AVAILABLE
    if rate is not None and abs(rate - count / total) > 1e-9:
        return f"{count}/{total} ({percent(rate)} by task)"
    return f"{count}/{total} ({percent(count / total)})"


def interval(low: float | None, high: float | None) -> str:
    return NOT_AVAILABLE if low is None or high is None else f"{low * 100:.1f}–{high:.1%}"


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def cell(value: object) -> str:
    if isinstance(value, float | Decimal):
        return f"{value:.6g}" if abs(float(value)) < 1e5 else f"{value:.0f}"
    if isinstance(value, bool):
        return str(value).lower()
    return "NULL" if value is None else str(value)
