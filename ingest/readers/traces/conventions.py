"""Turn a raw span into a `Span`, by the OpenInference, `gen_ai.*` and vendors' conventions."""

from ...decode.values import as_label
from ...rows import Problem, Span
from ..toolkit.errors import mark_error
from ..toolkit.fields import first, unpacked
from ..toolkit.times import ENDS_BEFORE_START, set_times
from ..toolkit.usage import is_token_count, set_usage, unread_tokens
from .arguments import arguments_of
from .failures import error_of, has_failed, retry_of
from .kinds import MODEL_KEYS, kind_of, name_of
from .raw import Attributes, RawSpan
from .tool_results import result_of
from .usage import usage_of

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
        span.arguments, span.is_read_only = arguments_of(raw), _read_only_hint(raw.attributes)
    return span


def _read_only_hint(attributes: Attributes) -> bool | None:
    # MCP names this hint, but no convention says under which prefix a span keeps it.
    hint = next((value for key, value in attributes.items() if key.endswith(_HINT_KEYS)), None)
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
