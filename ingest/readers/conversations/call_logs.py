"""Join the records of one conversation, in a log where each call repeats the turns before it."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from typing import Any, NamedTuple

from ...decode.values import as_label
from ..toolkit.content import text_of
from ..toolkit.fields import as_object, find, first
from ..toolkit.messages import parse_message
from ..toolkit.roles import role_of, unwrap
from ..toolkit.usage_objects import USAGE_KEYS
from .chat_layout import (
    COST_KEYS,
    PROJECT_KEYS,
    SESSION_KEYS,
    START_KEYS,
    TASK_KEYS,
    TRIAL_KEYS,
    VERDICT_KEYS,
    Conversation,
    field_of,
)


class Thread(NamedTuple):
    """What the records of one conversation share. With an `opening`, others may share it too."""

    name: str | None
    task_id: str | None
    trial: str | None
    project: str | None
    opening: str | None


class _Record(NamedTuple):
    place: int
    conversation: Conversation
    # What each message says, in a form that is the same in a reply and in a later request.
    said: list[Hashable]

    @property
    def request_size(self) -> int:
        return len(self.said) - self.conversation.reply_size

    @property
    def history(self) -> tuple[Hashable, ...]:
        return tuple(filter(None, self.said))


def thread_of(conversation: Conversation) -> Thread | None:
    """Return the thread of a record that others may continue: a logged call, or one with an id."""
    record, name = conversation.record, _name_of(conversation)
    if not conversation.messages or not (name or conversation.reply_size):
        return None
    opening = None
    if not (name and conversation.reply_size):
        messages = map(unwrap, conversation.messages)
        opening = next((text_of(m.get("content")) for m in messages if role_of(m) == "user"), "")
    task_id, trial, project = (
        as_label(field_of(record, *keys)) for keys in (TASK_KEYS, TRIAL_KEYS, PROJECT_KEYS)
    )
    return Thread(name, task_id, trial, project, opening)


def _name_of(conversation: Conversation) -> str | None:
    record = conversation.record
    places = (record, record.get("metadata"), as_object(record.get("request")).get("metadata"))
    names = (first(place, *SESSION_KEYS) for place in places if isinstance(place, dict))
    return next(filter(None, map(as_label, names)), None)


def may_repeat(conversation: Conversation, thread: Thread) -> bool:
    """Return whether a record may join one of its own length, and not only a longer one."""
    return thread.opening is None or bool(find(conversation.messages, "-1.error"))


def joined_calls(conversations: list[Conversation]) -> dict[int, Conversation]:
    """Return the conversations, each by the place of its first record."""
    joined = dict(enumerate(conversations))
    threads: dict[Thread, list[int]] = defaultdict(list)
    names = list(map(_name_of, conversations))
    uses = Counter(names)
    for place, conversation in joined.items():
        may_join = uses[names[place]] > 1 if names[place] else conversation.reply_size
        if may_join and (thread := thread_of(conversation)):
            threads[thread].append(place)
    for thread, places in threads.items():
        if len(places) == 1:
            continue
        records = [_record(place, joined.pop(place)) for place in places]
        chains = _chains(records, is_named=thread.name is not None)
        # An id holds calls together even if the history was cut, unless they were judged apart.
        if thread.opening is None and len(chains) > 1 and sum(map(_is_judged, records)) <= 1:
            chains = [records]
        joined |= {min(record.place for record in chain): _joined(chain) for chain in chains}
    return dict(sorted(joined.items()))


def _record(place: int, conversation: Conversation) -> _Record:
    return _Record(place, conversation, list(map(_said, conversation.messages or [])))


def _said(entry: object) -> Hashable:
    message = parse_message(entry)
    calls = tuple((call.name, call.call_id) for call in message.calls)
    results = tuple((result.call_id, result.text) for result in message.results)
    parts = (message.text.strip(), calls, results)
    return (message.role, *parts) if any(parts) else None


def _is_judged(record: _Record) -> bool:
    return field_of(record.conversation.record, *VERDICT_KEYS, "reward") is not None


def _chains(records: list[_Record], *, is_named: bool) -> list[list[_Record]]:
    """Return the records in chains, in which each starts with all of the one before it."""
    chains: list[list[_Record]] = []
    by_end: dict[tuple[Hashable, ...], list[list[_Record]]] = defaultdict(list)
    for record in sorted(records, key=lambda record: len(record.history)):
        history = record.history
        # A call that failed has no reply, and adds nothing to another that failed before it.
        has_failed = record.conversation.reply_size and record.said[-1] is None
        longest = len(history) if has_failed else len(history) - 1
        earlier = (by_end.get(history[:size]) for size in range(longest, 0, -1))
        if waiting := next(filter(None, earlier), None):
            chain = waiting.pop(0)
        else:
            chains.append(chain := [])
        chain.append(record)
        if not _is_judged(record) or (is_named and record.conversation.reply_size):
            by_end[history].append(chain)
    return chains


def _joined(chain: list[_Record]) -> Conversation:
    opening, last = chain[0].conversation, chain[-1].conversation
    if len(chain) == 1 or not last.reply_size:
        return last
    starts = {key: opening.record[key] for key in START_KEYS if key in opening.record}
    # Each call's usage and cost go on its reply, so the last call's are no totals.
    record = {k: v for k, v in last.record.items() if k not in (*USAGE_KEYS, *COST_KEYS)}
    return Conversation(opening.line, record | starts, list(_messages(chain)), opening.name)


def _messages(chain: list[_Record]) -> Iterator[Any]:
    replies: set[Hashable] = set()
    before: tuple[Hashable, ...] = ()
    for record in chain:
        messages, size = record.conversation.messages or [], record.request_size
        request = record.said[:size]
        known, is_changed = 0, False
        for earlier, (place, said) in zip(before, _places(request), strict=False):
            if is_changed := earlier != said:
                break
            known = place + 1
        if is_changed:  # what is new then follows the last reply that the request quotes
            known = max(
                [known, *(place + 1 for place, said in _places(request) if said in replies)]
            )
        yield from messages[known:size]
        yield from _reply_with_details(record.conversation, messages[size:])
        replies.update(record.said[size:])
        before = record.history


def _places(said: list[Hashable]) -> Iterator[tuple[int, Hashable]]:
    return ((place, one) for place, one in enumerate(said) if one)


def _reply_with_details(call: Conversation, reply: list[Any]) -> list[Any]:
    details = {
        "model": find(call.record, "model", "request.model", "body.model"),
        "usage": find(call.record, *USAGE_KEYS),
        "cost": find(call.record, *COST_KEYS),
    }
    return [*reply[:-1], *(details | as_object(last) for last in reply[-1:])]
