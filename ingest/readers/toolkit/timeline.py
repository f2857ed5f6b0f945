"""An agent's log, entry by entry, as a session's spans and messages."""

from dataclasses import replace
from datetime import datetime
from itertools import count

from ...rows import Message, Session, Span, Warn
from .content import rendered
from .errors import mark_error
from .fields import Object
from .messages import Call, ParsedMessage, ToolResult
from .times import set_times
from .usage import set_usage, usage_in_object

ROOT_ID = "0"


def reply_of(text: object, *calls: Call, reasoning: object = None) -> ParsedMessage:
    """What a model said, for a log that doesn't keep it as a message."""
    return ParsedMessage("assistant", {}, rendered(text), rendered(reasoning), list(calls))


class Timeline:
    """One agent's work. Logs note when things ended, so each step starts as the last one ends.

    `index` is the place in the source's own list, and `line_id` tells copies of a line apart from
    new ones. Set them before adding what an entry holds, where the format has them.
    """

    def __init__(self, session: Session, warn: Warn, agent: Span | None = None) -> None:
        self.session, self.warn = session, warn
        self.agent = agent or Span(ROOT_ID, None, "AGENT", "assistant", fact_count=1)
        self.index: int | None = None
        self.line_id: str | None = None
        self.last_reply: Span | None = None
        self._started_at = self._now = self.agent.started_at
        self._steps: list[Span] = []
        self._open_calls: list[tuple[Call, Span]] = []
        self._replies: dict[str, Span] = {}
        self._turns = count(1)
        self._turn = 0
        self._spans = {self.agent.span_id: self.agent}
        session.spans.append(self.agent)

    def advance(self, time: datetime | None) -> None:
        if time:
            self._now = max(time, self._now or time)
            self._started_at = self._started_at or time

    def say(self, role: str, content: object, at: datetime | None = None) -> None:
        self.advance(at)
        if text := rendered(content):
            self._record(Message(role, text))

    def add_reply(
        self,
        message: ParsedMessage,
        at: datetime | None = None,
        *,
        model: str | None = None,
        usage: Object | None = None,
        reply_id: str | None = None,
        started_at: datetime | None = None,
    ) -> Span:
        """A model's reply and its calls. Entries with one `reply_id` are parts of one reply."""
        if (span := self._replies.get(reply_id or "")) is None:
            self._turn, model = next(self._turns), model or self.session.model
            span = self._add("LLM", model or "assistant", reply_id)
            span.llm_model, span.started_at = model, started_at or (at and self._now)
            self._replies |= {reply_id: span} if reply_id else {}
        self.advance(at)
        set_times(span, span.started_at, at and self._now)
        if usage:
            self.set_usage(span, usage)
        self.last_reply = span
        self.add_calls(message, at, written_by=span)
        return span

    def set_usage(self, span: Span, usage: Object) -> None:
        set_usage(span, usage_in_object(usage, self.warn))

    def add_calls(
        self, message: ParsedMessage, at: datetime | None = None, written_by: Span | None = None
    ) -> None:
        """Without `written_by`, the calls were made by a script and not by a model."""
        self.advance(at)
        self._turn = self._turn if written_by else next(self._turns)
        if message.text or message.reasoning or message.calls:
            self._record(
                replace(message.as_row(), span_id=written_by.span_id if written_by else None)
            )
        for call in message.calls:
            span = self._add("TOOL", call.name, call.call_id)
            span.arguments, span.started_at = call.arguments, at and self._now
            call.span_id = span.span_id
            if call.failure:
                mark_error(span, *call.failure)
            self._open_calls.append((call, span))
        for reply in message.results:
            self.add_result(reply, at)

    def add_result(self, reply: ToolResult, at: datetime | None = None) -> Span | None:
        """Answers the call with its id or, without one, the first open call of the last turn."""
        self.advance(at)
        fitting = (
            (call, span)
            for call, span in self._open_calls
            if (call.call_id == reply.call_id if reply.call_id else span.turn == self._turn)
        )
        if (answered := max(fitting, key=lambda pair: pair[1].turn or 0, default=None)) is None:
            self._record(reply.as_row())
            return None
        self._open_calls = [pair for pair in self._open_calls if pair[0] is not answered[0]]
        call, span = answered
        set_times(span, span.started_at, span.started_at and at and self._now)
        if reply.failure:
            mark_error(span, *reply.failure)
        self._record(Message("tool", reply.text, span.span_id, tool_name=call.name))
        return span

    def open_calls(self) -> list[Span]:
        return [span for _, span in self._open_calls]

    def subagent(
        self, name: str, caller: Span | None = None, own_id: str | None = None
    ) -> "Timeline":
        """Subagents of one name are numbered, so that one's call is no retry of another's."""
        taken = {span.name for span in self.session.spans if span.kind == "AGENT"}
        names = (f"{name} {number}" if number > 1 else name for number in count(1))
        agent = self._add("AGENT", next(name for name in names if name not in taken), own_id)
        agent.parent_span_id = (caller or self.agent).span_id
        timeline = Timeline(self.session, self.warn, self.session.spans.pop())
        timeline._spans, timeline._turns = self._spans, self._turns
        return timeline

    def finish(self, started_at: datetime | None = None, ended_at: datetime | None = None) -> None:
        """The agent's own times are those given, or else those of its first and last entries."""
        start, end = started_at or self._started_at, ended_at or self._now
        set_times(self.agent, start, end if start and end != start else None)
        # Spans go by their times, so one that has none takes that of the step before it.
        latest = next(filter(None, (step.started_at for step in self._steps)), None)
        for step in self._steps:
            latest = step.started_at = step.started_at or latest

    def _add(self, kind: str, name: str, own_id: str | None) -> Span:
        if not own_id or own_id in self._spans:
            own_id = f"{self.agent.span_id}.{len(self._steps) + 1}"
        span = self._spans[own_id] = Span(own_id, self.agent.span_id, kind, name, turn=self._turn)
        self._steps.append(span)
        self.session.spans.append(span)
        return span

    def _record(self, message: Message) -> None:
        message.given_to, message.said_at = self.agent.span_id, self._now
        message.message_index = self.index
        if self.line_id:
            message.fingerprints = [f"{self.line_id} {message.role} {message.span_id}"]
        self.session.messages.append(message)
