"""Find the conversations in a file, which has a record for each, or a record for each message."""

from bisect import bisect_right
from typing import Any, NamedTuple

from ...decode.column_names import LABEL_KEYS
from ...decode.dataframes import name_in_index
from ...decode.values import as_label, snake_case
from ...source import JSON_SUFFIXES, Source, once_per_source
from ..answer_files.groups import ENVELOPE_KEYS
from ..toolkit.errors import failure_in
from ..toolkit.fields import Object, as_list, as_object, dig, find, objects_in, unpacked
from ..toolkit.roles import role_of, unwrap
from .smolagents import as_chat_record

SESSION_KEYS = ("conversation_id", "session_id", "sessionId", "thread_id")
TASK_KEYS = ("task_id", "instance_id", "question_id", "sample_id")
TRIAL_KEYS = LABEL_KEYS["trial"]
PROJECT_KEYS = LABEL_KEYS["project"]
START_KEYS = ("started_at", "start_time", "timestamp", "created_at", "created")
VERDICT_KEYS = ("success", "is_success", "is_correct", "correct", "passed", "resolved")
COST_KEYS = ("total_cost", "cost_usd", "cost")

_MESSAGE_KEYS = (
    *("messages", "conversation", "conversations", "history", "chat_history", "message_history"),
    *("trajectory", "traj", "transcript", "items", "request.messages", "body.messages"),
)
_SAID_KEYS = {"content", "parts", "tool_calls", "function_call"}
_PLACES = frozenset(key.partition(".")[0] for key in _MESSAGE_KEYS) | {
    *("input", "output", "response", "choices")
}
_ENVELOPE_KEYS = (*ENVELOPE_KEYS, "conversations", "sessions", "trajectories")
# Spans carry message lists too, as their input and output.
_SPAN_KEYS = frozenset(
    {"span_id", "spanId", "context.span_id", "traceId", "observations", "parent_observation_id"}
)


class Conversation(NamedTuple):
    """One conversation and its record. `messages` is None if the record has no place for any."""

    line: int
    record: Object
    messages: list[Any] | None
    name: str | None = None
    # In a log of API calls, how many of the last messages are the call's reply.
    reply_size: int = 0

    @property
    def written(self) -> Object:
        """Return the record without the snake_case copies of its keys."""
        copies = {snake_case(key) for key in self.record if snake_case(key) != key}
        return {key: item for key, item in self.record.items() if key not in copies}


class ChatLayout(NamedTuple):
    conversations: list[Conversation]
    stands_alone: bool
    has_records: bool = True


def field_of(record: Object, *names: str) -> object:
    return find(record, *names, *(f"metadata.{name}" for name in names))


@once_per_source
def chat_layout(source: Source) -> ChatLayout:
    records = source.records
    # A file is streamed only if its start shows that it has no message a record.
    sample = [value for _, value in records[:200]] if source.part.is_whole else []
    if _are_messages(sample) and not any(_has_messages(value) for value in sample):
        conversations = _group_messages(source)
        return ChatLayout(conversations, len(conversations) == 1, has_records=False)
    if len(records) == 1 and not _has_messages(only := records[0].value):
        line = records[0].line
        for key in _ENVELOPE_KEYS:
            if any(map(_has_messages, items := as_list(dig(only, key)))):
                return ChatLayout([_conversation(line, item) for item in items], False)
        members = as_object(only)
        if len(members) > 1 and all(map(_has_messages, members.values())):
            named = [_conversation(line, item, name) for name, item in members.items()]
            return ChatLayout(named, False, has_records=False)
    conversations = [_conversation(line, row, name_in_index(row)) for line, row in records]
    return ChatLayout(conversations, source.is_one_object)


def _are_messages(entries: list[Any]) -> bool:
    """Return whether some entries have a role and something said: a staff table has roles too."""
    return any(
        role_of(message)
        and (not message.get("role") or message.keys() & _SAID_KEYS)
        and not message.keys() & _SPAN_KEYS
        for message in map(unwrap, entries)
    )


def _has_messages(value: object) -> bool:
    return _are_messages(_conversation(0, value).messages or [])


def _conversation(line: int, value: object, name: str | None = None) -> Conversation:
    if isinstance(value, list):
        return Conversation(line, {}, value, name)
    record = {snake_case(key): item for key, item in as_object(value).items()} | as_object(value)
    if "messages" not in record:
        record = as_chat_record(record)
    if _PLACES.isdisjoint(record) or not _SPAN_KEYS.isdisjoint(record):
        return Conversation(line, record, None, name)
    lists = [unpacked(dig(record, key)) for key in _MESSAGE_KEYS]
    messages = next((items for items in lists if _are_messages(as_list(items))), None)
    if messages is None:
        if items := _responses_items(record):
            return Conversation(line, record, items, name, len(_reply(record)))
        return Conversation(line, record, _unread(record), name)
    reply = _reply(record)
    is_listed = len(reply) == 1 and all(
        find(reply[0], key) == find(messages[-1], key) for key in ("role", "content", "tool_calls")
    )
    if is_listed:
        return Conversation(line, record, messages, name)
    return Conversation(line, record, [*messages, *reply], name, len(reply))


def _unread(record: Object) -> list[Any] | None:
    """Return whatever stands in the place of messages, to be reported. An empty list is a crash."""
    for key in _MESSAGE_KEYS:
        if key in record:
            value = unpacked(record[key])
            return value if isinstance(value, list) else [value] if value else []
    return None


def _responses_items(record: Object) -> list[Any]:
    """Return a request's `input` and its response's `output`, if they are Responses API items."""
    given = as_list(unpacked(find(record, "input", "request.input")))
    items = [*given, *_reply(record)]
    is_typed = any(
        str(item.get("type")).endswith(("message", "_call")) for item in objects_in(items)
    )
    return items if is_typed and _are_messages(items) else []


def _reply(record: Object) -> list[Object]:
    """Return the messages that a logged API response adds, with its model and usage."""
    for response in (record, as_object(unpacked(find(record, "response.body", "response")))):
        items = objects_in(unpacked(response.get("output")))
        if message := as_object(dig(response, "choices.0.message")):
            items = [message]
        elif response is not record and response.get("role") == "assistant":
            items = [response]
        if _are_messages(items):
            details = {key: response[key] for key in ("model", "usage") if key in response}
            return [*items[:-1], details | items[-1]]
    is_request = isinstance(record.get("request"), dict)
    error = is_request and find(record, "error", "response.error", "response.body.error")
    has_failed = error and failure_in({"error": error}, None, "")
    return [{"role": "assistant", "error": error}] if has_failed else []


def _group_messages(source: Source) -> list[Conversation]:
    """Group messages into conversations, by their top-level array, conversation id and trial."""
    array_lines = []
    if source.suffix in JSON_SUFFIXES:
        starts = {line for line, _ in source.records}
        array_lines = [
            number
            for number, text in enumerate(source.text.split("\n"), 1)
            if text.startswith("[") and starts & {number, number + 1}
        ]
    groups: dict[tuple[int, str | None, str | None], Conversation] = {}
    names = [as_label(find(value, *SESSION_KEYS, "task_id")) for _, value in source.records]
    name = next(filter(None, names), None)
    for (line, value), own_name in zip(source.records, names, strict=True):
        name = own_name or name  # bookkeeping lines name no conversation
        trial = as_label(find(value, *TRIAL_KEYS))
        place = (bisect_right(array_lines, line), name, trial)
        group = groups.setdefault(place, Conversation(line, {}, [], name))
        # A message's own id, model and usage say nothing of the whole conversation.
        for key, item in as_object(value).items():
            if key not in ("id", "model", "usage", "cost"):
                group.record.setdefault(key, item)
        as_list(group.messages).append(value)
    return list(groups.values())
