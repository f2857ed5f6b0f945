"""Parse a node of execution_path.md after its `[Kind]`: its name, marks and statistics."""

import re
from dataclasses import dataclass
from functools import lru_cache

from ...decode.values import as_int
from ...normalising.patterns import UserPattern
from ...options import Markers
from ..toolkit.errors import error_type_of

_COUNT = r"\d(?:[\d,]{0,14}\d)?"
_DURATION = r"(?:\d{1,9}(?:\.\d{1,9})? ?(?:ms|min|µs|us|s|m|h) ?){1,3}"
_TOKENS = re.compile(
    rf"\( ?({_COUNT}) ?(?:→|->) ?({_COUNT})(?:[^()]{{0,200}}?total: ?({_COUNT}))?[^()]{{0,200}}\)"
)
_TIME = re.compile(rf"[\[(](?:Time: ?)?({_DURATION})[\])]")
_SUBTREE_TOTALS = re.compile(r"\[[∑Σ]")
_TIME_IN_TOTALS = re.compile(rf"Time: ?({_DURATION})")
_TIME_PART = re.compile(r"([\d.]+) ?(ms|min|µs|us|s|m|h)")
_MILLISECONDS = {"µs": 1e-3, "us": 1e-3, "ms": 1, "s": 1e3, "m": 6e4, "min": 6e4, "h": 3.6e6}
_BRACKET = re.compile(r"[\[\]]")
_MENTION = r"retr[yi]|error|fail(?:ed|ure)|attempt|exception"
_MENTION_AFTER_NAME = re.compile(rf"{_MENTION}|[🔁🔄⚠✗✘]", re.IGNORECASE)
_MARK_LIKE_IN_NAME = re.compile(
    rf"[\[(<{{][^\])>}}]{{0,80}}?(?i:{_MENTION})|\s(?:RETRY|ERROR|FAILED)(?![A-Z_])|[❌🔁🔄⚠✗✘]"
)


# Input, output and total.
Tokens = tuple[int, int, int | None]
_Pattern = re.Pattern[str] | UserPattern


@dataclass(slots=True)
class Marks:
    """A node's name, marks and statistics. Unless it `is_understood`, a mark may be unread."""

    name: str = ""
    unread: str | None = None
    is_understood: bool = True
    is_error: bool = False
    error_message: str | None = None
    error_type: str | None = None
    is_retry: bool = False
    retry_attempt: int | None = None
    tokens: Tokens | None = None
    duration_ms: float | None = None


def split_statistics(line: str) -> tuple[str, Tokens | None, float | None]:
    """Return a line without the tokens and the duration at its end, and those two."""
    head, _, last = line.rpartition(" ")
    if (duration := _duration(last)) is not None:
        line = head
    if line[-1:] == ")" and (found := _TOKENS.fullmatch(line, line.rfind("("))):
        return line[: found.start()], _tokens(found), duration
    return line, None, duration


def closing_bracket(text: str, start: int) -> int | None:
    """Return the index just past the `]` that closes the `[` at `start`, or None."""
    depth = 0
    for bracket in _BRACKET.finditer(text, start):
        depth += 1 if bracket[0] == "[" else -1
        if depth == 0:
            return bracket.end()
    return None


class MarkReader:
    def __init__(self, markers: Markers) -> None:
        self._errors = _compile(markers.error, Markers.error, "markers.error")
        self._retries = _compile(markers.retry, Markers.retry, "markers.retry")
        self._patterns: list[_Pattern] = [
            *self._errors,
            *self._retries,
            *(_TOKENS, _TIME, _SUBTREE_TOTALS),
        ]

    def end_of_mark(self, text: str, start: int) -> int | None:
        """Return where the error or retry mark at `start` ends, if there is one."""
        for pattern in self._errors + self._retries:
            if (found := pattern.match(text, start)) and found[0]:
                return _end_of(found)
        return None

    def has_open_error(self, text: str) -> bool:
        """Return whether an error message's bracket is still open at the end of `text`."""
        marks = (pattern.search(text) for pattern in self._errors)
        return any(
            mark and mark[0].startswith("[") and closing_bracket(text, mark.start()) is None
            for mark in marks
        )

    def read(self, text: str) -> Marks:
        marks = Marks()
        pieces = []
        position = 0
        upcoming = [(each, found) for each in self._patterns if (found := each.search(text))]
        while upcoming := [(each, found) for each, found in upcoming if found[0]]:
            pattern, mark = min(upcoming, key=lambda pair: pair[1].start())
            pieces.append(text[position : mark.start()].strip())
            position = self._apply(marks, pattern, mark)
            later = (
                (each, found if found.start() >= position else each.search(text, position))
                for each, found in upcoming
            )
            upcoming = [(each, found) for each, found in later if found]
        pieces.append(text[position:].strip())
        # A mark may come before the name, as in `[Tool] ❌ search`.
        marks.name, *unread = [piece for piece in pieces if piece] or [""]
        marks.unread = " ".join(unread) or None
        marks.is_understood = not (
            _MARK_LIKE_IN_NAME.search(marks.name) or _MENTION_AFTER_NAME.search(marks.unread or "")
        )
        return marks

    def _apply(self, marks: Marks, pattern: _Pattern, mark: re.Match[str]) -> int:
        end = _end_of(mark)
        captured = next((group for group in mark.groups() if group), None)
        if pattern in self._errors:
            marks.is_error = True
            message = captured or mark.string[mark.end() : end].removesuffix("]").strip(": \n")
            if message:
                marks.error_message, marks.error_type = message, error_type_of(message)
        elif pattern in self._retries:
            marks.is_retry = True
            marks.retry_attempt = marks.retry_attempt or as_int(captured) or None
        elif pattern is _TIME:
            marks.duration_ms = _milliseconds(mark[1])
        elif pattern is _TOKENS:
            marks.tokens = _tokens(mark)
        else:
            if tokens := _TOKENS.search(mark.string, mark.end(), end):
                marks.tokens = _tokens(tokens)
            if time := _TIME_IN_TOTALS.search(mark.string, mark.end(), end):
                marks.duration_ms = _milliseconds(time[1])
        return end


@lru_cache(maxsize=8)
def mark_reader(markers: Markers) -> MarkReader:
    return MarkReader(markers)


def _compile(patterns: tuple[str, ...], defaults: tuple[str, ...], setting: str) -> list[_Pattern]:
    # Our own patterns are spared the cost of a time limit.
    return [re.compile(p) if p in defaults else UserPattern(p, setting) for p in patterns]


def _end_of(mark: re.Match[str]) -> int:
    """Return a mark's end. One that opens a bracket runs to where it closes, or else to the end."""
    if mark[0].count("[") <= mark[0].count("]"):
        return mark.end()
    start = mark.start() + mark[0].index("[")
    return closing_bracket(mark.string, start) or len(mark.string)


def _tokens(found: re.Match[str]) -> Tokens:
    sent, received, total = found.groups()
    try:
        return int(sent), int(received), int(total) if total else None
    except ValueError:  # thousands separators
        return _count(sent), _count(received), _count(total) if total else None


def _count(text: str) -> int:
    return int(text.replace(",", ""))


@lru_cache(maxsize=16384)
def _duration(word: str) -> float | None:
    found = _TIME.fullmatch(word)
    return _milliseconds(found[1]) if found else None


def _milliseconds(text: str) -> float:
    parts = _TIME_PART.findall(text)
    return round(sum(float(number) * _MILLISECONDS[unit] for number, unit in parts), 6)
