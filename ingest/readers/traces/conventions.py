"""Turn a raw span into a `Span`, by the OpenInference, `gen_ai.*` and vendors' conventions."""

import re

from ...decode.values import as_int, as_label, as_text
from ...rows import Problem, Span
from ..toolkit.errors import mark_error
from ..toolkit.fields import first, is_true, unpacked
from ..toolkit.times import ENDS_BEFORE_START, set_times
from ..toolkit.usage import is_token_count, set_usage, unread_tokens
from .arguments import arguments_of
from .kinds import MODEL_KEYS, kind_of, name_of
from .raw import Attributes, RawSpan
from .tool_results import result_of
from .usage import usage_of

_RETRY_NUMBER_KEYS = (
    *("retry.attempt", "retry_attempt", "retry.count", "retry_count", "retry.attempt_number"),
    *("http.request.resend_count", "http.resend_count"),
)
# Pydantic AI's number stands on the call that failed, and metadata is passed on to child spans.
_NOT_RETRY_MARKS = ("pydantic_ai.", "metadata.", "langsmith.")
_RETRY_ENDINGS = (".retry.attempt", ".retry.attempt_number", ".retry.count", ".retry_count")
_MESSAGE_KEYS = ("exception.message", "error.message", "langfuse.observation.status_message")
_ATTEMPT_NUMBER_KEYS = ("attempt", "attempt.number", "attempt_number")
# Every key that can mark a retry holds one of these.
_RETRY_WORDS = ("retry", "resend_count", "attempt", ".tags")
_LANGCHAIN_TAG = re.compile(r"retry:attempt:(\d{1,6})\b")

_RESPONSE_ID_KEYS = ("gen_ai.response.id", "ai.response.id")
_HINT_KEYS = ("readOnlyHint", "read_only_hint")
_VENDOR_MODEL_KEYS = (
    "ai.model.id",
    "mlflow.llm.model",
    "metadata.ls_model_name",
    "model",
    "model_name",
)


def to_span(raw: RawSpan, problems: list[Problem]) -> Span:
    kind = kind_of(raw)
    span = Span(raw.span_id, raw.parent_id, kind, name_of(raw, kind), line=raw.line)

    def warn(message: str) -> None:
        problems.append(Problem(message, raw.line, "warning"))

    if not set_times(span, raw.started_at, raw.ended_at, raw.duration_ms):
        warn(ENDS_BEFORE_START)
    set_usage(span, usage := usage_of(raw, warn))
    if has_failed(raw):
        mark_error(span, *error_of(raw))
    elif kind == "TOOL" and (failure := result_of(raw).failure):
        mark_error(span, *failure)
    span.is_marked_retry, span.retry_attempt = retry_of(raw)
    facts = (raw.parent_id, raw.started_at, raw.usage, raw.status_message, kind != "SPAN")
    span.fact_count = len(raw.attributes) + len(raw.events) + sum(map(bool, facts))
    if kind == "LLM" or usage.has_tokens:
        span.llm_model = _model(raw.attributes)
    if kind == "LLM":
        span.response_id = as_label(first(raw.attributes, *_RESPONSE_ID_KEYS))
        if usage.total is None and (key := _unread_count(raw.attributes)):
            warn(unread_tokens(key))
    elif kind == "TOOL":
        span.arguments, span.is_read_only = arguments_of(raw), _read_only_hint(raw)
        span.exit_code = result_of(raw).exit_code
    return span


def _read_only_hint(span: RawSpan) -> bool | None:
    if not span.keys.mention_any(_HINT_KEYS):
        return None
    # MCP names this hint, but no convention says under which prefix a span keeps it.
    hint = next((value for key, value in span.attributes.items() if key.endswith(_HINT_KEYS)), None)
    return {"true": True, "false": False}.get(str(hint).lower())


def _unread_count(attributes: Attributes) -> str | None:
    return next((key for key, value in attributes.items() if is_token_count(key, value)), None)


def _model(attributes: Attributes) -> str | None:
    if model := as_label(first(attributes, *MODEL_KEYS, *_VENDOR_MODEL_KEYS)):
        return model
    if str(attributes.get("entity.2.type")).startswith("model.llm"):  # Monocle
        return as_label(attributes.get("entity.2.name"))
    # A call that failed has no response to name the model.
    request = unpacked(attributes.get("llm.invocation_parameters"))
    return as_label(first(request, "model", "model_name")) if isinstance(request, dict) else None


def has_failed(span: RawSpan) -> bool:
    """Return whether a span failed. Its status decides, as spans also record caught exceptions."""
    if span.attributes.get("langfuse.observation.level") == "ERROR":
        return True
    if span.status != "UNSET":
        return span.status == "ERROR"
    has_escaped = bool(span.events) and is_true(span.event("exception").get("exception.escaped"))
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
    if not span.keys.mention_any(_RETRY_WORDS):
        return False, None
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
