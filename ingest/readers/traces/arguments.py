"""Extract a tool span's arguments from the wrappers that frameworks record them in."""

import json
from typing import Any

from ...decode.values import as_text
from ..toolkit.content import unescaped
from ..toolkit.fields import below, first, unpacked
from ..toolkit.placeholders import is_hidden
from .raw import RawSpan, SpanPairs
from .span_values import input_of, output_of

_KEYS = (
    *("gen_ai.tool.call.arguments", "gen_ai.tool.arguments", "gen_ai.tool.args"),
    *("gen_ai.tool.input", "tool_arguments", "ai.toolCall.args", "ai.toolCall.input"),
    *("input.value", "gcp.vertex.agent.tool_call_args", "traceloop.entity.input"),
    *("langfuse.observation.input", "mlflow.spanInputs", "gen_ai.prompt"),
)
_WRAPPER_KEYS = {"args", "kwargs", "sanitize_inputs_outputs"}
_ENCODER = json.JSONEncoder(ensure_ascii=False, allow_nan=False, default=str)
_EMPTY: tuple[object, ...] = ({}, "{}")


def arguments_of(span: RawSpan) -> str | None:
    written = first(span.attributes, *_KEYS)
    # Google ADK writes empty objects for what it is told not to record.
    if written == span.attributes.get("gcp.vertex.agent.tool_response") == "{}":
        return None
    if written is None:
        written = _from_events(span) or _from_parameters(span)
    value = _unwrap(unpacked(written))
    if is_hidden(value):
        return None
    if isinstance(value, dict | list):
        try:
            return _ENCODER.encode(value)
        except (ValueError, RecursionError):
            return written if isinstance(written, str) else None
    text = as_text(value)
    return text and unescaped(text, is_deep=False)


def drop_unrecorded_arguments(copies: SpanPairs) -> None:
    """Remove what stands in for a trace's arguments: placeholders, or LangSmith's empty objects."""
    empty = [(raw, span) for raw, span in copies if span.arguments == "{}"]
    if not empty or any(input_of(raw) not in (None, *_EMPTY) for raw, _ in copies):
        return
    # A tool may take no arguments, but no model or agent is called with nothing.
    is_hiding = any(span.kind != "TOOL" and input_of(raw) in _EMPTY for raw, span in copies)
    for raw, span in empty:
        if is_hiding or output_of(raw) in _EMPTY:
            span.arguments = None


def _from_events(span: RawSpan) -> Any:
    """Return the arguments on Monocle's or Strands' events. Monocle may write a list of one."""
    found = span.event("data.input").get("input") or span.event("gen_ai.tool.message").get(
        "content"
    )
    return found[0] if isinstance(found, list) and len(found) == 1 else found


def _from_parameters(span: RawSpan) -> Any:
    """Return `tool.parameters` if it holds the call's arguments, and not the tool's schema."""
    value = unpacked(span.attributes.get("tool.parameters"))
    if isinstance(value, dict):
        # Parquet gives every row the keys of all rows.
        value = {key: member for key, member in value.items() if member is not None}
    else:
        value = below(span.attributes, "tool.parameters.")
    is_schema = (
        value.get("type") == "object"
        or any(key.partition(".")[0] == "properties" for key in value)
        or any(key.endswith(".type") for key in value)
        or any(isinstance(member, dict) and "type" in member for member in value.values())
    )
    return None if is_schema or not value else value


def _unwrap(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    if "kwargs" in value and value.keys() <= _WRAPPER_KEYS and not value.get("args"):
        return value["kwargs"]
    if "input_str" in value and value.keys() & {"tags", "metadata", "kwargs"}:  # Traceloop
        return value.get("inputs") or unpacked(value["input_str"])
    if "tool_string" in value and "calling" in value:  # CrewAI's ToolUsage._use
        calling = value["calling"]
        if isinstance(calling, dict):
            return calling.get("arguments")
        return unpacked(str(calling).partition(" arguments=")[2] or calling)
    return value
