"""Find a span's input and output, wherever its library keeps them."""

from typing import Any

from ...decode.values import as_text
from ..toolkit.content import unescaped
from ..toolkit.fields import MAX_DEPTH, SCALAR_TYPES, first, unpacked
from ..toolkit.roles import role_of, unwrap
from .raw import DETAILS_EVENT, RawSpan

_INPUT_KEYS = (
    *("input.value", "langfuse.observation.input", "mlflow.spanInputs", "traceloop.entity.input"),
    *("gen_ai.prompt", "ai.prompt", "gen_ai.input.messages"),
)
_OUTPUT_KEYS = (
    *("output.value", "gen_ai.tool.call.result", "tool_response", "ai.toolCall.result"),
    *("final_result", "langfuse.observation.output", "mlflow.spanOutputs"),
    *("traceloop.entity.output", "gen_ai.completion", "gcp.vertex.agent.tool_response"),
    *("ai.response.text", "ai.response.object", "gen_ai.output.messages"),
)
_SHORT_ENOUGH = 1000


def input_of(span: RawSpan) -> Any:
    found = first(span.attributes, *_INPUT_KEYS)
    return first(span.event("data.input"), "input") if found is None else found


def output_of(span: RawSpan) -> Any:
    found = first(span.attributes, *_OUTPUT_KEYS)
    if found is not None or not span.events:
        return found
    # Monocle and Strands keep it on an event.
    on_events = span.event(DETAILS_EVENT) | span.event("gen_ai.choice") | span.event("data.output")
    return first(on_events, "response", "message", "gen_ai.output.messages")


def without_history(value: Any, whole: Any = None) -> str | None:
    """Return a value as text, less the earlier messages that frameworks pass through every step.

    `whole` is the value unpacked, if the caller has it.
    """
    if isinstance(value, str) and len(value) < _SHORT_ENOUGH:
        return unescaped(value)
    whole = whole or unpacked(value)
    shorter = _latest_messages(whole, None, 0)
    text = as_text(value if shorter == whole else shorter)
    return text and unescaped(text)


def _latest_messages(value: Any, key: str | None, depth: int) -> Any:
    if depth > MAX_DEPTH:
        return value
    if isinstance(value, dict):
        if SCALAR_TYPES.issuperset(map(type, value.values())):
            return value
        return {name: _latest_messages(item, name, depth + 1) for name, item in value.items()}
    if not isinstance(value, list):
        return value
    if len(value) > 2 and (key == "messages" or role_of(unwrap(value[0]))):
        return [f"[{len(value) - 1:,} earlier messages]", value[-1]]
    return [_latest_messages(item, key, depth + 1) for item in value]
