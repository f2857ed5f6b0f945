"""Recover from damaged JSON: find the next record, without taking a nested object for one."""

import re
from typing import Any, NamedTuple

from .holes import NUL
from .values import JSON_DECODER

_OBJECT_START = re.compile(r'\{\s*"')
_INDENT = re.compile(r"[ \t\[]*")
# An object that is followed by a comma, a closing bracket or a key is part of something else.
_AFTER_RECORD = re.compile(r'[ \t]*(?:[{\0]|\Z|\n(?!\s*[,}\]"]))')
_AFTER_ITEM = re.compile(r"\s*(?:,\s*\{|\]\s*\Z)")
# Each failure may scan all of the broken record, so their number is bounded.
_MAX_FAILURES = 20


class Damage(NamedTuple):
    """A broken record: where it starts and fails to parse, and the last good record before it."""

    start: int
    failed_at: int
    in_array: bool
    previous: Any
    previous_start: int


def next_record(text: str, damage: Damage) -> int | None:
    """Return where to resume: the next line that opens a record, or a whole record before it."""
    # A line opens a record if it opens a value and is indented no deeper than records are.
    indent = _indent(text, damage.start)
    if text[damage.start] == NUL:  # the hole may have taken the indentation
        indent = max(indent, _indent(text, damage.previous_start))
    opening = re.compile(rf"\n[ \t]{{0,{indent}}}(?=[{{\[])").search(text, damage.start)
    next_line = opening.end() if opening else None
    neighbours = [damage.previous, _object_at(text, next_line)[0] if next_line else None]
    shapes = [neighbour.keys() for neighbour in neighbours if isinstance(neighbour, dict)]
    return _record_before(text, next_line or len(text), damage, shapes) or next_line


def _record_before(text: str, limit: int, damage: Damage, shapes: list[Any]) -> int | None:
    """Return the start of a record that follows a cut-off line, is indented, or shares a line."""
    position = damage.start + 1
    if text[damage.start] not in ("{", NUL) and not damage.in_array:
        # What stands behind other text on a line, as in a log, was not written as a record.
        position = text.find("\n", position, limit) + 1 or limit
    failures = 0
    while failures < _MAX_FAILURES and (found := _OBJECT_START.search(text, position, limit)):
        value, end = _object_at(text, found.start())
        if value is None or text.find(NUL, found.start(), end) >= 0:
            failures += 1
            position = found.start() + 1
            continue
        is_past_failure = damage.failed_at <= found.end()
        is_alike = value.keys() in shapes
        if (is_past_failure or is_alike) and _AFTER_RECORD.match(text, end):
            return found.start()
        if damage.in_array and is_past_failure and is_alike and _AFTER_ITEM.match(text, end):
            return found.start()
        position = end
    return None


def _indent(text: str, position: int) -> int:
    found = _INDENT.match(text, text.rfind("\n", 0, position) + 1, position)
    return len(found[0]) if found else 0


def _object_at(text: str, start: int) -> tuple[Any, int]:
    try:
        return JSON_DECODER.raw_decode(text, start)
    except (ValueError, RecursionError):
        return None, start
