"""From a raw span to a row, by the OpenInference, `gen_ai.*` and vendors' conventions."""

from datetime import timedelta

from ...rows import Problem, Span
from ...values import as_float, as_int, as_label
from .arguments import arguments_of
from .attributes import flatten
from .failures import error_of, has_failed, retry_of
from .fields import first, unpacked
from .kinds import MODEL_KEYS, kind_of, name_of
from .raw import Attributes, RawSpan

_INPUT_KEYS = (
    *("llm.token_count.prompt", "gen_ai.usage.input_tokens", "gen_ai.usage.prompt_tokens"),
    *("ai.usage.inputTokens", "ai.usage.promptTokens", "usage.input_tokens", "usage.input"),
    *("usage.prompt_tokens", "input_tokens", "prompt_tokens"),
)
_OUTPUT_KEYS = (
    *("llm.token_count.completion", "gen_ai.usage.output_tokens", "gen_ai.usage.completion_tokens"),
    *("ai.usage.outputTokens", "ai.usage.completionTokens", "usage.output_tokens", "usage.output"),
    *("usage.completion_tokens", "output_tokens", "completion_tokens"),
)
_TOTAL_KEYS = (
    *("llm.token_count.total", "gen_ai.usage.total_tokens", "llm.usage.total_tokens"),
    *("ai.usage.totalTokens", "usage.total_tokens", "usage.total", "total_tokens"),
)
_USAGE_OBJECTS = ("langfuse.observation.usage_details", "mlflow.chat.tokenUsage")
_COST_KEYS = ("llm.cost.total", "gen_ai.usage.cost", "gen_ai.usage.total_cost", "operation.cost")
_COST_PART_KEYS = (
    ("llm.cost.prompt", "gen_ai.usage.input_cost"),
    ("llm.cost.completion", "gen_ai.usage.output_cost"),
)
_VENDOR_MODEL_KEYS = ("ai.model.id", "mlflow.llm.model", "metadata.ls_model_name", "model")


def to_span(raw: RawSpan, problems: list[Problem]) -> Span:
    kind = kind_of(raw)
    span = Span(raw.span_id, raw.parent_id, kind, name_of(raw, kind), line=raw.line)
    _set_times(span, raw, problems)
    _set_usage(span, raw, problems)
    if has_failed(raw):
        span.is_error = True
        span.error_type, span.error_message = error_of(raw)
    span.is_marked_retry, span.retry_attempt = retry_of(raw)
    if kind == "LLM":
        span.llm_model = _model(raw.attributes)
    elif kind == "TOOL":
        span.arguments = arguments_of(raw)
    return span


def _set_times(span: Span, raw: RawSpan, problems: list[Problem]) -> None:
    span.started_at, span.ended_at, span.duration_ms = raw.started_at, raw.ended_at, raw.duration_ms
    if raw.started_at and raw.ended_at:
        span.duration_ms = (raw.ended_at - raw.started_at) / timedelta(milliseconds=1)
    if span.duration_ms is not None and span.duration_ms < 0:
        span.ended_at = span.duration_ms = None
        message = "A span ends before it starts, so it has no duration. Check the clock it used."
        problems.append(Problem(message, raw.line, "warning"))


def _set_usage(span: Span, raw: RawSpan, problems: list[Problem]) -> None:
    attributes = raw.attributes
    if usage := first(attributes, *_USAGE_OBJECTS):
        attributes = flatten({"usage": unpacked(usage)}) | attributes
    if usage := raw.event("metadata"):  # Monocle
        attributes = usage | attributes

    def number(keys: tuple[str, ...], *, is_whole: bool) -> float | None:
        written = first(attributes, *keys)
        value = as_int(written) if is_whole else as_float(written)
        if written is None or (value is not None and value >= 0):
            return value
        key = next(key for key in keys if attributes.get(key) is written)
        wanted = "a count" if is_whole else "an amount"
        message = f"A span's {key} is not {wanted}, so it was left out. Write a plain number."
        problems.append(Problem(message, raw.line, "warning"))
        return None

    counts = (number(keys, is_whole=True) for keys in (_INPUT_KEYS, _OUTPUT_KEYS, _TOTAL_KEYS))
    span.input_tokens, span.output_tokens, span.total_tokens = map(as_int, counts)
    if not span.total_tokens and (span.input_tokens, span.output_tokens) != (None, None):
        span.total_tokens = as_int((span.input_tokens or 0) + (span.output_tokens or 0))
    span.cost_usd = number(_COST_KEYS, is_whole=False)
    if span.cost_usd is None:
        parts = [number(keys, is_whole=False) for keys in _COST_PART_KEYS]
        span.cost_usd = None if parts == [None, None] else sum(part or 0.0 for part in parts)


def _model(attributes: Attributes) -> str | None:
    if model := as_label(first(attributes, *MODEL_KEYS, *_VENDOR_MODEL_KEYS)):
        return model
    if str(attributes.get("entity.2.type")).startswith("model.llm"):  # Monocle
        return as_label(attributes.get("entity.2.name"))
    # A call that failed has no response to name the model.
    request = unpacked(attributes.get("llm.invocation_parameters"))
    return as_label(first(request, "model", "model_name")) if isinstance(request, dict) else None
