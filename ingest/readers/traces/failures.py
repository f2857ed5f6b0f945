"""Read a span's failure, its error message and type, and its retry mark."""

import re

from ...decode.values import as_int, as_label, as_text
from ..toolkit.fields import first, is_true
from .raw import RawSpan

_RETRY_NUMBER_KEYS = (
    *("retry.attempt", "retry_attempt", "retry.count", "retry_count", "retry.attempt_number"),
    *("http.request.resend_count", "http.resend_count"),
)
# Pydantic AI's number stands on the call that failed, and metadata is passed on to child spans.
_NOT_RETRY_MARKS = ("pydantic_ai.", "metadata.", "langsmith.")
_RETRY_ENDINGS = (".retry.attempt", ".retry.attempt_number", ".retry.count", ".retry_count")
_MESSAGE_KEYS = ("exception.message", "error.message", "langfuse.observation.status_message")
_ATTEMPT_NUMBER_KEYS = ("attempt", "attempt.number", "attempt_number")
_LANGCHAIN_TAG = re.compile(r"retry:attempt:(\d{1,6})\b")


def has_failed(span: RawSpan) -> bool:
    """Return whether a span failed. Its status decides, as spans also record caught exceptions."""
    if span.attributes.get("langfuse.observation.level") == "ERROR":
        return True
    if span.status != "UNSET":
        return span.status == "ERROR"
    has_escaped = is_true(span.event("exception").get("exception.escaped"))
    is_flagged = span.attributes.get("gen_ai.tool.status") == "error"
    return has_escaped or is_flagged or "error.type" in span.attributes


def error_of(span: RawSpan) -> tuple[str | None, str | None]:
    """Return the error message and type that a failed span has recorded."""
    recorded = span.attributes | span.event("exception")
    message = as_text(span.status_message or first(recorded, *_MESSAGE_KEYS))
    named = as_label(first(recorded, "exception.type", "error.type"))
    return message, None if named == "_OTHER" else named


def retry_of(span: RawSpan) -> tuple[bool, int | None]:
    """Return whether the span is marked as a retry, and which one: 1 for the first."""
    attributes = span.attributes
    own_keys = [key for key in attributes if key.endswith(_RETRY_ENDINGS)]
    own_keys = [key for key in own_keys if not key.startswith(_NOT_RETRY_MARKS)]
    number = as_int(first(attributes, *_RETRY_NUMBER_KEYS, *own_keys))
    if number is None:
        number = (as_int(first(attributes, *_ATTEMPT_NUMBER_KEYS)) or _tagged_attempt(span)) - 1
    if number > 0:
        return True, number
    return is_true(first(attributes, "is_retry", "retry")), None


def _tagged_attempt(span: RawSpan) -> int:
    tags = as_text(first(span.attributes, "tag.tags", "metadata.tags", "langsmith.span.tags"))
    return max(map(int, _LANGCHAIN_TAG.findall(tags or "")), default=1)
