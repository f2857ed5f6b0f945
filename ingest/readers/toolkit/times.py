"""Parse and set the times and durations of spans."""

import re
from datetime import datetime, timedelta
from typing import Any

from ...decode.values import EPOCH, as_float, as_int, as_time, end_of, is_real_time
from ...rows import Span

_NUMBER = r"(\d+(?:\.\d+)?)"
_ISO_DURATION = re.compile(
    rf"P(?=.*\d)(?:{_NUMBER}D)?(?:T(?:{_NUMBER}H)?(?:{_NUMBER}M)?(?:{_NUMBER}S)?)?"
)
_ENDS_WITHOUT_ZONE = re.compile(r"[T ]\d\d:\d\d(?::[\d.]+)?$")
_MILLISECOND = timedelta(milliseconds=1)
_ISO_UNITS_MS = (86_400_000, 3_600_000, 60_000, 1000)


ENDS_BEFORE_START = "A span ends before it starts, so it has no duration. Check the clock it used."


def set_times(
    span: Span, start: datetime | None, end: datetime | None, duration_ms: float | None = None
) -> bool:
    """Set a span's times. If it would end before it starts, set only its start and return False."""
    if start and end:
        duration_ms = (end - start) / _MILLISECOND
    is_sound = duration_ms is None or duration_ms >= 0
    span.started_at = start
    if is_sound:
        span.ended_at, span.duration_ms = end, duration_ms
    return is_sound


def may_differ_by_zone(start: object, end: object) -> bool:
    """Return whether one time is a count since 1970, and the other is text without a zone.

    A script that writes both took the text from a local clock, whose offset is unknown.
    """
    pairs = ((start, end), (end, start))
    return any(
        isinstance(text, str) and _ENDS_WITHOUT_ZONE.search(text) and as_float(count) is not None
        for count, text in pairs
    )


def after(start: datetime | None, seconds: object) -> datetime | None:
    length = as_float(seconds)
    return None if length is None else end_of(start, length * 1000)


def time_of(value: Any) -> datetime | None:
    """Return a time from text, a count in any unit, or JavaScript's [seconds, nanoseconds]."""
    if isinstance(value, list) and len(value) == 2:
        seconds, nanoseconds = map(as_int, value)
        if seconds is None or nanoseconds is None:
            return None
        return since_epoch(seconds * 10**9 + nanoseconds, per_microsecond=1000)
    return as_time(value.strip('" ').removesuffix(" UTC") if isinstance(value, str) else value)


def since_epoch(value: Any, *, per_microsecond: int) -> datetime | None:
    """Return a time from a count in a known unit, without the rounding that floats would bring."""
    if isinstance(value, dict):  # JavaScript exporters split 64-bit numbers in two
        low, high = as_int(value.get("low")), as_int(value.get("high"))
        value = None if low is None or high is None else (high << 32) + low % 2**32
    try:
        count = int(value) if isinstance(value, str) and value.isdecimal() else as_int(value)
        if count is None or count < 0:
            return None
        time = EPOCH + timedelta(0, 0, count // per_microsecond)
        return time if time == EPOCH or is_real_time(time) else None
    except (OverflowError, ValueError):
        return None


def iso_duration_ms(value: object) -> float | None:
    found = _ISO_DURATION.fullmatch(value.strip()) if isinstance(value, str) else None
    if not found:
        return None
    parts = zip(found.groups("0"), _ISO_UNITS_MS, strict=True)
    return as_float(round(sum(float(part) * unit for part, unit in parts), 6))
