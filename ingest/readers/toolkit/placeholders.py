"""Recognise placeholders for missing, redacted and unset values."""

import math
import re
from datetime import datetime

from ...decode.values import is_real_time

# The words of OpenInference, Strands, Google ADK, LiteLLM and Langfuse.
_HIDDEN = frozenset(
    {
        *("__REDACTED__", '"__REDACTED__"', "[REDACTED]", "<not specified>", "<not serializable>"),
        *("<elided>", "redacted-by-litellm", "<fully masked due to failed mask function>"),
    }
)
_LONGEST_HIDDEN = max(map(len, _HIDDEN))
_UNSET_TIME = re.compile(
    r"(0001-01-01|1601-01-01|9999-12-31).*|1970-01-01[T 0:.+Z]*|0|NaT|None|null"
)


def is_blank(value: object) -> bool:
    return value is None or value == "" or (isinstance(value, float) and math.isnan(value))


def is_hidden(value: object) -> bool:
    return isinstance(value, str) and len(value) <= _LONGEST_HIDDEN and value in _HIDDEN


def is_missing(value: object) -> bool:
    if isinstance(value, str):
        return not value or (len(value) <= _LONGEST_HIDDEN and value in _HIDDEN)
    return value is None or (isinstance(value, float) and math.isnan(value))


def is_unset_time(value: object) -> bool:
    """Return whether a time is missing, or is the one that Go, .NET or protobuf write for that."""
    if isinstance(value, str) and _UNSET_TIME.fullmatch(value):
        return True
    if isinstance(value, datetime):
        return not is_real_time(value.replace(tzinfo=None))
    return is_missing(value) or value == 0
