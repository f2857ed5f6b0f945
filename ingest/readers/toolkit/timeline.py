"""Build a session's spans and messages from an agent's log, entry by entry."""

from datetime import datetime
from itertools import count

from ...rows import Message, Session, Severity, Span
from .content import rendered
from .errors import mark_error
from .fields import Object
from .messages import Call, ParsedMessage, ToolResult
from .pairing import OpenCalls
from .session_file import SessionFile
from .times import set_times
from .usage import set_usage
from .usage_objects import usage_in_object

ROOT_ID = "0"
_SHORTEST_RANDOM_ID = 20


def is_unique_id(log_id: str | None) -> bool:
    """Return whether an id is as long as a provider's random ones. Relays repeat short ones."""
    return len(log_id or "") >= _SHORTEST_RANDOM_ID


def reply_of(text: object, *calls: Call, reasoning: object = None) -> ParsedMessage:
    """Return a model's reply as a message, for a log that keeps only its parts."""
    return ParsedMessage("assistant", {}, rendered(text), rendered(reasoning), list(calls))


class Timeline:
    """A builder that adds one agent's spans and messages to a session.

    Logs note when things ended, so each step starts as the last one ends. `index` is the place in
    the source's own list, and `line_id` tells copies of a line apart from new ones. Set them before
    adding what an entry holds, where the format has them. A span takes the log's id for it, unless
    the timeline `is_numbered`, for formats whose ids repeat.
    """

    # Agents write such logs themselves, as when they compact a conversation. Users can't mend
    # them, so this must not fail a check.
    unpaired_result: tuple[str, Severity] = (
        "A tool reply answers no earlier call, as when the agent has dropped that from its log. "
        "The call is not counted.",
        "info",
    )

    def __init__(
        self,
        file: SessionFile,
        session: Session,
        agent: Span | None = None,
        *,
        is_numbered: bool = False,
    ) -> None:
        self.file, self.session, self.warn = file, session, file.warner(session)
        self.agent = agent or Span(ROOT_ID, None, "AGENT", "assistant", fact_count=1)
        self.index: int | None = None
        self.line_id: str | None = None
        self.last_reply: Span | None = None
        self._is_numbered = is_numbered
        self._started_at = self._now = self.agent.started_at
        self._steps: list[Span] = []
        self._open_calls = OpenCalls()
        self._replies: dict[str, Span] = {}
        self._turns = count(1)
        self._call_numbers = count(1)
        self._turn = 0
        self._span_ids = {self.agent.span_id}
        session.spans.append(self.agent)

    @property
    def awaits_result(self) -> bool:
        """Whether a call of the latest turn has no result yet."""
        return self._open_calls.has_any_since(self._turn)

    def advance(self, time: datetime | None) -> None:
        """Move the clock forward to an entry's time. It never moves back."""
        if time:
            self._now = max(time, self._now or time)
            self._started_at = self._started_at or time

    def say(self, role: str, content: object, at: datetime | None = None) -> None:
        """Add a message that has no span, such as a user's, unless it is empty."""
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
        identity: str | None = None,
    ) -> Span:
        """Add a model's reply and its calls, and return its LLM span.

        Entries with one `reply_id` are parts of one reply, until `end_reply`. The first part's
        `identity` is the span's, and gives the reply's tool calls theirs.
        """
        if (span := self._replies.get(reply_id or "")) is None:
            self._turn, model = next(self._turns), model or self.session.model
            span = self.add_llm_span(self.agent, model, self._turn, reply_id)
            span.started_at = started_at or (at and self._now)
            span.identity, self._call_numbers = identity, count(1)
            if reply_id:
                self._replies[reply_id] = span
        self.advance(at)
        set_times(span, span.started_at, at and self._now)
        if usage:
            self.set_usage(span, usage)
        self.last_reply = span
        self.add_calls(message, at, written_by=span)
        return span

    def end_reply(self, reply_id: str | None) -> None:
        """Make the next entry with this id a new reply: a relay may give all replies one id."""
        self._replies.pop(reply_id or "", None)

    def set_usage(self, span: Span, usage: Object) -> None:
        set_usage(span, usage_in_object(usage, self.warn))

    def add_calls(
        self, message: ParsedMessage, at: datetime | None = None, written_by: Span | None = None
    ) -> None:
        """Add a message with its tool calls. Without `written_by`, a script made them."""
        self.advance(at)
        self._turn = self._turn if written_by else next(self._turns)
        if message.text or message.reasoning or message.calls:
            self._record(message.as_row(), written_by)
        self._open(message.calls, self.agent, at, written_by.identity if written_by else None)
        for result in message.results:
            self.add_result(result, at)

    def add_result(
        self, result: ToolResult, at: datetime | None = None, *, may_lack_call: bool = False
    ) -> Span | None:
        """Add a tool's result, and return the span of the call that it answers, if any.

        Pass `may_lack_call` where the format also logs output that answers no call of the agent's.
        Such output is no fault, and only an id ties it to a call of an earlier turn.
        """
        self.advance(at)
        since_turn = self._turn if may_lack_call else 0
        span = self._open_calls.take(result.call_id, result.name, since_turn)
        row = result.as_row()
        if span:
            row.tool_name = span.name
            set_times(span, span.started_at, span.started_at and at and self._now)
            if result.failure:
                mark_error(span, *result.failure)
            span.exit_code = result.exit_code
        elif not may_lack_call:
            self.file.note(self.session, *self.unpaired_result)
        self._record(row, span)
        return span

    def subagent(
        self, name: str, caller: Span | None = None, own_id: str | None = None
    ) -> "Timeline":
        """Add a subagent below `caller`, and return its own timeline.

        Subagents of one name are numbered, so that one's call is no retry of another's.
        """
        taken = {span.name for span in self.session.spans if span.kind == "AGENT"}
        names = (f"{name} {number}" if number > 1 else name for number in count(1))
        free_name = next(name for name in names if name not in taken)
        self.add_span(caller or self.agent, "AGENT", free_name, self._turn, own_id)
        timeline = Timeline(self.file, self.session, self.session.spans.pop())
        timeline._span_ids, timeline._turns = self._span_ids, self._turns
        return timeline

    def finish(self, started_at: datetime | None = None, ended_at: datetime | None = None) -> None:
        """Set the agent's times to those given, or else to those of its first and last entries."""
        start, end = started_at or self._started_at, ended_at or self._now
        set_times(self.agent, start, end if start and end != start else None)
        # Spans go by their times, so one that has none takes that of the step before it.
        latest = next(filter(None, (step.started_at for step in self._steps)), None)
        for step in self._steps:
            latest = step.started_at = step.started_at or latest

    def add_span(
        self, parent: Span, kind: str, name: str, turn: int, own_id: str | None = None
    ) -> Span:
        """Add a bare span, with no message and no times."""
        if self._is_numbered:
            own_id = str(len(self._steps) + 1)
        elif not own_id or own_id in self._span_ids:
            own_id = f"{self.agent.span_id}.{len(self._steps) + 1}"
        span = Span(own_id, parent.span_id, kind, name, turn=turn)
        self._span_ids.add(own_id)
        self._steps.append(span)
        self.session.spans.append(span)
        return span

    def add_llm_span(
        self, parent: Span, model: str | None, turn: int, own_id: str | None = None
    ) -> Span:
        span = self.add_span(parent, "LLM", model or "assistant", turn, own_id)
        span.llm_model = model
        return span

    def add_tool_span(self, parent: Span, call: Call, turn: int) -> Span:
        own_id = call.call_id
        if own_id and self.agent.parent_span_id and not is_unique_id(own_id):
            # A subagent may have a file of its own, whose ids start again at call_1.
            own_id = f"{self.agent.span_id}.{own_id}"
        span = self.add_span(parent, "TOOL", call.name, turn, own_id)
        span.arguments = call.arguments
        if call.failure:
            mark_error(span, *call.failure)
        return span

    def _open(
        self, calls: list[Call], parent: Span, at: datetime | None = None, reply: str | None = None
    ) -> None:
        """Add the latest turn's calls, to wait for results. `reply` is their reply's identity."""
        for call in calls:
            span = self.add_tool_span(parent, call, self._turn)
            span.started_at = at and self._now
            span.identity = reply and f"{reply}.{next(self._call_numbers)}"
            self._open_calls.add(span, call.call_id)

    def _record(self, message: Message, span: Span | None = None) -> None:
        message.span_id = span.span_id if span else None
        message.given_to, message.said_at = self.agent.span_id, self._now
        message.message_index = self.index
        if self.line_id:
            message.fingerprints = [f"{self.line_id} {message.role} {message.span_id}"]
        self.session.messages.append(message)
