"""Find an LLM span's input and output messages, wherever its tracing library keeps them."""

from typing import Any

from ...decode.values import as_text
from ..toolkit.fields import (
    Object,
    as_list,
    as_object,
    below,
    find,
    first,
    nested,
    objects_in,
    unpacked,
)
from ..toolkit.roles import role_of, unwrap
from .raw import DETAILS_EVENT, Attributes, RawSpan
from .span_values import input_of, output_of

Entries = list[Any]

_SYSTEM_KEYS = ("system", "instructions", "system_instruction", "config.system_instruction")
_REQUEST_KEYS = ("messages", "contents", "input", "prompt", "prompts", "kwargs.messages", "args")
_RESPONSE_KEYS = (
    *("choices.0.message", "choices.0.text", "generations.0.0.message", "generations.0.0.text"),
    *("candidates.0.content", "output.message", "output", "message", "content", "completion"),
)


def request_of(span: RawSpan) -> Entries:
    attributes = _with_details(span)
    entries = (
        list(map(_from_openinference, _list_at(attributes, "llm.input_messages")))
        or _list_at(attributes, "gen_ai.input.messages")
        or list(map(_with_calls, _flat_list(attributes, "gen_ai.prompt")))
        or _list_at(attributes, "ai.prompt.messages")
        or _in_events(span, is_response=False)
        or _in_request(unpacked(attributes.get("gcp.vertex.agent.llm_request")))
        or _in_request(unpacked(input_of(span)))
    )
    system = unpacked(attributes.get("gen_ai.system_instructions"))
    has_system = bool(entries) and role_of(unwrap(entries[0])) == "system"
    return (
        [{"role": "system", "content": system}, *entries] if system and not has_system else entries
    )


def response_of(span: RawSpan) -> Entries:
    attributes = _with_details(span)
    return (
        _join_streamed_chunks(
            list(map(_from_openinference, _list_at(attributes, "llm.output_messages")))
        )
        or _list_at(attributes, "gen_ai.output.messages")
        or [
            _with_calls({"role": "assistant"} | one)
            for one in _flat_list(attributes, "gen_ai.completion")
        ]
        or _from_vercel(attributes)
        or _in_events(span, is_response=True)
        or _in_response(unpacked(attributes.get("gcp.vertex.agent.llm_response")))
        or _in_response(unpacked(output_of(span)))
    )


def messages_in(value: Any) -> Entries:
    """Return the value as a list of messages, or an empty list if it is none."""
    entries = value if isinstance(value, list) else [value]
    if len(entries) == 1 and isinstance(entries[0], list):  # LangChain's batch of one
        entries = entries[0]
    entries = [_from_monocle(unpacked(entry)) for entry in entries]
    if not any(role_of(unwrap(entry)) for entry in entries):
        return []
    # Langfuse's LangChain handler lists the tools' definitions as messages.
    return [_with_calls(entry) for entry in entries if not _is_tool_definition(entry)]


def _with_details(span: RawSpan) -> Attributes:
    """Return the span's attributes, with the `gen_ai.*` keys that stand on events instead."""
    attributes = span.attributes
    for event in span.events:
        if event.name == DETAILS_EVENT:
            attributes = event.attributes | attributes
    return attributes


def _list_at(attributes: Attributes, key: str) -> list[Object]:
    return objects_in(unpacked(attributes.get(key))) or _flat_list(attributes, key)


def _flat_list(attributes: Attributes, key: str) -> list[Object]:
    return objects_in(nested(below(attributes, f"{key}.")))


def _from_openinference(entry: Object) -> Object:
    message = as_object(nested(entry).get("message") if entry else None)
    calls = [call.get("tool_call") for call in objects_in(message.get("tool_calls"))]
    if name := message.get("function_call_name"):
        calls.append({"name": name, "arguments": message.get("function_call_arguments_json")})
    blocks = [
        as_object(part.get("message_content")) for part in objects_in(message.get("contents"))
    ]
    blocks = [block for block in blocks if block.get("type") != "tool_use" or not calls]
    content = message.get("content")
    if blocks and content not in [block.get("text") for block in blocks]:
        blocks += [content] if content else []
    return message | {"content": blocks or content, "tool_calls": calls}


def _join_streamed_chunks(entries: list[Object]) -> list[Object]:
    """Join the chunks that BeeAI lists as messages. Unlike choices, many start with a space."""
    texts = [entry["content"] or "" for entry in entries if not entry["tool_calls"]]
    is_text = len(texts) == len(entries) and all(isinstance(text, str) for text in texts)
    if is_text and len(texts) > 2 and sum(text.startswith(" ") for text in texts) * 4 > len(texts):
        return [entries[0] | {"content": "".join(texts)}]
    return entries


def _from_vercel(attributes: Attributes) -> Entries:
    message = {
        "content": first(attributes, "ai.response.text", "ai.response.object"),
        "reasoning": attributes.get("ai.response.reasoning"),
        "tool_calls": attributes.get("ai.response.toolCalls"),
    }
    return [message | {"role": "assistant"}] if any(message.values()) else []


def _in_events(span: RawSpan, *, is_response: bool) -> Entries:
    """Return the messages in Strands' span events, or in Pydantic AI's attribute of events."""
    listed = objects_in(unpacked(span.attributes.get("events")))
    events = [*span.events, *((str(event.get("event.name")), event) for event in listed)]
    entries = []
    for name, fields in events:
        if is_response and name == "gen_ai.choice":
            said = unpacked(fields.get("message"))
            entries.append({"role": "assistant"} | (as_object(said) or {"content": said}))
        elif not is_response and name.startswith("gen_ai.") and name.endswith(".message"):
            blocks = objects_in(unpacked(content := fields.get("content")))
            entries.append({"role": name.split(".")[1]} | fields | {"content": blocks or content})
    return entries


def _in_request(value: Any) -> Entries:
    if isinstance(value, str):
        return [{"role": "user", "content": value}]
    if entries := messages_in(value):
        return entries
    if not isinstance(value, dict):
        is_text = all(isinstance(item, str) for item in as_list(value))
        return [{"role": "user", "content": text} for text in as_list(value) if is_text]
    entries = _in_request(find(value, *_REQUEST_KEYS))
    if entries and (system := find(value, *_SYSTEM_KEYS)):
        return [{"role": "system", "content": find(system, "parts") or system}, *entries]
    return entries


def _in_response(value: Any) -> Entries:
    if not value:
        return []
    if entries := messages_in(value):
        return entries
    inner = find(value, *_RESPONSE_KEYS)
    if isinstance(value, dict) and value.keys() & {"tool_calls", "toolCalls"}:
        return [value | {"role": "assistant"}]
    text = inner if isinstance(inner, str) else as_text(value)
    return messages_in(inner) or [_with_calls({"role": "assistant", "content": text})]


def _from_monocle(entry: Any) -> Any:
    """Convert a message that Monocle wrote as `{role: content}`."""
    if not isinstance(entry, dict) or len(entry) != 1:
        return entry
    [(word, content)] = entry.items()
    if word == "tools" and _calls_in(content):
        return {"role": "assistant", "content": content}
    return {"role": word, "content": content} if role_of({"role": word}) else entry


def _is_tool_definition(entry: Any) -> bool:
    content = as_object(entry).get("content")
    return isinstance(content, dict) and content.get("type") == "function"


def _with_calls(entry: Any) -> Any:
    """Move tool calls out of a reply's text, where some libraries write them; Koog as a tool's."""
    if not isinstance(entry, dict) or entry.get("tool_calls"):
        return entry
    role, content = entry.get("role"), entry.get("content")
    is_koogs = role == "tool" and isinstance(content, str) and content.startswith('[{"function":')
    calls = (role in ("assistant", "ai", "model") or is_koogs) and _calls_in(content)
    return entry | {"role": "assistant", "content": None, "tool_calls": calls} if calls else entry


def _calls_in(content: Any) -> list[Object]:
    value = unpacked(content)
    calls = [
        {
            "id": first(item, "id", "toolCallId", "toolUseId", "tool_id", "tool_function"),
            "name": find(item, "name", "function.name", "toolName", "tool_name", "tool_function"),
            "arguments": find(item, "function.arguments", "args", "input", "tool_arguments"),
        }
        for item in map(as_object, map(unpacked, value if isinstance(value, list) else [value]))
    ]
    return calls if all(None not in call.values() for call in calls) else []
