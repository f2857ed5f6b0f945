"""Turns as a span tree: one agent, with its model calls and tool calls side by side."""

from datetime import datetime

from ...limits import MAX_ERROR_CHARACTERS
from ...rows import Span
from ...values import as_float, as_int, error_type_of
from .fields import Object, first
from .messages import Call, Dialogue, Turn

_CACHE_KEYS = (
    *("cache_read_input_tokens", "cache_creation_input_tokens"),
    *("input_tokens_cache_read", "input_tokens_cache_write"),
)


class SpanTree:
    """Spans are numbered as they are added, because the ids of calls repeat."""

    def __init__(self) -> None:
        self.root = Span("0", None, "AGENT", "assistant")
        self.spans = [self.root]

    def add(self, parent: Span, kind: str, name: str, turn: int | None) -> Span:
        span = Span(str(len(self.spans)), parent.span_id, kind, name, turn=turn)
        self.spans.append(span)
        return span

    def add_model_call(self, parent: Span, turn: Turn, number: int) -> Span:
        span = self.add(parent, "LLM", turn.model or "assistant", number)
        span.llm_model = turn.model
        span.input_tokens, span.output_tokens, span.total_tokens = _tokens(turn.usage)
        cost = as_float(first(turn.usage, "cost", "total_cost"))
        span.cost_usd = cost if turn.cost_usd is None else turn.cost_usd
        return span

    def add_tool_call(self, parent: Span, call: Call, number: int) -> Span:
        span = self.add(parent, "TOOL", call.name, number)
        span.arguments = call.arguments
        if call.error is not None:
            mark_error(span, call.error, call.error_type)
        return span


def spans_of(dialogue: Dialogue, model: str | None) -> list[Span]:
    """No spans without messages. `model` serves the turns that name none."""
    if not dialogue.has_messages:
        return []
    tree = SpanTree()
    for number, turn in enumerate(dialogue.turns, 1):
        caller = tree.root
        if turn.by_user:
            caller = tree.add(tree.root, "AGENT", "user", number)
        else:
            turn.model = turn.model or model
            tree.add_model_call(tree.root, turn, number)
        for call in turn.calls:
            tree.add_tool_call(caller, call, number)
    return tree.spans


def mark_error(span: Span, message: str | None, error_type: str | None = None) -> None:
    span.is_error = True
    span.error_type = error_type or error_type_of(message)
    span.error_message = (message or "")[:MAX_ERROR_CHARACTERS] or None


def set_times(span: Span, start: datetime | None, end: datetime | None) -> None:
    span.started_at = start
    if start and end and end >= start:
        span.ended_at = end
        span.duration_ms = (end - start).total_seconds() * 1000


def _tokens(usage: Object) -> tuple[int | None, int | None, int | None]:
    """Input (cached tokens included), output and total."""
    read = as_int(first(usage, "prompt_tokens", "input_tokens"))
    written = as_int(first(usage, "completion_tokens", "output_tokens"))
    total = as_int(usage.get("total_tokens"))
    if read is not None and usage.get("prompt_tokens") is None:
        # Anthropic and newer Inspect count cached tokens apart. A total shows when they don't.
        with_cached = read + sum(as_int(usage.get(key)) or 0 for key in _CACHE_KEYS)
        if total is None or with_cached + (written or 0) <= total:
            read = as_int(with_cached)
    if total is None and (read is not None or written is not None):
        total = as_int((read or 0) + (written or 0))
    return read, written, total
