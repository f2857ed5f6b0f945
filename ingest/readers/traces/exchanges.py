"""Find an LLM span's input and output messages, wherever its tracing library keeps them."""

from dataclasses import replace
from typing import Any

from ...decode.values import as_text
from ..toolkit.fields import (
    Object,
    as_list,
    as_object,
    find,
    first,
    nested,
    objects_in,
    unpacked,
)
from ..toolkit.roles import WRAPPER_KEYS, role_of, unwrap
from .flat_lists import Convert, FlatLists
from .growing_json import GrowingJson
from .key_sets import key_set_of
from .raw import DETAILS_EVENT, Attributes, RawSpan
from .span_values import input_of, output_of

Entries = list[Any]

_KOOGS_CALLS = '[{"function":'
_SYSTEM_KEYS = ("system", "instructions", "system_instruction", "config.system_instruction")
_REQUEST_KEYS = ("messages", "contents", "input", "prompt", "prompts", "kwargs.messages", "args")
_RESPONSE_KEYS = (
    *("choices.0.message", "choices.0.text", "generations.0.0.message", "generations.0.0.text"),
    *("candidates.0.content", "output.message", "output", "message", "content", "completion"),
)


def request_of(span: RawSpan, lists: FlatLists, texts: GrowingJson) -> Entries:
    detailed = _with_details(span)
    attributes = detailed.attributes
    entries = (
        _listed_request(detailed, lists)
        or _in_events(span, is_response=False)
        or _in_request(unpacked(attributes.get("gcp.vertex.agent.llm_request")))
        or _in_request(texts.unpacked(input_of(span)))
    )
    system = unpacked(attributes.get("gen_ai.system_instructions"))
    if not system or (entries and role_of(unwrap(entries[0])) == "system"):
        return entries
    return [{"role": "system", "content": system}, *entries]


def response_of(span: RawSpan) -> Entries:
    detailed = _with_details(span)
    attributes = detailed.attributes
    return (
        _listed_response(detailed)
        or _in_events(span, is_response=True)
        or _in_response(unpacked(attributes.get("gcp.vertex.agent.llm_response")))
        or _in_response(unpacked(output_of(span)))
    )


def messages_in(value: Any) -> Entries:
    """Return the value as a list of messages, or an empty list if it is none."""
    entries = value if isinstance(value, list) else [value]
    if len(entries) == 1 and isinstance(entries[0], list):  # LangChain's batch of one
        entries = entries[0]
    if all(map(_is_plain_message, entries)):
        return entries
    if isinstance(value, dict) and _is_other_object(value):
        return []
    entries = [_from_monocle(unpacked(entry)) for entry in entries]
    if not any(role_of(unwrap(entry)) for entry in entries):
        return []
    # Langfuse's LangChain handler lists the tools' definitions as messages.
    return [_with_calls(entry) for entry in entries if not _is_tool_definition(entry)]


def _is_plain_message(entry: Any) -> bool:
    """Return whether this is a message in OpenAI's form, which needs none of the conversions."""
    if not isinstance(entry, dict) or len(entry) < 2:
        return False
    role, content = entry.get("role"), entry.get("content")
    if role == "assistant":
        if entry.get("tool_calls"):
            return not isinstance(content, dict)
        return isinstance(content, str) and content[:1].isalnum()
    if role == "tool":
        return isinstance(content, str) and not content.startswith(_KOOGS_CALLS)
    return role in ("user", "system") and not isinstance(content, dict)


def _is_other_object(value: Object) -> bool:
    """Return whether this is plainly no message, such as a whole request or a tool's data."""
    is_monocles = len(value) == 1 and ("tools" in value or role_of({"role": next(iter(value))}))
    return not is_monocles and value.keys().isdisjoint(("role", "type", *WRAPPER_KEYS))


def _with_details(span: RawSpan) -> RawSpan:
    """Return the span with the `gen_ai.*` keys that stand on events instead."""
    for event in span.events:
        if event.name == DETAILS_EVENT:
            span = replace(span, attributes=event.attributes | span.attributes)
            span.keys = key_set_of(span.attributes)
    return span


def _listed_request(span: RawSpan, lists: FlatLists) -> Entries:
    if not span.keys.mention_any(("messages", "gen_ai.prompt.")):
        return []
    return (
        _openinference_list(span, "llm.input_messages", lists)
        or _list_at(span, "gen_ai.input.messages", lists)
        or _flat_list(span, "gen_ai.prompt.", lists, _with_calls)
        or _list_at(span, "ai.prompt.messages", lists)
    )


def _listed_response(span: RawSpan) -> Entries:
    if not span.keys.mention_any(("messages", "gen_ai.completion.", "ai.response.")):
        return []
    lists = FlatLists()
    return (
        _join_streamed_chunks(_openinference_list(span, "llm.output_messages", lists))
        or _list_at(span, "gen_ai.output.messages", lists)
        or _flat_list(span, "gen_ai.completion.", lists, _from_completion)
        or _from_vercel(span.attributes)
    )


def _list_at(span: RawSpan, key: str, lists: FlatLists) -> list[Object]:
    return objects_in(unpacked(span.attributes.get(key))) or _flat_list(span, f"{key}.", lists)


def _flat_list(
    span: RawSpan, prefix: str, lists: FlatLists, convert: Convert = dict
) -> list[Object]:
    return lists.read(span, prefix, convert, 1)


def _openinference_list(span: RawSpan, key: str, lists: FlatLists) -> list[Object]:
    if listed := objects_in(unpacked(span.attributes.get(key))):
        return [_from_openinference(nested(entry)) for entry in listed]
    return lists.read(span, f"{key}.", _from_openinference, 0)


def _from_completion(entry: Object) -> Any:
    return _with_calls({"role": "assistant"} | entry)


def _from_openinference(entry: Object) -> Object:
    message = as_object(entry.get("message"))
    calls = [call.get("tool_call") for call in objects_in(message.get("tool_calls"))]
    if name := message.get("function_call_name"):
        calls.append({"name": name, "arguments": message.get("function_call_arguments_json")})
    content, blocks = message.get("content"), []
    if parts := objects_in(message.get("contents")):
        blocks = [as_object(part.get("message_content")) for part in parts]
        blocks = [block for block in blocks if block.get("type") != "tool_use" or not calls]
    if content and blocks and content not in [block.get("text") for block in blocks]:
        blocks.append(content)
    return message | {"content": blocks or content, "tool_calls": calls}


def _join_streamed_chunks(entries: list[Object]) -> list[Object]:
    """Join the chunks that BeeAI lists as messages. Unlike choices, many start with a space."""
    if len(entries) <= 2:
        return entries
    texts = [entry["content"] or "" for entry in entries if not entry["tool_calls"]]
    is_text = len(texts) == len(entries) and all(isinstance(text, str) for text in texts)
    if is_text and sum(text.startswith(" ") for text in texts) * 4 > len(texts):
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
    if not span.events and "events" not in span.attributes:
        return []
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
    if value is None:
        return []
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
    is_koogs = role == "tool" and isinstance(content, str) and content.startswith(_KOOGS_CALLS)
    calls = (role in ("assistant", "ai", "model") or is_koogs) and _calls_in(content)
    return entry | {"role": "assistant", "content": None, "tool_calls": calls} if calls else entry


def _calls_in(content: Any) -> list[Object]:
    if not isinstance(value := unpacked(content), (dict, list)):
        return []
    calls = [
        {
            "id": first(item, "id", "toolCallId", "toolUseId", "tool_id", "tool_function"),
            "name": find(item, "name", "function.name", "toolName", "tool_name", "tool_function"),
            "arguments": find(item, "function.arguments", "args", "input", "tool_arguments"),
        }
        for item in map(as_object, map(unpacked, value if isinstance(value, list) else [value]))
    ]
    return calls if all(None not in call.values() for call in calls) else []
