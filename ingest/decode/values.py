"""Convert values in files to text, numbers and times. What can't be converted gives None."""

import json
import math
import re
import unicodedata
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from functools import lru_cache

EPOCH = datetime(1970, 1, 1)
_EPOCH_IN_UTC = EPOCH.replace(tzinfo=UTC)
# An earlier start is a spreadsheet's days, an elapsed time or a clock that was never set.
FIRST_REAL_YEAR = 1980
_END_OF_TIME = datetime(2200, 1, 1)
_COMPACT_DATE = re.compile(r"(20\d\d)([01]\d)([0-3]\d)(?:([0-2]\d)([0-5]\d)([0-5]\d)?)?")
_INT64_LIMIT = 2**63


class WrittenFloat(float):
    """A JSON number that remembers its spelling, since `3.10` and `3.1` are different answers."""

    __slots__ = ("text",)
    text: str

    def __new__(cls, text: str) -> "WrittenFloat":
        number = super().__new__(cls, text)
        number.text = text
        return number


# strict=False admits raw newlines inside strings, which some published files have.
JSON_DECODER = json.JSONDecoder(strict=False, parse_float=WrittenFloat)
_JSON_ENCODER = json.JSONEncoder(ensure_ascii=False, default=str)


def as_text(value: object) -> str | None:
    """Return text as it is, numbers as written, nested values as JSON, and None for NaN."""
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, WrittenFloat):
        return value.text
    if isinstance(value, float) and math.isnan(value):
        return None
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, (dict, list, bool, tuple, Mapping)):
        return _JSON_ENCODER.encode(value)
    return str(value)


def as_answer(value: object) -> str | None:
    """Return a value as an answer's text. A list becomes `a, b`, which is how GAIA writes one."""
    if isinstance(value, list | tuple):
        return ", ".join(as_text(item) or "" for item in value)
    return as_text(value)


def as_label(value: object) -> str | None:
    """Return an id or a name, trimmed and with its accents composed, or None if it is blank."""
    if value is None:
        return None
    if isinstance(value, str):
        return unicodedata.normalize("NFC", value).strip() or None
    # A column of whole numbers becomes floats once a dataframe has a gap in it.
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return unicodedata.normalize("NFC", as_text(value) or "").strip() or None


def as_float(value: object) -> float | None:
    if value is None or isinstance(value, bool):
        return None
    try:
        number = float(value)  # type: ignore[arg-type]
    except (TypeError, ValueError, OverflowError):
        return None
    return number if math.isfinite(number) else None


def as_float_or_infinity(value: object) -> float | None:
    """Return a number that may be infinite, since such a score must not pass for a missing one."""
    if (number := as_float(value)) is not None or not isinstance(value, str | int | float):
        return number
    try:
        number = float(str(value).replace("∞", "inf"))
    except ValueError:
        return None
    return number if math.isinf(number) else None


def as_int(value: object) -> int | None:
    number = value if value is None or type(value) is int else as_float(value)
    if number is None or number != int(number) or abs(number) >= _INT64_LIMIT:
        return None
    return int(number)


def as_time(value: object) -> datetime | None:
    """Return a time in UTC without a zone, from ISO 8601 or seconds, ms, µs or ns since 1970."""
    try:
        # No number holds a colon, and a failed conversion is slow.
        is_clock_time = isinstance(value, str) and ":" in value
        if not is_clock_time and (number := as_float(value)) is not None:
            time = _compact_date(number) or _since_epoch(number)
        elif isinstance(value, str | datetime):
            time = datetime.fromisoformat(value.strip()) if isinstance(value, str) else value
            time = EPOCH + (time - _EPOCH_IN_UTC) if time.tzinfo else time
        else:
            return None
    except (ValueError, OverflowError):
        return None
    return time if is_real_time(time) else None


def as_start_time(value: object) -> datetime | None:
    time = as_time(value)
    return time if time and time.year >= FIRST_REAL_YEAR else None


def is_real_time(time: datetime) -> bool:
    """Return whether a time is between 1970 and 2200. Others stand for "never set"."""
    return EPOCH < time < _END_OF_TIME


def _compact_date(number: float) -> datetime | None:
    """Read 20250131 or 20250131093000, which as a count would be in 1970 or centuries ahead."""
    found = _COMPACT_DATE.fullmatch(str(int(number))) if number < 1e14 else None
    return datetime(*map(int, found.groups("0"))) if found else None  # type: ignore[arg-type]


def _since_epoch(number: float) -> datetime:
    # The units' ranges don't overlap for dates between 1973 and 5138.
    for limit, microseconds in ((1e11, 1e6), (1e14, 1e3), (1e17, 1.0)):
        if number < limit:
            return EPOCH + timedelta(microseconds=round(number * microseconds))
    return EPOCH + timedelta(microseconds=round(number / 1000))


def end_of(start: datetime | None, duration_ms: float | None) -> datetime | None:
    if start is None or duration_ms is None:
        return None
    try:
        return start + timedelta(milliseconds=duration_ms)
    except OverflowError:
        return None


@lru_cache(maxsize=4096)
def squash(key: str) -> str:
    """Return a key without case, spacing or punctuation: `modelanswer` for `Model Answer`."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFC", key)).casefold()


@lru_cache(maxsize=4096)
def snake_case(key: str) -> str:
    """Return a key in snake case: `task_id` for `Task ID` and `taskId`."""
    return re.sub(r"[\s-]+|(?<=[a-z])(?=[A-Z])", "_", key.strip()).lower()
