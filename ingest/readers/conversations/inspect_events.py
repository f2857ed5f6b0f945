"""An Inspect sample's events as spans, with their times and sub-agents."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from ...rows import Span
from ...values import as_float, as_label, as_text, as_time, end_of
from .fields import Object, as_list, as_object, dig, first, objects_in
from .messages import Call, Dialogue, Turn
from .spans import SpanTree, mark_error, set_times

_SCORING = ("scorer", "scorers")
_ATTACHMENT_SCHEMES = ("attachment", "tc")


def resolve(value: Any, sample: Object) -> Any:
    """Put back the long texts that Inspect stores once, as the sample's attachments."""
    if isinstance(value, dict):
        return {key: resolve(item, sample) for key, item in value.items()}
    if isinstance(value, list):
        return [resolve(item, sample) for item in value]
    if isinstance(value, str) and "://" in value[:13]:
        scheme, _, name = value.partition("://")
        if scheme in _ATTACHMENT_SCHEMES:
            return as_object(first(sample, "attachments", "transcript.content")).get(name, value)
    return value


class Transcript:
    """`spans` has the agents, model calls and tool calls. Scorers' own calls are left out."""

    def __init__(self, sample: Object) -> None:
        self._sample = sample
        self._tree = SpanTree()
        self.spans = self._tree.spans
        self.faults: list[str] = []
        events = objects_in(first(sample, "events", "transcript.events"))
        self.started_at = as_time(dig(events, "0.timestamp"))
        # Where the events of each of Inspect's spans belong. None is inside a scorer.
        self._homes: dict[str | None, Span | None] = {}
        self._agents: dict[str | None, Span] = {}
        self._unclaimed_tool_spans: dict[str | None, list[str | None]] = {}
        self._turn = 0
        self._turn_of_call: dict[str | None, int] = {}
        self._executed = Counter(
            as_label(event.get("id")) for event in _walk(events) if event.get("event") == "tool"
        )
        self._events = events
        self._replies: dict[str | None, Object] | None = None
        self._add_events(events, self._tree.root)
        if any(span.started_at is None for span in self.spans[1:]):
            for span in self.spans[1:]:  # sorting by time would misplace those that have none
                span.started_at = span.ended_at = None

    def _add_events(self, events: list[Object], outer: Span) -> None:
        is_scoring = False
        for event in events:
            kind = event.get("event")
            if kind == "step" and event.get("type") in _SCORING:  # logs from before spans
                is_scoring = event.get("action") == "begin"
            elif kind == "span_begin":
                self._begin_span(event, self._homes.get(as_label(event.get("parent_id")), outer))
            elif kind == "span_end" and (agent := self._agents.get(as_label(event.get("id")))):
                set_times(agent, agent.started_at, as_time(event.get("timestamp")))
            parent = self._homes.get(as_label(event.get("span_id")), outer)
            if parent is None or is_scoring:
                continue
            if kind == "model":
                self._add_model_call(event, parent)
            elif kind == "tool":
                self._add_tool_call(event, parent)
            elif kind == "subtask":
                self._add_events(objects_in(event.get("events")), parent)

    def _begin_span(self, event: Object, parent: Span | None) -> None:
        if (span_id := as_label(event.get("id"))) is None:
            return
        kind, name = event.get("type"), as_label(event.get("name"))
        if parent is None or kind in _SCORING:
            parent = None
        elif kind == "agent":
            self._turn += 1
            parent = self._tree.add(parent, "AGENT", name or "agent", self._turn)
            parent.started_at = as_time(event.get("timestamp"))
            self._agents[span_id] = parent
        elif kind == "tool":
            self._unclaimed_tool_spans.setdefault(name, []).append(span_id)
        self._homes[span_id] = parent

    def _add_model_call(self, event: Object, parent: Span) -> None:
        message = as_object(resolve(dig(event, "output.choices.0.message"), self._sample))
        dialogue = Dialogue([message | {"role": "assistant"}])
        self.faults += dialogue.faults
        # A reply from Inspect's cache cost nothing, and its own totals leave it out.
        usage = {} if event.get("cache") == "read" else as_object(dig(event, "output.usage"))
        self._turn += 1
        turn = Turn(model=as_label(event.get("model")), usage=usage)
        span = self._tree.add_model_call(parent, turn, self._turn)
        set_times(span, *_times(event))
        if error := first(event, "error", "output.error"):
            mark_error(span, as_text(resolve(error, self._sample)))

        renamed = as_list(event.get("agent_tool_call_ids"))
        for position, call in enumerate(dialogue.turns[0].calls):
            call_id = as_label(renamed[position]) if position < len(renamed) else call.call_id
            if self._executed[call_id]:
                self._executed[call_id] -= 1
                self._turn_of_call[call_id] = self._turn
            else:  # run by a bridged agent or by the provider, or never run: it has no event
                call.settle(resolve(self._reply_to(call_id), self._sample))
                self._tree.add_tool_call(parent, call, self._turn)

    def _add_tool_call(self, event: Object, parent: Span) -> None:
        name = as_label(event.get("function")) or "tool"
        call = Call(name, as_text(resolve(event.get("arguments"), self._sample)) or "{}")
        outcome = {"result": event.get("result"), "error": first(event, "error", "failed")}
        call.settle(resolve(outcome, self._sample))
        if (turn := self._turn_of_call.get(as_label(event.get("id")))) is None:
            turn = self._turn = self._turn + 1
        span = self._tree.add_tool_call(parent, call, turn)
        set_times(span, *_times(event))
        # A tool's event follows the start of its span, and may name the enclosing span as its own.
        if unclaimed := self._unclaimed_tool_spans.get(name):
            self._homes[unclaimed.pop()] = span
        if nested := objects_in(event.get("events")):
            if agent := as_label(event.get("agent")):
                span = self._tree.add(span, "AGENT", agent, turn)
                set_times(span, *_times(event))
            self._add_events(nested, span)

    def _reply_to(self, call_id: str | None) -> Object:
        if self._replies is None:
            lists = [event.get("input") for event in _walk(self._events)]
            lists += [dig(self._sample, "events_data.messages"), self._sample.get("messages")]
            self._replies = {
                as_label(message.get("tool_call_id")): message
                for messages in lists
                for message in objects_in(messages)
                if message.get("role") == "tool"
            }
        return self._replies.get(call_id, {})


def _walk(events: list[Object]) -> Iterator[Object]:
    for event in events:
        yield event
        yield from _walk(objects_in(event.get("events")))


def _times(event: Object) -> tuple[datetime | None, datetime | None]:
    start = as_time(event.get("timestamp"))
    return start, as_time(event.get("completed")) or after(start, dig(event, "output.time"))


def after(start: datetime | None, seconds: object) -> datetime | None:
    length = as_float(seconds)
    return None if length is None else end_of(start, length * 1000)
