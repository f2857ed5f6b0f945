"""Deduplicate a session's messages, which its trace and its files may repeat many times."""

import heapq
from collections import Counter, defaultdict, deque
from datetime import datetime
from itertools import chain, islice

from ..rows import Message

# A fingerprint that starts with one of these says how its message relates to others.
RESULT = "result: "  # It is a tool span's result, and has this call id, text or tool name.
QUOTES = "quotes: "  # It is a result in a history, and a copy if a tool span's result has that.
INSIDE = "inside: "  # It is a copy if the span around its own, in another file, has that.
FALLBACK = "fallback"  # It counts only where no LLM span has messages.
STARTED = "started: "  # Its tool span started at this time.
CALL_ID = "id "
_RELATIONS = (RESULT, QUOTES, INSIDE, STARTED)


def merge_messages(files: list[list[Message]]) -> list[Message]:
    """Return the messages that have a fingerprint not seen before, by time, numbered from 0.

    This is the only code that decides it, whether one file holds the session or several.
    """
    if any(FALLBACK not in m.fingerprints and not _is_result(m) for m in chain(*files)):
        files = list(map(_without_fallback, files))
    copies = _in_order(files)
    everything = {mark for message in copies for mark in message.fingerprints}
    seen: set[str] = set()
    new: list[Message] = []
    for message in copies:
        marks = [mark for mark in message.fingerprints if not mark.startswith(_RELATIONS)]
        if not (marks and seen.issuperset(marks)):
            seen.update(marks)
            if everything.isdisjoint(_marked(message, INSIDE)):
                new.append(message)
    kept = _without_quoted_results(new)
    for index, message in enumerate(kept):
        message.message_index, message.part = index, 0
    return kept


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


def _without_quoted_results(messages: list[Message]) -> list[Message]:
    """Drop histories' copies of tool spans' results: at most one each, which may be reworded."""
    unquoted: dict[str, deque[int]] = defaultdict(deque)
    for place, message in enumerate(messages):
        for key in _marked(message, RESULT):
            unquoted[key].append(place)
    taken: set[int] = set()
    kept: dict[int, Message] = {}
    # A gap is a reply whose LLM span is missing. These calls have one in their history.
    after_gaps = {m.given_to for m in messages if m.role == "assistant" and not m.span_id}
    for place, message in enumerate(messages):
        key, original = _result_quoted(messages, place, unquoted, taken)
        if original != place:
            taken.add(original)
        # A span may lack its result. After a gap, a name may fit another call of that tool.
        if key.startswith(CALL_ID) or message.given_to not in after_gaps:
            messages[original].content = messages[original].content or message.content
        kept.setdefault(original, messages[original])
    return list(kept.values())


def _result_quoted(
    messages: list[Message], place: int, unquoted: dict[str, deque[int]], taken: set[int]
) -> tuple[str, int]:
    """Return the key and place of the result that a message quotes, or else its own place."""
    message, found = messages[place], []
    for key in _marked(message, QUOTES):
        while unquoted[key] and unquoted[key][0] in taken:
            unquoted[key].popleft()
        found += [(key, at) for at in islice(unquoted[key], 1)]
    earlier = (pair for pair in found if pair[1] < place)
    later = ((key, at) for key, at in found if _may_quote_later(message, key, messages[at]))
    return next(chain(earlier, later), ("", place))


def _may_quote_later(message: Message, key: str, result: Message) -> bool:
    # A span may be closed after its result was used. But ids repeat, and so do calls.
    if FALLBACK in message.fingerprints:
        return True
    starts = map(datetime.fromisoformat, _marked(result, STARTED))
    has_started = all(start < (message.said_at or datetime.max) for start in starts)
    return key.startswith(CALL_ID) and has_started


def _is_result(message: Message) -> bool:
    return bool(_marked(message, RESULT))


def _marked(message: Message, prefix: str) -> list[str]:
    return [mark.removeprefix(prefix) for mark in message.fingerprints if mark.startswith(prefix)]


def number_messages(messages: list[Message]) -> None:
    """Give each message an index if it has none, and a part that tells it from others there."""
    parts: Counter[int] = Counter()
    for place, message in enumerate(messages):
        if message.message_index is None:
            message.message_index = place
        message.part = parts[message.message_index]
        parts[message.message_index] += 1
