"""Turn a session's rows of `fct_messages` into Inspect's chat messages, as plain JSON values."""

import json
import math
import re
from dataclasses import dataclass
from functools import cached_property

from tracemart.formatting.calls import has_several_agents
from tracemart.warehouse.reader import Row

_REASONING = re.compile(r"<reasoning>\n(.*?)\n</reasoning>\n?(.*)", re.DOTALL)
_CUT_NOTE = re.compile(r"\n(\[… [\d,]+ characters cut …\])\n")
_CALL = re.compile(r"(.+?)\((.*)\)")
_LINE_BREAK = re.compile(r"\r?\n\s*")
# Arguments that are nested some hundreds deep end the whole of a scan.
_DEEPEST = 100


@dataclass(eq=False)
class _Call:
    """A tool call, and the row of the message that makes it."""

    id: str
    name: str
    arguments: str
    row: Row

    @cached_property
    def parsed(self) -> Row:
        return _as_object(self.arguments)

    def as_json(self) -> Row:
        return {"id": self.id, "function": self.name, "arguments": _as_object(self.arguments)}


def chat_messages(rows: list[Row], tool_spans: list[Row]) -> list[Row]:
    """Return the messages, with each tool result tied to its call.

    A row also has the `is_failed`, `error_message` and `llm_model` of its span.
    """
    spans = {span["span_id"]: span for span in tool_spans}
    has_agents = has_several_agents(rows)
    messages: list[Row] = []
    open_calls: list[_Call] = []
    for row in rows:
        message = _message(row, has_agents)
        if row["role"] == "tool":
            span = spans.pop(row["span_id"], None)
            call = _take_call(open_calls, row, span)
            if span and not call:
                # Only the span shows this call, and a judge needs its arguments.
                call = _Call(f"{message['id']}:0", span["name"], span["arguments"] or "", row)
                asking = _message(row | {"role": "assistant", "content": None}, has_agents)
                messages.append(asking | {"id": f"{message['id']}:call", "tool_calls": [call]})
            message |= _result_fields(row, call)
            if call and call.row["role"] == "user":
                message["metadata"]["role_label"] = "user's tool"
        elif calls := _calls_in(row, message["id"]):
            open_calls += calls
            if row["role"] == "assistant":
                message["tool_calls"] = calls
            else:
                # In Inspect only the assistant calls tools, but tau2-bench's user does too.
                lines = (f"Tool call: {call.name}({call.arguments})" for call in calls)
                message["content"] = "\n".join(filter(None, [row["content"], *lines]))
        messages.append(message)
    unanswered = {_on_one_line(span["arguments"]): span["arguments"] for span in spans.values()}
    for call in open_calls:
        call.arguments = unanswered.get(call.arguments) or call.arguments
    for message in messages:
        if "tool_calls" in message:
            message["tool_calls"] = [call.as_json() for call in message["tool_calls"]]
    return messages


def _message(row: Row, has_agents: bool) -> Row:
    metadata = {name: row[name] for name in ("message_index", "span_id", "agent")}
    if has_agents and row["agent"]:
        # Scout shows this to its judge in the place of the role.
        metadata["role_label"] = f"{row['role']} ({row['agent']})"
    message = {
        "id": f"{row['session_id']}:{row['message_index']}.{row['part']}",
        "role": row["role"],
        "content": row["content"] or "",
        "metadata": metadata,
    }
    if row["role"] == "assistant":
        message["model"] = row["llm_model"]
        if row["is_failed"]:
            metadata["error"] = _error_of(row)
        if found := _REASONING.fullmatch(message["content"]):
            message["content"] = [
                {"type": "reasoning", "reasoning": found[1]},
                {"type": "text", "text": found[2]},
            ]
    return message


def _result_fields(row: Row, call: _Call | None) -> Row:
    return {
        "tool_call_id": call.id if call and call.row["role"] != "user" else None,
        "function": call.name if call else row["tool_name"],
        "error": {"type": "unknown", "message": _error_of(row)} if row["is_failed"] else None,
    }


def _error_of(row: Row) -> str:
    return row["error_message"] or "The call failed."


def _calls_in(row: Row, message_id: str) -> list[_Call]:
    lines = _CUT_NOTE.sub(r" \1 ", row["tool_calls"] or "").split("\n")
    return [
        _Call(f"{message_id}:{number}", found[1], found[2], row)
        for number, found in enumerate(filter(None, map(_CALL.fullmatch, lines)))
    ]


def _take_call(open_calls: list[_Call], result: Row, span: Row | None) -> _Call | None:
    """Remove and return the call that a result answers.

    The marts keep no ids of calls, so it goes by the tool and the span's arguments. Among equals it
    takes the same agent's, then the latest message's, then the first.
    """
    names = {result["tool_name"], *((span["name"], span["raw_name"]) if span else ())}
    arguments = _on_one_line(span["arguments"]) if span else ""
    parsed = _as_object(arguments)

    def has_arguments(call: _Call) -> bool:
        return bool(span) and call.parsed == parsed

    def rank(call: _Call) -> tuple[bool, bool, int, int]:
        is_same_agent = call.row["agent"] == result["agent"]
        return has_arguments(call), is_same_agent, call.row["message_index"], call.row["part"]

    candidates = [call for call in open_calls if call.name in names]
    if not candidates and parsed:
        # Some libraries name a tool's span otherwise than the model names the tool.
        candidates = list(filter(has_arguments, open_calls))
    if not candidates:
        return None
    call = max(candidates, key=rank)
    open_calls.remove(call)
    if span and call.arguments == arguments:
        # The span has kept the line breaks, without which code can't be read.
        call.arguments = span["arguments"] or ""
    return call


def _on_one_line(arguments: str | None) -> str:
    return _LINE_BREAK.sub(" ", arguments or "")


def _as_object(arguments: str) -> Row:
    """Return arguments as the object that Inspect needs. Any other text becomes its `input`."""
    try:
        parsed = json.loads(
            arguments or "{}", parse_constant=str, parse_float=_float, parse_int=_int
        )
    except (ValueError, RecursionError):
        parsed = None
    if isinstance(parsed, dict) and _is_within_depth(parsed, _DEEPEST):
        return parsed
    return {"input": arguments}


def _is_within_depth(value: object, depth: int) -> bool:
    if not isinstance(value, dict | list):
        return True
    members = value.values() if isinstance(value, dict) else value
    return depth > 0 and all(_is_within_depth(member, depth - 1) for member in members)


# Scout can't read a transcript with a number that 64 bits don't hold, so those stay text.
def _int(number: str) -> int | str:
    return int(number) if abs(int(number)) < 2**63 else number


def _float(number: str) -> float | str:
    return float(number) if math.isfinite(float(number)) else number
