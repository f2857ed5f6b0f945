"""Extract a tool span's result from the wrappers that frameworks record it in."""

from typing import Any

from ..toolkit.fields import from_json, unpacked
from ..toolkit.messages import ToolResult, parse_message, tool_result_in
from .exchanges import messages_in
from .raw import RawSpan
from .span_values import output_of, without_history


def result_of(raw: RawSpan) -> ToolResult:
    written = output_of(raw)
    whole = unpacked(written)
    value = _unwrap(whole)
    for entry in messages_in(value)[-1:]:
        if results := parse_message(entry).results:
            return results[0]
    if isinstance(value, str):
        # Libraries that write every result as JSON put plain text in quotes.
        text = from_json(value) if value.startswith('"') else value
        return tool_result_in({"content": text if isinstance(text, str) else value})
    result = tool_result_in({"content": value or None})
    is_as_written = (
        isinstance(written, str) and value == whole and result.text.startswith(("{", "["))
    )
    # A tool that hands over to another agent may return the whole conversation.
    return result._replace(text=without_history(written if is_as_written else result.text) or "")


def _unwrap(value: Any) -> Any:
    # LangSmith and Traceloop put the result under `output`.
    if isinstance(value, dict) and "output" in value and value.keys() <= {"output", "kwargs"}:
        return value["output"]
    return value
