"""Message lists of any dialect, as the turns taken and the tools called in each."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from ...values import as_float, as_label, as_text
from .fields import Object, as_list, as_object, first, objects_in, text_of, unpacked

_ROLES = {
    **dict.fromkeys(("assistant", "ai"), "assistant"),
    **dict.fromkeys(("user", "human"), "user"),
    **dict.fromkeys(("tool", "function", "ipython"), "tool"),
    **dict.fromkeys(("system", "developer"), "system"),
}
_REPLY_ID_KEYS = ("tool_call_id", "toolCallId", "tool_use_id", "call_id", "tool_call_ids.0", "id")
_CALL_BLOCKS = ("tool_use", "server_tool_use", "mcp_tool_use")
_HINTS_AT_CALL = re.compile(r"(tool|function)_?(use|call)|tool-(?!result)", re.IGNORECASE)
_CALL_IN_TEXT = re.compile(r"<tool_call>|<function=|<function_calls>|\[TOOL_CALLS\]")

NOT_A_MESSAGE = (
    "An entry of the message list has no known role or type, and was skipped. "
    "Give it a role such as 'user', 'assistant' or 'tool'."
)
UNREAD_CALL = (
    "A tool call has no name or an unknown form, so it is missing from the spans. "
    'Write it as {"function": {"name": ..., "arguments": ...}} in tool_calls.'
)
UNPAIRED_REPLY = (
    "A tool reply answers no earlier call, so neither is counted. "
    "Log the call too, with the id that the reply gives."
)


@dataclass(slots=True, eq=False)
class Call:
    name: str
    arguments: str | None
    call_id: str | None = None
    error: str | None = None
    error_type: str | None = None

    def settle(self, reply: Object) -> None:
        """Take the outcome from a reply. It is a failure if flagged or if it starts `Error`."""
        content = first(reply, "content", "output", "result")
        text = text_of(content).strip()
        flag = unpacked(first(reply, "error", "is_error", "isError"))
        if isinstance(flag, str) and flag.lower() in ("true", "false"):
            flag = flag.lower() == "true"
        if as_float(flag) is not None or flag != flag:  # a table's 0 and 1, or NaN for a gap
            flag = bool(as_float(flag))
        if str(as_object(content).get("type")).endswith("_error"):  # Anthropic's server tools
            flag = {"type": content.get("error_code")}
        if flag or reply.get("is_error") is True or reply.get("status") in ("error", "failed"):
            detail = flag if isinstance(flag, str) else as_text(first(flag, "message"))
            self.error = detail or text
            self.error_type = as_label(first(flag, "type"))
        elif text.startswith("Error"):
            self.error = text


@dataclass(slots=True)
class Turn:
    """One reply of the model, or one message in which a simulated user calls tools."""

    by_user: bool = False
    text: str = ""
    model: str | None = None
    usage: Object = field(default_factory=dict)
    cost_usd: float | None = None
    calls: list[Call] = field(default_factory=list)


def unwrap(entry: object) -> Object:
    """A message, out of a transcript line's or a serialiser's wrapper."""
    outer = as_object(entry)
    if not outer.get("role"):
        for key in ("message", "payload", "data", "kwargs"):
            inner = as_object(outer.get(key))
            if "role" in inner or "type" in inner:
                return inner
            if "content" in inner:
                return {"type": outer.get("type")} | inner
    return outer


def role_of(message: Object) -> str | None:
    """assistant, user, tool or system. Items of the Responses API have a type and no role."""
    if role := message.get("role"):
        return _ROLES.get(str(role).strip().lower())
    kind = str(message.get("type"))
    if kind.endswith("_call_output"):
        return "tool"
    if kind.endswith("_call"):
        return "assistant" if message.keys() & {"call_id", "id", "arguments"} else None
    if kind == "reasoning":
        return "assistant" if message.keys() & {"summary", "encrypted_content"} else None
    return _ROLES.get(kind) if "content" in message else None


class Dialogue:
    """The turns of a message list. `faults` says what couldn't be read."""

    def __init__(self, entries: Iterable[object]) -> None:
        self.turns: list[Turn] = []
        self.faults: list[str] = []
        self.skipped_types: set[str] = set()
        self.has_messages = False
        self._unanswered: list[tuple[int, Call]] = []
        self._last_message_id: object = None
        self._model_has_floor = self._follows_item = False
        for entry in entries:
            self._add(entry)

    def _add(self, entry: object) -> None:
        message = unwrap(entry)
        role = role_of(message)
        if role is None:
            # Transcripts mix in typed bookkeeping lines, such as summaries.
            if message.get("role") or not message.get("type"):
                self.faults.append(NOT_A_MESSAGE)
            elif _HINTS_AT_CALL.match(str(message["type"])):
                self.faults.append(UNREAD_CALL)
            else:
                self.skipped_types.add(str(message["type"]))
            return
        self.has_messages = True
        is_item = not message.get("role") and message.get("type") not in ("ai", "assistant")
        if role == "assistant" and is_item:
            self._add_item(message)
        elif role == "assistant":
            self._add_assistant(message, is_wrapped=message is not entry)
        elif role == "tool":
            replies = objects_in(message.get("tool_messages")) or _result_blocks(message)
            for reply in replies or [message]:
                self._add_reply(reply)
        elif role == "user":
            for reply in _result_blocks(message):
                self._add_reply(reply)
            if _listed_calls(message):
                self.turns.append(Turn(by_user=True))
                self._add_calls(message)
        self._model_has_floor = role == "assistant"
        self._follows_item = self._model_has_floor and is_item

    def _add_item(self, item: Object) -> None:
        """The Responses API lists one reply as several items, with nothing in between."""
        if not self._model_has_floor:
            self.turns.append(Turn())
        self._take_details(item)
        if item["type"] == "reasoning":
            return
        is_named = item["type"] in ("function_call", "custom_tool_call", "mcp_call", "tool_call")
        name = item.get("name") or (None if is_named else item["type"].removesuffix("_call"))
        arguments = first(item, "arguments", "input", "action", "operation", "queries", "code")
        if call := self._add_call(name, arguments, first(item, "call_id", "id")):
            call.settle(item)  # a hosted tool's item holds its own outcome

    def _add_assistant(self, message: Object, *, is_wrapped: bool) -> None:
        # Transcripts write a reply's blocks on separate lines, each with its id and its usage.
        message_id = message.get("id") if is_wrapped else None
        if not (self._follows_item or (message_id and message_id == self._last_message_id)):
            self.turns.append(Turn())
        self._last_message_id = message_id
        text = text_of(message.get("content"))
        self.turns[-1].text += text
        self._take_details(message)
        self._add_calls(message)
        if not self.turns[-1].calls and _CALL_IN_TEXT.search(text):
            self.faults.append(UNREAD_CALL)

    def _take_details(self, message: Object) -> None:
        turn = self.turns[-1]
        model = first(message, "model", "response_metadata.model_name", "response_metadata.model")
        turn.model = as_label(model) or turn.model
        turn.usage = as_object(unpacked(first(message, "usage", "usage_metadata"))) or turn.usage
        if (cost := as_float(message.get("cost"))) is not None:
            turn.cost_usd = cost

    def _add_calls(self, message: Object) -> None:
        listed = _listed_calls(message)
        for entry in listed:
            body = as_object(first(entry, "function", "custom")) or entry
            name = first(body, "name", "function")  # Inspect's `function` is the name
            arguments = first(body, "arguments", "args", "input", "parameters")
            self._add_call(name, arguments, first(entry, "id", "call_id"))
        # LangChain repeats Anthropic's blocks in tool_calls.
        listed_ids = [first(entry, "id") for entry in listed]
        for block in objects_in(message.get("content")) + objects_in(message.get("parts")):
            if listed and first(block, "call_id", "id") in listed_ids:
                continue
            if block.get("type") in _CALL_BLOCKS:
                arguments = first(block, "input", "arguments")
                if call := self._add_call(block.get("name"), arguments, block.get("id")):
                    call.settle(block)
            elif _is_result(block):
                self._add_reply(block)
            elif any(_HINTS_AT_CALL.match(str(word)) for word in _labels_of(block)):
                self.faults.append(UNREAD_CALL)

    def _add_call(self, name: object, arguments: object, call_id: object) -> Call | None:
        if not isinstance(name, str) or not name.strip():
            self.faults.append(UNREAD_CALL)
            return None
        call = Call(name.strip(), as_text(arguments) or "{}", as_label(call_id))
        self.turns[-1].calls.append(call)
        self._unanswered.append((len(self.turns), call))
        return call

    def _add_reply(self, reply: Object) -> None:
        """Ids repeat or are absent, so take the latest turn's first open call that fits."""
        call_id = as_label(first(reply, *_REPLY_ID_KEYS))
        name = first(reply, "name", "function", "tool_name")
        fitting = [entry for entry in self._unanswered if call_id and entry[1].call_id == call_id]
        fitting = fitting or [
            entry for entry in self._unanswered if not (call_id and entry[1].call_id)
        ]
        if not fitting:
            self.faults.append(UNPAIRED_REPLY)
            return
        chosen = max(fitting, key=lambda entry: (entry[1].name == name, entry[0]))
        self._unanswered.remove(chosen)
        chosen[1].settle(reply)


def _listed_calls(message: Object) -> list[object]:
    places = (unpacked(message.get(key)) for key in ("tool_calls", "toolCalls", "function_call"))
    calls = next(filter(None, places), None)
    if isinstance(calls, dict) or (isinstance(calls, str) and calls.strip()):
        return [calls]
    return as_list(calls)


def _is_result(block: Object) -> bool:
    return str(block.get("type")).endswith("tool_result")


def _result_blocks(message: Object) -> list[Object]:
    return [block for block in objects_in(message.get("content")) if _is_result(block)]


def _labels_of(block: Object) -> list[object]:
    return [block["type"]] if block.get("type") else [key for key in block if block[key]]
