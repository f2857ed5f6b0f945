"""Deduplicate a session's messages, which its trace and its files may repeat many times."""

import heapq
from collections import defaultdict
from datetime import datetime
from itertools import chain

from ..rows import Message

# A fingerprint that starts with one of these says how its message relates to others.
RESULT = "result: "  # It is a tool span's result, and has this call id, text or tool name.
QUOTES = "quotes: "  # It is a result in a history, and a copy if a tool span's result has that.
INSIDE = "inside: "  # It is a copy if the span around its own, in another file, has that.
FALLBACK = "fallback"  # It counts only where no LLM span has messages.
STARTED = "started: "  # Its tool span started at this time.
CALL_ID = "id "
_RELATIONS = frozenset({RESULT, QUOTES, INSIDE, STARTED})

# For each relation that a message has, its keys.
_Relations = dict[str, list[str]]


def merge_messages(files: list[list[Message]]) -> list[Message]:
    """Return the messages that have a fingerprint not seen before, by time, numbered from 0.

    This is the only code that decides it, whether one file holds the session or several.
    """
    if any(FALLBACK not in m.fingerprints and not _is_result(m) for m in chain(*files)):
        files = list(map(_without_fallback, files))
    copies = _in_order(files)
    everything = set(chain.from_iterable(message.fingerprints for message in copies))
    seen: set[str] = set()
    new: list[tuple[Message, _Relations]] = []
    for message in copies:
        marks, relations = _split_fingerprints(message)
        if not (marks and seen.issuperset(marks)):
            seen.update(marks)
            if INSIDE not in relations or everything.isdisjoint(relations[INSIDE]):
                new.append((message, relations))
    kept = _without_quoted_results(new)
    for index, message in enumerate(kept):
        message.message_index, message.part = index, 0
    return kept


def _split_fingerprints(message: Message) -> tuple[list[str], _Relations]:
    """Return the message's own fingerprints, and those that relate it to others."""
    own: list[str] = []
    relations: _Relations = {}
    for mark in message.fingerprints:
        word, colon, key = mark.partition(": ")
        if colon and (relation := word + colon) in _RELATIONS:
            relations.setdefault(relation, []).append(key)
        else:
            own.append(mark)
    return own, relations


def _without_fallback(messages: list[Message]) -> list[Message]:
    """Drop fallback messages, and sort the results that stood among them by their own times."""
    others = [message for message in messages if FALLBACK not in message.fingerprints]
    return others if len(others) == len(messages) else sorted(others, key=_time)


def _time(message: Message) -> tuple[datetime, bool]:
    """Return a sort key with results first: a tool often ends just as the next call starts."""
    return message.said_at or datetime.min, not _is_result(message)


def _in_order(files: list[list[Message]]) -> list[Message]:
    """Merge the files' messages by time if all have one, keeping each file's own order."""
    if len(files) == 1 or not all(message.said_at for message in chain(*files)):
        return list(chain(*files))
    return list(heapq.merge(*files, key=_time))


def _without_quoted_results(messages: list[tuple[Message, _Relations]]) -> list[Message]:
    """Drop histories' copies of tool spans' results: at most one each, which may be reworded."""
    # For each key, the places of the results that have it, last first.
    unquoted: dict[str, list[int]] = defaultdict(list)
    for place in reversed(range(len(messages))):
        for key in messages[place][1].get(RESULT, ()):
            unquoted[key].append(place)
    taken: set[int] = set()
    kept: dict[int, Message] = {}
    # A gap is a reply whose LLM span is missing. These calls have one in their history.
    after_gaps = {m.given_to for m, _ in messages if m.role == "assistant" and not m.span_id}
    for place, (message, relations) in enumerate(messages):
        quoted = _result_quoted(messages, place, unquoted, taken) if QUOTES in relations else None
        key, original_place = quoted or ("", place)
        original = kept.setdefault(original_place, messages[original_place][0])
        if original_place != place:
            taken.add(original_place)
            # A span may lack its result. After a gap, a name may fit another call of that tool.
            if key.startswith(CALL_ID) or message.given_to not in after_gaps:
                original.content = original.content or message.content
    return list(kept.values())


def _result_quoted(
    messages: list[tuple[Message, _Relations]],
    place: int,
    unquoted: dict[str, list[int]],
    taken: set[int],
) -> tuple[str, int] | None:
    """Return the key and place of the result that a message quotes. An earlier one comes first."""
    message, relations = messages[place]
    later = []
    for key in relations[QUOTES]:
        places = unquoted.get(key)
        while places and places[-1] in taken:
            places.pop()
        if places and places[-1] < place:
            return key, places[-1]
        if places:
            later.append((key, places[-1]))
    return next(((k, at) for k, at in later if _may_quote_later(message, k, messages[at][1])), None)


def _may_quote_later(message: Message, key: str, result: _Relations) -> bool:
    # A span may be closed after its result was used. But ids repeat, and so do calls.
    if FALLBACK in message.fingerprints:
        return True
    starts = map(datetime.fromisoformat, result.get(STARTED, ()))
    has_started = all(start < (message.said_at or datetime.max) for start in starts)
    return key.startswith(CALL_ID) and has_started


def _is_result(message: Message) -> bool:
    return any(mark.startswith(RESULT) for mark in message.fingerprints)


def number_messages(messages: list[Message]) -> None:
    """Give each message an index if it has none, and a part that tells it from others there."""
    parts: dict[int, int] = {}
    for place, message in enumerate(messages):
        if message.message_index is None:
            message.message_index = place
        message.part = parts.get(message.message_index, 0)
        parts[message.message_index] = message.part + 1
