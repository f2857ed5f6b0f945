"""Whether a span failed, with what, and whether it is marked as a retry."""

import re

from ...limits import MAX_ERROR_CHARACTERS
from ...values import as_int, as_label, as_text, error_type_of
from .fields import first, is_true, unpacked
from .raw import RawSpan

_RETRY_NUMBER_KEYS = (
    *("retry.attempt", "retry_attempt", "retry.count", "retry_count"),
    *("http.request.resend_count", "http.resend_count"),
)
_ATTEMPT_NUMBER_KEYS = ("attempt", "attempt.number", "attempt_number")
_LANGCHAIN_TAG = re.compile(r"retry:attempt:(\d{1,6})")
_CLASS_REPR = re.compile(r"<class '([\w.<>]+)'>")
# LangGraph's control flow, where only str(exception) was recorded.
_CONTROL_FLOW = {"Command(": "ParentCommand", "(Interrupt(": "GraphInterrupt"}


def has_failed(span: RawSpan) -> bool:
    """The status decides. Spans also record exceptions that they caught and got over."""
    if span.status != "UNSET":
        return span.status == "ERROR"
    has_escaped = is_true(span.event("exception").get("exception.escaped"))
    return has_escaped or "error.type" in span.attributes


def error_of(span: RawSpan) -> tuple[str | None, str | None]:
    """The type and the message of a span that failed."""
    recorded = span.attributes | span.event("exception")
    message = as_text(span.status_message or first(recorded, "exception.message", "error.message"))
    named = as_label(first(recorded, "exception.type", "error.type"))
    if named in (None, "_OTHER"):
        named = _type_in(message or "")
    if named and (found := _CLASS_REPR.match(named)):
        named = found[1]
    return (named and named.rpartition(".")[2]) or None, message and message[:MAX_ERROR_CHARACTERS]


def _type_in(message: str) -> str | None:
    if found := _CLASS_REPR.match(message):
        return found[1]
    known = (name for start, name in _CONTROL_FLOW.items() if message.startswith(start))
    return next(known, None) or error_type_of(message)


def retry_of(span: RawSpan) -> tuple[bool, int | None]:
    """Whether the span is marked as a retry, and which one: 1 for the first."""
    attributes = span.attributes
    number = as_int(first(attributes, *_RETRY_NUMBER_KEYS))
    if number is None:
        number = (as_int(first(attributes, *_ATTEMPT_NUMBER_KEYS)) or _tagged_attempt(span)) - 1
    if number > 0:
        return True, number
    return is_true(first(attributes, "is_retry", "retry")), None


def _tagged_attempt(span: RawSpan) -> int:
    tags = unpacked(first(span.attributes, "tag.tags", "metadata.tags"))
    found = (_LANGCHAIN_TAG.fullmatch(str(tag)) for tag in (tags if isinstance(tags, list) else ()))
    return max((int(tag[1]) for tag in found if tag), default=1)
