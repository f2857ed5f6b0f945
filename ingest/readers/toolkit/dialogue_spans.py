"""Turns as a span tree: one agent, with its model calls and tool calls side by side."""

from ...rows import Span, Warn
from .dialogue import Dialogue, Turn
from .errors import mark_error
from .messages import Call
from .timeline import ROOT_ID
from .usage import set_usage, usage_in_object


class SpanTree:
    """Spans are numbered as they are added, because the ids of calls repeat."""

    def __init__(self, warn: Warn) -> None:
        self._warn = warn
        self.root = Span(ROOT_ID, None, "AGENT", "assistant")
        self.spans = [self.root]

    def add(self, parent: Span, kind: str, name: str, turn: int | None) -> Span:
        span = Span(str(len(self.spans)), parent.span_id, kind, name, turn=turn)
        self.spans.append(span)
        return span

    def add_model_call(self, parent: Span, turn: Turn, number: int) -> Span:
        span = self.add(parent, "LLM", turn.model or "assistant", number)
        span.llm_model, turn.span_id = turn.model, span.span_id
        usage = usage_in_object(turn.usage, self._warn)
        usage.cost_usd = usage.cost_usd if turn.cost_usd is None else turn.cost_usd
        set_usage(span, usage)
        return span

    def add_tool_call(self, parent: Span, call: Call, number: int) -> Span:
        span = self.add(parent, "TOOL", call.name, number)
        span.arguments, call.span_id = call.arguments, span.span_id
        if call.failure:
            mark_error(span, *call.failure)
        return span


def spans_of(dialogue: Dialogue, model: str | None, warn: Warn) -> list[Span]:
    """No spans without messages. `model` serves the turns that name none."""
    if not dialogue.has_messages:
        return []
    tree = SpanTree(warn)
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
