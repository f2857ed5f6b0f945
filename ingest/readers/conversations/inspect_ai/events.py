"""Turn an Inspect sample's events into spans, with their times and subagents."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import datetime

from ....decode.values import as_label, as_text, as_time
from ....rows import Session, Span
from ...toolkit.dialogue import UNREAD_CALL, has_call_in_text
from ...toolkit.errors import mark_error
from ...toolkit.fields import Object, as_list, as_object, dig, find, objects_in
from ...toolkit.messages import Call, parse_message, tool_result_in
from ...toolkit.session_file import SessionFile
from ...toolkit.timeline import Timeline
from ...toolkit.times import after, set_times
from .attachments import resolve
from .messages import MessageLog

SCORING = ("scorer", "scorers")
# A task names its model roles itself. These are the usual names of a simulated user and a grader.
_OTHER_ROLES = re.compile(r"(sim(ulated)?_)?(user|customer)(_sim(ulator)?|_model)?|grader")


class Transcript:
    """A sample's events, added to a session as spans. Scorers and simulated users get none."""

    def __init__(self, file: SessionFile, session: Session, sample: Object) -> None:
        self._sample = sample
        self._timeline = Timeline(file, session, is_numbered=True)
        self.usages_left_out: list[Object] = []
        self.log = MessageLog(sample)
        events = objects_in(find(sample, "events", "transcript.events"))
        crashes = objects_in(sample.get("error_retries"))
        attempts = [*(objects_in(crash.get("events")) for crash in crashes), events]
        self._events = [event for attempt in attempts for event in attempt]
        self.started_at = as_time(dig(events, "0.timestamp"))
        # Where the events of each of Inspect's spans belong. None is inside a scorer.
        self._homes: dict[str | None, Span | None] = {}
        self._agents: dict[str | None, Span] = {}
        self._unclaimed_tool_spans: dict[str | None, list[str | None]] = {}
        self._turn = 0
        self._turn_of_call: dict[str | None, int] = {}
        tool_events = (event for event in _walk(self._events) if event.get("event") == "tool")
        self._executed = Counter(as_label(event.get("id")) for event in tool_events)
        self._results: dict[str | None, Object] | None = None
        for number, attempt in enumerate(attempts):
            parent = (
                self._add_attempt(number, attempt, crashes) if crashes else self._timeline.agent
            )
            self._add_events(attempt, parent)
        if any(span.started_at is None for span in session.spans[1:]):
            for span in session.spans[1:]:  # sorting by time would misplace those that have none
                span.started_at = span.ended_at = None

    def _add_attempt(self, number: int, events: list[Object], crashes: list[Object]) -> Span:
        """Add the span of one attempt at a sample that crashed and was run again."""
        self._turn += 1
        span = self._timeline.add_span(self._timeline.agent, "SPAN", "attempt", self._turn)
        set_times(span, as_time(dig(events, "0.timestamp")), as_time(dig(events, "-1.timestamp")))
        # Older logs keep only the error of an attempt, which must not cost the others their times.
        span.started_at = span.started_at or as_time(dig(self._events, "0.timestamp"))
        span.is_marked_retry, span.retry_attempt = number > 0, number or None
        if number < len(crashes):
            mark_error(span, as_text(resolve(crashes[number].get("message"), self._sample)))
        return span

    def _add_events(self, events: list[Object], outer: Span) -> None:
        is_scoring = False
        for event in events:
            kind = event.get("event")
            if kind == "step" and event.get("type") in SCORING:  # logs from before spans
                is_scoring = event.get("action") == "begin"
            elif kind == "span_begin":
                self._begin_span(event, self._homes.get(as_label(event.get("parent_id")), outer))
            elif kind == "span_end" and (agent := self._agents.get(as_label(event.get("id")))):
                set_times(agent, agent.started_at, as_time(event.get("timestamp")))
            parent = self._homes.get(as_label(event.get("span_id")), outer)
            if parent is None or is_scoring or _OTHER_ROLES.fullmatch(str(event.get("role"))):
                self.usages_left_out += (_usage(e) for e in _walk([event]) if "output" in e)
            elif kind == "model":
                self._add_model_call(event, parent)
            elif kind == "tool":
                self._add_tool_call(event, parent)
            elif kind == "subtask":
                self._add_events(objects_in(event.get("events")), parent)

    def _begin_span(self, event: Object, parent: Span | None) -> None:
        if (span_id := as_label(event.get("id"))) is None:
            return
        kind, name = event.get("type"), as_label(event.get("name"))
        if parent is None or kind in SCORING:
            parent = None
        elif kind == "agent":
            self._turn += 1
            parent = self._timeline.add_span(parent, "AGENT", name or "agent", self._turn)
            parent.started_at = as_time(event.get("timestamp"))
            self._agents[span_id] = parent
        elif kind == "tool":
            self._unclaimed_tool_spans.setdefault(name, []).append(span_id)
        self._homes[span_id] = parent

    def _add_model_call(self, event: Object, parent: Span) -> None:
        message = as_object(resolve(dig(event, "output.choices.0.message"), self._sample))
        reply = parse_message(message | {"role": "assistant"})
        is_text = not (reply.calls or reply.failure) and has_call_in_text(reply.text)
        if reply.has_unread_call or is_text:
            self._timeline.file.note(self._timeline.session, UNREAD_CALL, "error")
        self._turn += 1
        span = self._timeline.add_llm_span(parent, as_label(event.get("model")), self._turn)
        self._timeline.set_usage(span, _usage(event))
        set_times(span, *_times(event))
        self.log.add_model_call(event, reply, span)
        if error := find(event, "error", "output.error"):
            mark_error(span, as_text(resolve(error, self._sample)))
        elif reply.failure:
            mark_error(span, *reply.failure)
        elif event.get("pending") is True and not span.total_tokens:
            mark_error(span, "The call never completed.")

        renamed = as_list(event.get("agent_tool_call_ids"))
        for position, call in enumerate(reply.calls):
            call_id = as_label(renamed[position]) if position < len(renamed) else call.call_id
            if self._executed[call_id]:
                self._executed[call_id] -= 1
                self._turn_of_call[call_id] = self._turn
            else:  # run by a bridged agent or by the provider, or never run: it has no event
                written = self._result_of(call_id)
                result = tool_result_in(resolve(written, self._sample))
                call.failure, call.call_id = result.failure or call.failure, call_id
                tool = self._timeline.add_tool_span(parent, call, self._turn)
                tool.exit_code = result.exit_code
                self.log.add_tool_call(call, result.text if written else None, tool)

    def _add_tool_call(self, event: Object, parent: Span) -> None:
        name = as_label(event.get("function")) or "tool"
        if name == "unknown" and dig(event, "error.type") == "parsing":
            return  # the reply couldn't be parsed, which its own span shows
        call = Call(name, as_text(resolve(event.get("arguments"), self._sample)) or "{}")
        outcome = {"result": event.get("result"), "error": find(event, "error", "failed")}
        result = tool_result_in(resolve(outcome, self._sample))
        call.failure, call.call_id = result.failure, as_label(event.get("id"))
        if (turn := self._turn_of_call.get(as_label(event.get("id")))) is None:
            turn = self._turn = self._turn + 1
        span = self._timeline.add_tool_span(parent, call, turn)
        span.exit_code = result.exit_code
        self.log.add_tool_call(call, result.text, span)
        set_times(span, *_times(event))
        # A tool's event follows the start of its span, and may name the enclosing span as its own.
        if unclaimed := self._unclaimed_tool_spans.get(name):
            self._homes[unclaimed.pop()] = span
        if nested := objects_in(event.get("events")):
            if agent := as_label(event.get("agent")):
                span = self._timeline.add_span(span, "AGENT", agent, turn)
                set_times(span, *_times(event))
            self._add_events(nested, span)

    def _result_of(self, call_id: str | None) -> Object:
        if self._results is None:
            lists = [event.get("input") for event in _walk(self._events)]
            lists += [dig(self._sample, "events_data.messages"), self._sample.get("messages")]
            self._results = {
                as_label(message.get("tool_call_id")): message
                for messages in lists
                for message in objects_in(messages)
                if message.get("role") == "tool"
            }
        return self._results.get(call_id, {})


def _usage(event: Object) -> Object:
    # A reply from Inspect's cache cost nothing, and its own totals leave it out.
    return {} if event.get("cache") == "read" else as_object(dig(event, "output.usage"))


def _walk(events: list[Object]) -> Iterator[Object]:
    for event in events:
        yield event
        yield from _walk(objects_in(event.get("events")))


def _times(event: Object) -> tuple[datetime | None, datetime | None]:
    start = as_time(event.get("timestamp"))
    return start, as_time(event.get("completed")) or after(start, dig(event, "output.time"))
