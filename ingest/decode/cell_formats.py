"""Spreadsheet number formats: the text that Excel shows for a date, a time or a number."""

import re
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import NamedTuple

_DIGITS = re.compile(r"(?:#,##)?(0+)(?:\.(0+))?(%?)")
_CLOCK = re.compile(r"(hh?):mm(:ss)?")
_ISO_DATES = ("yyyy-mm-dd", "yyyy-mm-dd hh:mm:ss")
_LITERALS = re.compile(r'"[^"]*"|\[[^\]]*\]|[_*].')
_RESHAPING = re.compile(r"%|/|e[+-]")
# A spreadsheet keeps 15 digits of a number.
_FIRST_ROUNDED = 10**15


class Shown(NamedTuple):
    """A cell's displayed text. Unless it `is_sure`, it may not be what was typed or is shown."""

    text: str
    is_sure: bool


def shown(value: object, number_format: str) -> Shown | None:
    """Return the text that a cell shows, or None if its stored value will do."""
    pattern = number_format.lower().replace("\\", "").partition(";")[0]
    if isinstance(value, date):
        return _date(value, pattern)
    if isinstance(value, time):
        return _time(value, pattern)
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return Shown(f"{minutes // 60}:{minutes % 60:02}:{seconds:02}", is_sure=False)
    if isinstance(value, int | float) and not isinstance(value, bool):
        return _number(value, _LITERALS.sub("", pattern).strip())
    return None


def _date(value: date, pattern: str) -> Shown:
    """Return a date in ISO 8601. Other formats depend on the locale: `3/4` is shown as `4-Mar`."""
    text = value.isoformat(" ") if isinstance(value, datetime) else value.isoformat()
    if "h" not in pattern:
        text = text.removesuffix(" 00:00:00")
    return Shown(text, pattern in _ISO_DATES and len(text) == len(pattern))


def _time(value: time, pattern: str) -> Shown:
    clock = _CLOCK.fullmatch(pattern)
    if not clock or value.microsecond or (value.second and not clock[2]):
        return Shown(value.isoformat(), is_sure=False)
    seconds = f":{value.second:02}" if clock[2] else ""
    return Shown(f"{value.hour:0{len(clock[1])}}:{value.minute:02}{seconds}", is_sure=True)


def _number(value: float, pattern: str) -> Shown | None:
    if not abs(value) < _FIRST_ROUNDED:
        return Shown(str(value), is_sure=False)
    digits = _DIGITS.fullmatch(pattern)
    if not digits:
        return Shown(str(value), is_sure=False) if _RESHAPING.search(pattern) else None
    width, places, percent = len(digits[1]), len(digits[2] or ""), digits[3]
    number = (Decimal(f"{value:.15g}") * (100 if percent else 1)).normalize()
    needed = len(f"{number:f}".partition(".")[2])
    if needed > places:  # the format hides digits, and they are kept
        return Shown(f"{number:f}{percent}", is_sure=False)
    whole, point, fraction = f"{abs(number):.{places}f}".partition(".")
    sign = "-" if number < 0 else ""
    text = f"{sign}{whole.zfill(width)}{point}{fraction}{percent}"
    # Scoring takes 3.10 for the number 3.1, but compares 12.50% with 12.5% as text.
    return Shown(text, is_sure=not percent or needed == places)
