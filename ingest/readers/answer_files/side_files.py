"""Recognise the indexes, logs and settings that lie beside results, and may name their tasks."""

import re

from ...decode.values import squash
from ...source import Source, stem_of

_NAME = re.compile(
    r"(?<![a-z])(?:index|manifest|listing|debug|config|settings|lock|cache|progress)(?![a-z])"
)
# These may be results too, so only their lack of results is passed over, and never their damage.
_UNCLEAR_NAME = re.compile(r"(?<![a-z])(?:logs?|events?|errors?|state|status|summary)(?![a-z])")
_RESULTS = re.compile(r"answer|result|pred|trace|output")
_OUTPUT = re.compile(r"(?<!expected_)(?:result|pred|output|graded)")
_LOG_KEYS = frozenset({"event", "eventtype", "eventid", "levelname", "loglevel", "logger", "msg"})
_LOG_LEVELS = frozenset({"TRACE", "DEBUG", "INFO", "WARN", "WARNING", "ERROR"})


def is_named_as_side_file(source: Source) -> bool:
    return _NAME.search(_name(source)) is not None and not _RESULTS.search(_name(source))


def is_named_as_output(source: Source) -> bool:
    return _OUTPUT.search(_name(source)) is not None


def is_log_of_events(source: Source) -> bool:
    return any(
        not _LOG_KEYS.isdisjoint(map(squash, row)) or str(row.get("level")).upper() in _LOG_LEVELS
        for row in source.sample(5)
    )


def needs_no_results(source: Source) -> bool:
    """Return whether a file that no reader took is of a kind that is not meant to hold results."""
    is_so_named = is_named_as_side_file(source) or _UNCLEAR_NAME.search(_name(source))
    return bool(is_so_named) or is_log_of_events(source)


def _name(source: Source) -> str:
    return stem_of(source).lower()
