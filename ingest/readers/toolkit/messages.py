"""Parse a chat message of any dialect into its text, reasoning, tool calls and tool results."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from ...decode.values import as_label, as_text
from ...rows import Message
from .content import known_text, reasoning_in, rendered, text_of, type_of, unescaped
from .errors import MALFORMED_CALL, Failure, failure_in, states_clean_exit
from .fields import Object, as_list, as_object, dig, find, first, objects_in, unpacked
from .placeholders import is_hidden
from .roles import is_item, role_of, unwrap

_RESULT_ID_KEYS = (
    *("tool_call_id", "toolCallId", "tool_use_id", "toolUseId", "call_id", "tool_call_ids.0"),
    "id",
)
_CALL_ID_KEYS = ("call_id", "id", "toolCallId", "toolUseId")
_CALL_TYPES = (
    *("tool_use", "server_tool_use", "mcp_tool_use", "tool_call", "server_tool_call"),
    "tool-call",
)
_RESULT_TYPES = ("tool_result", "tool-result", "tool_call_response")
# Gemini's and Bedrock's blocks have no type, and hold a call or a result under one of these.
_CALL_HOLDERS = ("function_call", "functionCall", "toolUse")
_RESULT_HOLDERS = ("function_response", "functionResponse", "toolResult")
_NAMED_ITEMS = ("function_call", "custom_tool_call", "mcp_call", "tool_call")
_REASONING_KEYS = ("reasoning_content", "reasoning", "thinking")
_REASONING_PLACES = (*_REASONING_KEYS, "thinking_blocks", "additional_kwargs")
_CALL_LISTS = ("tool_calls", "toolCalls", "function_call")
_CALL_PLACES = (*_CALL_LISTS, "invalid_tool_calls", "additional_kwargs")
# LangChain hands a reply that it can't parse to a tool of this name, which no model called.
PARSE_FAILURE_TOOL = "_Exception"
VERCEL_WRAPPER = {"type", "value"}
_UNPARSED = "The reply could not be parsed."
_LINE_BREAK = re.compile(r"\r?\n\s*")
HINTS_AT_CALL = re.compile(r"(tool|function)_?(use|call)|tool-(?!result)", re.IGNORECASE)


@dataclass(slots=True, eq=False)
class Call:
    name: str
    arguments: str | None
    call_id: str | None = None
    failure: Failure | None = None

    def __post_init__(self) -> None:
        self.arguments = self.arguments and unescaped(self.arguments, is_deep=False)


class ToolResult(NamedTuple):
    text: str
    call_id: str | None
    name: str | None
    failure: Failure | None
    # The log gives the exit code 0. Any other code is the failure's.
    has_clean_exit: bool = False

    @property
    def exit_code(self) -> int | None:
        if self.failure and self.failure.exit_code:
            return self.failure.exit_code
        return 0 if self.has_clean_exit else None

    def as_row(self) -> Message:
        return Message("tool", unescaped(self.text), tool_name=self.name)


@dataclass(slots=True)
class ParsedMessage:
    """A message's parts, and its `fields` as written. `role` is None if it is no message."""

    role: str | None
    fields: Object
    text: str = ""
    reasoning: str = ""
    calls: list[Call] = field(default_factory=list)
    results: list[ToolResult] = field(default_factory=list)
    has_unread_call: bool = False
    # Why the model's call failed, or why its reply couldn't be parsed.
    failure: Failure | None = None

    @property
    def is_only_results(self) -> bool:
        return bool(self.results) and not (self.text or self.reasoning or self.calls)

    def as_row(self) -> Message:
        """Return the message's row, without its tool results, which have rows of their own."""
        thought = f"<reasoning>\n{self.reasoning}\n</reasoning>" if self.reasoning else ""
        calls = "\n".join(map(_on_one_line, self.calls)) if self.calls else ""
        text = _joined(thought, unescaped(self.text)) if thought else unescaped(self.text)
        return Message(self.role or "user", text, tool_calls=calls)


def parse_message(entry: object, *, finds_failures: bool = True) -> ParsedMessage:
    """Return a message's parts. Without `finds_failures`, a result may lack its failure."""
    fields = unwrap(entry)
    message = ParsedMessage(role_of(fields), fields)
    if message.role == "assistant" and is_item(fields):
        _read_item(message, fields)
    elif message.role == "tool":
        message.results = [tool_result_in(one, finds_failures) for one in _results_in(fields)]
    elif message.role:
        _read_listed_calls(message, fields)
        _read_content(message, fields)
        if message.role == "assistant" and (error := fields.get("error")):
            message.failure = failure_in({"error": error}, None, "")
    return message


def merged(parts: Iterable[ParsedMessage]) -> ParsedMessage:
    """Return one reply, made of the items that the Responses API lists it as."""
    whole = ParsedMessage("assistant", {})
    for part in parts:
        whole.text = _joined(whole.text, part.text)
        whole.reasoning = _joined(whole.reasoning, part.reasoning)
        whole.calls += part.calls
        whole.results += part.results
    return whole


def tool_result_in(fields: Object, finds_failure: bool = True) -> ToolResult:
    content = first(fields, "content", "output", "result", "response", "parts")
    if isinstance(content, dict) and content.keys() == VERCEL_WRAPPER:
        is_error = str(content["type"]).startswith("error")
        fields, content = {"is_error": is_error} | fields, content["value"]
    text = unescaped(rendered(content))
    failure = failure_in(fields, content, text.strip()) if finds_failure or not text else None
    name = first(fields, "name", "function", "tool_name", "toolName")
    call_id = as_label(find(fields, *_RESULT_ID_KEYS))
    is_clean = finds_failure and states_clean_exit(text)
    return ToolResult(
        text or (failure.message if failure else ""), call_id, as_label(name), failure, is_clean
    )


def _results_in(message: Object) -> list[Object]:
    if listed := objects_in(message.get("tool_messages")):
        return listed
    blocks = objects_in(message.get("content")) + objects_in(message.get("parts"))
    return (blocks and list(filter(None, map(_result, blocks)))) or [message]


def _read_item(message: ParsedMessage, item: Object) -> None:
    if item["type"] == "reasoning":
        message.reasoning = reasoning_in(item) or ""
        return
    is_named = item["type"] in _NAMED_ITEMS
    name = item.get("name") or (None if is_named else item["type"].removesuffix("_call"))
    arguments = first(item, "arguments", "input", "action", "operation", "queries", "code")
    _add_call(message, name, arguments, item, has_outcome=True)


def _read_listed_calls(message: ParsedMessage, fields: Object) -> None:
    if not any(map(fields.get, _CALL_PLACES)):
        return
    listed = next(filter(None, map(unpacked, map(fields.get, _CALL_LISTS))), None)
    if not listed and fields.keys().isdisjoint(("tool_calls", "invalid_tool_calls")):
        listed = as_object(fields.get("additional_kwargs")).get("tool_calls")  # older LangChain
    is_one = isinstance(listed, dict) or (isinstance(listed, str) and listed.strip())
    entries = [listed] if is_one else as_list(listed)
    if invalid := fields.get("invalid_tool_calls"):  # LangChain
        marked = (entry | {"type": "invalid_tool_call"} for entry in objects_in(unpacked(invalid)))
        entries = [*entries, *marked]
    for entry in map(as_object, entries):
        body = as_object(first(entry, "function", "custom")) or entry
        name = first(body, "name", "function", "toolName")  # Inspect's `function` is the name
        _add_call(message, name, first(body, "arguments", "args", "input", "parameters"), entry)


def _read_content(message: ParsedMessage, fields: Object) -> None:
    content = first(fields, "content", "parts", "refusal")
    if isinstance(content, str):
        message.text = content
    elif content is not None:
        # LangChain repeats Anthropic's blocks in tool_calls.
        listed_ids = {call.call_id for call in message.calls} - {None}
        for block in content if isinstance(content, list) else [content]:
            if not isinstance(block, dict):
                message.text = _joined(message.text, as_text(block))
            elif as_label(first(block, "call_id", "id")) not in listed_ids:
                _read_block(message, block)
    may_reason = message.role == "assistant" and any(map(fields.get, _REASONING_PLACES))
    if may_reason and not message.reasoning:
        beside = as_object(fields.get("additional_kwargs")) | fields
        thoughts = map(reasoning_in, objects_in(beside.get("thinking_blocks")))
        message.reasoning = text_of(first(beside, *_REASONING_KEYS)) or _joined(*thoughts)


def _read_block(message: ParsedMessage, block: Object) -> None:
    call = block if type_of(block) in _CALL_TYPES else as_object(first(block, *_CALL_HOLDERS))
    if call:
        arguments = first(call, "input", "arguments", "args", "server_tool_call")
        _add_call(message, first(call, "name", "toolName"), arguments, call, has_outcome=True)
    elif result := _result(block):
        message.results.append(tool_result_in(result))
    elif (reasoning := reasoning_in(block)) is not None:
        message.reasoning = _joined(message.reasoning, reasoning)
    else:
        text = known_text(block)
        message.text = _joined(message.text, as_text(block) if text is None else text)
        labels = [block["type"]] if block.get("type") else [key for key in block if block[key]]
        message.has_unread_call |= any(HINTS_AT_CALL.match(str(label)) for label in labels)


def _result(block: Object) -> Object:
    is_typed = type_of(block).endswith(_RESULT_TYPES)
    return block if is_typed else as_object(first(block, *_RESULT_HOLDERS))


def _add_call(
    message: ParsedMessage,
    name: object,
    arguments: object,
    fields: Object,
    has_outcome: bool = False,
) -> None:
    """Add a call. With `has_outcome`, its fields may hold the result, if the provider ran it."""
    is_malformed = fields.get("type") == "invalid_tool_call" or fields.get("parse_error")
    # Inspect names a call "unknown" if it can't make out the name.
    if name == PARSE_FAILURE_TOOL or (is_malformed and name in (None, "", "unknown")):
        cause = as_text(first(fields, "parse_error", "error"))
        message.failure = Failure(cause or _UNPARSED, MALFORMED_CALL)
        return
    if not isinstance(name, str) or not name.strip():
        message.has_unread_call = True
        return
    call = Call(name.strip(), as_text(arguments) or "{}", as_label(first(fields, *_CALL_ID_KEYS)))
    if arguments is None and _hides_arguments(fields):
        call.arguments = None
    message.calls.append(call)
    if is_malformed:
        cause = as_text(first(fields, "parse_error", "error")) or "The arguments can't be read."
        call.failure = Failure(cause, MALFORMED_CALL)
    elif has_outcome:
        result = tool_result_in(fields)
        call.failure = result.failure
        if result.text:
            message.results.append(result._replace(call_id=call.call_id, name=call.name))


def _hides_arguments(call: Object) -> bool:
    nested = (dig(call, "function.arguments"), dig(call, "custom.input"))
    return any(map(is_hidden, (*call.values(), *nested)))


def _on_one_line(call: Call) -> str:
    written = f"{call.name}({call.arguments or ''})"
    return _LINE_BREAK.sub(" ", written) if "\n" in written else written


def _joined(*texts: str | None) -> str:
    return "\n".join(filter(None, texts))
