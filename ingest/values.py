"""Tolerant conversion of values found in files. Each gives None for a value it can't use."""

import json
import math
import re
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from functools import lru_cache

EPOCH = datetime(1970, 1, 1)
_INT64_LIMIT = 2**63
_ERROR_TYPE = re.compile(
    r"(?:[a-z_]\w*\.)*((?:[A-Z]\w*)?(?:Error|Exception|Timeout)|[A-Z][a-z0-9]+[A-Z]\w*)(?:[:(]|$)"
)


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


def as_text(value: object) -> str | None:
    """Text as it is, numbers as written, and anything nested as JSON. NaN means missing."""
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, WrittenFloat):
        return value.text
    if isinstance(value, float) and math.isnan(value):
        return None
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, bool | Mapping | list | tuple):
        return json.dumps(value, ensure_ascii=False, default=str)
    return str(value)


def as_answer(value: object) -> str | None:
    """A list becomes `a, b`, which is how GAIA writes one."""
    if isinstance(value, list | tuple):
        return ", ".join(as_text(item) or "" for item in value)
    return as_text(value)


def as_label(value: object) -> str | None:
    """An id or a name: trimmed, and None when blank."""
    # A column of whole numbers becomes floats once a dataframe has a gap in it.
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return (as_text(value) or "").strip() or None


def as_float(value: object) -> float | None:
    if value is None or isinstance(value, bool):
        return None
    try:
        number = float(value)  # type: ignore[arg-type]
    except (TypeError, ValueError, OverflowError):
        return None
    return number if math.isfinite(number) else None


def as_int(value: object) -> int | None:
    number = value if type(value) is int else as_float(value)
    if number is None or number != int(number) or abs(number) >= _INT64_LIMIT:
        return None
    return int(number)


def as_time(value: object) -> datetime | None:
    """UTC without a zone, from ISO 8601 or from seconds, ms, µs or ns since 1970."""
    try:
        if (number := as_float(value)) is not None:
            return _since_epoch(number) if number > 0 else None
        if isinstance(value, str):
            value = datetime.fromisoformat(value.strip())
        if not isinstance(value, datetime):
            return None
        return value.astimezone(UTC).replace(tzinfo=None) if value.tzinfo else value
    except (ValueError, OverflowError):
        return None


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


def error_type_of(message: str | None) -> str | None:
    """The exception class that a message starts with, such as `TimeoutError: no reply`."""
    found = _ERROR_TYPE.match((message or "").lstrip()[:200])
    return found[1] if found else None


@lru_cache(maxsize=4096)
def squash(key: str) -> str:
    """A key without case, spacing or punctuation: `Model Answer` and `model_answer` are one."""
    return re.sub(r"[\W_]+", "", key).casefold()
