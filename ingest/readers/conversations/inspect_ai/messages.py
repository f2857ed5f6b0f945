"""Collect an Inspect sample's messages: its own list, and then those of its subagents."""

from collections import defaultdict, deque
from collections.abc import Hashable, Iterable, Iterator

from ....decode.values import as_label
from ....rows import Message, Span
from ...toolkit.fields import Object, as_list, dig, objects_in
from ...toolkit.messages import Call, ParsedMessage, parse_message
from ...toolkit.timeline import ROOT_ID
from .attachments import in_ranges, resolve


class MessageLog:
    """A log of a sample's calls, added in order, that ties its messages to the calls' spans."""

    def __init__(self, sample: Object) -> None:
        self._sample = sample
        self._pool = objects_in(dig(sample, "events_data.messages"))
        self._visited: set[Hashable] = set()
        self._seen: list[tuple[Hashable, Message]] = []
        self._keys: set[Hashable] = set()

    def add_model_call(self, event: Object, reply: ParsedMessage, span: Span) -> None:
        for entry in self._unvisited_input(event):
            for key, row in self._rows(parse_message(resolve(entry, self._sample))):
                if key not in self._keys:
                    row.given_to = span.span_id
                    self._add(key, row)
        if not dig(event, "output.choices.0"):
            return
        for key, row in self._rows(reply):
            row.span_id = span.span_id
            if row.content or row.tool_calls:
                self._add(key, row)

    def add_tool_call(self, call: Call, result: str | None, span: Span) -> None:
        if result is not None:
            row = Message("tool", result, span.span_id, tool_name=span.name)
            self._add(("tool", call.call_id), row)

    def messages(self) -> list[Message]:
        unmatched: dict[Hashable, deque[Message]] = defaultdict(deque)
        for key, row in self._seen:
            unmatched[key].append(row)
        entries = as_list(resolve(self._sample.get("messages"), self._sample))
        rows = []
        for index, entry in enumerate(entries):
            for key, row in self._rows(parse_message(entry)):
                row.message_index, row.given_to = index, ROOT_ID
                if unmatched[key]:
                    seen = unmatched[key].popleft()
                    row.span_id, row.given_to = seen.span_id, seen.given_to
                rows.append(row)
        left = {id(row) for queue in unmatched.values() for row in queue}
        others = (row for _, row in self._seen if id(row) in left)
        for index, row in enumerate(others, len(entries)):
            row.message_index = index
            rows.append(row)
        return rows

    def _add(self, key: Hashable, row: Message) -> None:
        self._keys.add(key)
        self._seen.append((key, row))

    def _unvisited_input(self, event: Object) -> Iterable[Object]:
        entries = objects_in(event.get("input")) + in_ranges(self._pool, event.get("input_refs"))
        for entry in entries:
            if (identity := as_label(entry.get("id")) or id(entry)) not in self._visited:
                self._visited.add(identity)
                yield entry

    def _rows(self, message: ParsedMessage) -> Iterator[tuple[Hashable, Message]]:
        """Yield each row of a message with a key that identifies it. Older logs have no ids."""
        if message.role and not message.is_only_results:
            said = (message.role, message.text, *(call.call_id for call in message.calls))
            yield as_label(message.fields.get("id")) or said, message.as_row()
        for result in message.results:
            yield ("tool", result.call_id), result.as_row()
