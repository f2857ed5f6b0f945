"""Plain text for terminals. Users' text is shown, never obeyed."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from decimal import Decimal
from pathlib import Path

NOT_AVAILABLE = "N/A"

_CONTROL = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_NUMERIC = re.compile(r"[-+$]?\d[\d.,/%e+ ()–-]*|N/A|NULL|")


def printable(text: str) -> str:
    """Control characters, such as those that start an escape sequence, are spelled out."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def one_line(text: str, width: int | None = None) -> str:
    text = printable(text).replace("\n", "\\n")
    return text if width is None or len(text) <= width else text[: width - 1] + "…"


def short_path(file: Path) -> Path:
    """Relative to the current folder, if it is in it."""
    return file.relative_to(Path.cwd()) if file.is_relative_to(Path.cwd()) else file


def percent(rate: float | None) -> str:
    return NOT_AVAILABLE if rate is None else f"{rate:.1%}"


def decimal(value: float | None, places: int = 3) -> str:
    return NOT_AVAILABLE if value is None else f"{value:.{places}f}"


def share(count: int | None, total: int | None) -> str:
    """Such as `15/50 (30.0%)`."""
    if not total or count is None:
        return NOT_AVAILABLE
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


def table(
    header: Sequence[str], rows: Iterable[Sequence[object]], max_width: int | None = None
) -> str:
    """Columns that hold only numbers are aligned to the right."""
    body = [[one_line(cell(value), max_width) for value in row] for row in rows]
    lines = [[one_line(name) for name in header], *body]
    widths = [max(_width(line[index]) for line in lines) for index in range(len(header))]
    to_right = [
        bool(body) and all(_NUMERIC.fullmatch(line[index]) for line in body)
        for index in range(len(header))
    ]
    lines.insert(1, ["-" * width for width in widths])
    return "\n".join("  ".join(map(_pad, line, widths, to_right)).rstrip() for line in lines)


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    visible = (character for character in text if not unicodedata.combining(character))
    return sum(1 + (unicodedata.east_asian_width(character) in "WF") for character in visible)


def _pad(text: str, width: int, to_right: bool) -> str:
    padding = " " * (width - _width(text))
    return padding + text if to_right else text + padding
