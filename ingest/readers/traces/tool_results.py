"""Extract a tool span's result from the wrappers that frameworks record it in."""

from typing import Any

from ..toolkit.content import known_text
from ..toolkit.errors import failure_in, states_clean_exit
from ..toolkit.fields import from_json, unpacked
from ..toolkit.messages import VERCEL_WRAPPER, ToolResult, parse_message, tool_result_in
from .exchanges import messages_in
from .raw import RawSpan
from .span_values import output_of, without_history


def result_of(raw: RawSpan) -> ToolResult:
    if raw.result is None:  # both the span's status and the transcript need it
        raw.result = _read_result(raw)
    return raw.result


def _read_result(raw: RawSpan) -> ToolResult:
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
    if isinstance(written, str) and value is whole and _is_plain_data(value):
        is_clean = states_clean_exit(written)
        return ToolResult(without_history(written, whole) or "", None, None, None, is_clean)
    result = tool_result_in({"content": value or None})
    is_as_written = (
        isinstance(written, str) and value == whole and result.text.startswith(("{", "["))
    )
    # A tool that hands over to another agent may return the whole conversation.
    return result._replace(text=without_history(written if is_as_written else result.text) or "")


def _is_plain_data(value: Any) -> bool:
    """Return whether this is a tool's own object, with no failure. It needn't be rendered."""
    is_data = isinstance(value, dict) and value and value.keys() != VERCEL_WRAPPER
    return bool(is_data) and known_text(value) is None and not failure_in({}, value, "{")


def _unwrap(value: Any) -> Any:
    # LangSmith and Traceloop put the result under `output`.
    if isinstance(value, dict) and "output" in value and value.keys() <= {"output", "kwargs"}:
        return value["output"]
    return value
