"""Recognise placeholders for missing, redacted and unset values."""

import math
import re
from collections import Counter
from datetime import datetime

from ...decode.values import is_real_time
from ...rows import Span

# The words of OpenInference, Strands, Google ADK, LiteLLM, Langfuse, MLflow and others.
_HIDDEN = frozenset(
    {
        *("__REDACTED__", '"__REDACTED__"', "[REDACTED]", "<not specified>", "<not serializable>"),
        *("<elided>", "redacted-by-litellm", "<fully masked due to failed mask function>"),
        *("<redacted>", "<REDACTED>", "[redacted]", "<hidden>", "[hidden]"),
    }
)
MISSING_TEXTS = _HIDDEN | {""}
_LONGEST_HIDDEN = max(map(len, _HIDDEN))
# Users' own masking functions and Logfire's scrubber write these. An answer could be such a word,
# so they count only in arguments.
_MASK_WORDS = "redacted|hidden|masked|scrubbed|omitted|elided|filtered"
_BRACKETED = (
    rf"(?:[\[<]|__|\*+) ?(?:\w+ )?(?:{_MASK_WORDS})(?:[ _:][^\]>\n]{{0,60}}?)?(?:[\]>]|__|\*+)"
)
_MASK = rf"(?:(?i:{_BRACKETED})|REDACTED|\*{{3,}}|{'|'.join(map(re.escape, sorted(_HIDDEN)))})"
_ONLY_MASK = re.compile(_MASK)
_MASKED_VALUE = re.compile(rf"""["'](?=[\[<_*Rr]){_MASK}["']""")
_KEYS_AND_PUNCTUATION = re.compile(r"""(["'])[^"']*+\1\s*:|[\s\[\]{},]""")
_UNSET_TIME = re.compile(
    r"(0001-01-01|1601-01-01|9999-12-31).*|1970-01-01[T 0:.+Z]*|0|NaT|None|null"
)


def is_blank(value: object) -> bool:
    return value is None or value == "" or (isinstance(value, float) and math.isnan(value))


def is_hidden(value: object) -> bool:
    return isinstance(value, str) and len(value) <= _LONGEST_HIDDEN and value in _HIDDEN


def is_missing(value: object) -> bool:
    if isinstance(value, str):
        return len(value) <= _LONGEST_HIDDEN and value in MISSING_TEXTS
    return value is None or (isinstance(value, float) and math.isnan(value))


def drop_hidden_arguments(spans: list[Span]) -> None:
    """Remove the arguments that a placeholder would make equal, from one session's spans.

    Arguments that are only partly hidden stay, unless they are the same as another call's.
    """
    masked = [
        span
        for span in spans
        if (text := span.arguments) and (_MASKED_VALUE.search(text) or _ONLY_MASK.fullmatch(text))
    ]
    if not masked:
        return
    calls = Counter((span.name, span.arguments) for span in masked)
    for span in masked:
        text = span.arguments or ""
        shown = _KEYS_AND_PUNCTUATION.sub("", _MASKED_VALUE.sub("", text))
        if not shown or _ONLY_MASK.fullmatch(text) or calls[span.name, text] > 1:
            span.arguments = None


def is_unset_time(value: object) -> bool:
    """Return whether a time is missing, or is the one that Go, .NET or protobuf write for that."""
    if isinstance(value, str) and _UNSET_TIME.fullmatch(value):
        return True
    if isinstance(value, datetime):
        return not is_real_time(value.replace(tzinfo=None))
    return is_missing(value) or value == 0
