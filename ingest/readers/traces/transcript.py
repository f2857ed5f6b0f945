"""Build a trace's transcript, with each message once, though LLM calls repeat the history."""

from bisect import bisect_left
from collections import Counter, defaultdict
from datetime import datetime
from typing import NamedTuple

from ...decode.values import as_label
from ...normalising.merging import FALLBACK, INSIDE, RESULT, STARTED, merge_messages
from ...rows import Message, Span
from ..toolkit.fields import as_object, first, unpacked
from ..toolkit.messages import Call, ParsedMessage, ToolResult, parse_message
from .exchanges import Entries, messages_in, request_of, response_of
from .fingerprints import Fingerprinter, result_keys
from .flat_lists import FlatLists
from .growing_json import GrowingJson
from .raw import RawSpan, SpanPairs
from .span_values import input_of, output_of, without_history
from .tool_results import result_of

_CALL_ID_KEYS = ("gen_ai.tool.call.id", "tool.id", "ai.toolCall.id", "tool_call.id")
_SHORTEST_REPEAT = 80


def transcript_of(trace_id: str, copies: SpanPairs) -> list[Message]:
    """Return a trace's messages, and give each span the input and output that those don't hold."""
    transcript = _Transcript(trace_id, copies)
    calls = [(raw, span) for raw, span in copies if span.kind in ("LLM", "TOOL")]
    has_clock = all(span.started_at for _, span in calls)

    def order(copy: tuple[RawSpan, Span]) -> tuple[datetime, float]:
        span = copy[1]
        place = (span.last_position or 0) + 0.5 if span.kind == "TOOL" else span.position or 0
        return (has_clock and _said_at(span)) or datetime.min, place

    for raw, span in sorted(calls, key=order):
        if span.kind == "LLM":
            transcript.add_model_call(raw, span)
        else:
            transcript.add_tool_call(raw, span)
    for raw, span in copies:
        if span.kind not in ("LLM", "TOOL"):
            span.input, span.output = map(without_history, (input_of(raw), output_of(raw)))
            if not span.depth:
                transcript.add_whole_conversation(raw, span)
    return transcript.messages()


class _Reply(NamedTuple):
    """A reply to the latest history, and the fingerprinter that has seen both."""

    entry: object
    message: ParsedMessage
    fingerprinter: Fingerprinter


class _Transcript:
    def __init__(self, trace_id: str, copies: SpanPairs) -> None:
        self._has_dialogue = False
        self._trace_id = trace_id
        self._spans = {span.span_id: span for _, span in copies}
        self._outermost = _outermost_calls(copies)
        self._span_counts = Counter(span.span_id for span in self._outermost.values())
        self._have_request: set[str] = set()
        self._have_reply: set[str] = set()
        self._writers: dict[str, Span] = {}
        self._rows: list[Message] = []
        self._history: Entries = []
        self._reply: _Reply | None = None
        self._flat_lists = FlatLists()
        self._requests = GrowingJson()
        self._fingerprinter = Fingerprinter(trace_id)
        self._tool_names: dict[str | None, str] = {}
        self._open_calls: dict[str, list[Call]] = defaultdict(list)
        self._result_rows: dict[str, Message] = {}

    def add_model_call(self, raw: RawSpan, span: Span) -> None:
        """Add an LLM span's messages. Of two nested spans, the second adds only what is missing."""
        outer_id = self._outermost[span.span_id].span_id
        if self._span_counts[outer_id] > 2 and span.span_id == outer_id:
            return  # it wraps several calls, each of which has its own span
        call_id = outer_id if self._span_counts[outer_id] == 2 else span.span_id
        if call_id not in self._have_request:
            if request := request_of(raw, self._flat_lists, self._requests):
                self._have_request.add(call_id)
                self._add_history(request, span)
            else:
                span.input = without_history(input_of(raw))
        if call_id not in self._have_reply and self._add_response(response_of(raw), span):
            self._have_reply.add(call_id)

    def _add_response(self, entries: Entries, span: Span) -> bool:
        """Add a reply, which may be a message for each parallel call. Return whether it had any."""
        messages = _parsed(entries)
        fingerprinter = self._fingerprinter.copy()
        has_reply = False
        for message in messages:
            if marks := fingerprinter.of_message(message, is_latest=False):
                self._add_reply(message, span, marks)
                has_reply = self._has_dialogue = True
            for result in message.results:
                self._add(result.as_row(), span, fingerprinter.of_result(result, is_latest=False))
        calls: dict[str, list[Call]] = {}
        for message in messages:
            for call in message.calls:
                calls.setdefault(call.name, []).append(call)
        self._open_calls.update(calls)
        if has_reply and len(entries) == 1 and _is_only_text_and_calls(messages[0]):
            self._reply = _Reply(entries[0], messages[0], fingerprinter)
        return has_reply

    def _add_reply(self, message: ParsedMessage, span: Span, marks: list[str]) -> None:
        span.reply_digest = mark = marks[0]
        # A second library's span for the same call runs at the same time, under another name.
        twin = self._writers.get(mark, span)
        is_running = twin.ended_at and span.started_at and twin.ended_at > span.started_at
        writer = self._writers[mark] = twin if is_running and twin.name != span.name else span
        marks = [*marks, f"{mark} by {writer.span_id}"]
        if self._has_parent_elsewhere(span):
            marks.append(f"{INSIDE}{mark} by {span.parent_span_id}")
        self._add(message.as_row(), span, marks).span_id = span.span_id

    def _add_history(self, entries: Entries, span: Span) -> None:
        """Add a call's input. If it extends the last call's, as most do, only the rest is read."""
        known = len(self._history)
        if entries[:known] != self._history:
            known, self._fingerprinter = 0, Fingerprinter(self._trace_id)
        elif (reply := self._reply) and entries[known : known + 1] == [reply.entry]:
            # Its copy would have the same fingerprints, and so be dropped.
            known, self._fingerprinter = known + 1, reply.fingerprinter
            self._name_tools(reply.message)
        self._history, self._reply = entries, None
        messages = _parsed(entries[known:])
        latest = len(messages)
        while latest and messages[latest - 1].role != "assistant":
            latest -= 1
        for place, message in enumerate(messages):
            self._add_from_history(message, span, is_latest=place >= latest)
        self._has_dialogue |= bool(messages)

    def add_whole_conversation(self, raw: RawSpan, root: Span) -> None:
        """Add the messages that a framework kept on the root, if no LLM span has any."""
        if self._has_dialogue:
            return
        listed = unpacked(first(raw.attributes, "pydantic_ai.all_messages", "all_messages_events"))
        results, self._rows = self._rows, []
        state = as_object(unpacked(output_of(raw)))
        self._add_history(messages_in(listed or state.get("messages")), root)
        for row in self._rows:
            row.fingerprints.append(FALLBACK)
        self._rows += results

    def add_tool_call(self, raw: RawSpan, span: Span) -> None:
        """Add a tool's result. If two libraries traced the tool, the inner span comes first."""
        result = result_of(raw)
        outer = self._outermost[span.span_id]
        span.response_id = call_id = (
            as_label(first(raw.attributes, *_CALL_ID_KEYS)) or result.call_id
        )
        if row := self._result_rows.get(outer.span_id):
            row.content = row.content or result.text
            return
        call = self._claim_call(span, call_id)
        call_id = call_id or (call.call_id if call else None)
        result = ToolResult(result.text, call_id, span.name, result.failure)
        marks = [f"{span.name} in {outer.span_id}", *result_keys(result, RESULT)]
        if span.started_at:
            marks.append(STARTED + span.started_at.isoformat())
        if self._has_parent_elsewhere(outer):
            marks.append(f"{INSIDE}{span.name} in {outer.parent_span_id}")
        self._result_rows[outer.span_id] = self._add(result.as_row(), span, marks)
        self._rows[-1].span_id = outer.span_id

    def messages(self) -> list[Message]:
        merged = merge_messages([self._rows])
        for span_id, result in self._result_rows.items():
            result.content = result.content or self._spans[span_id].error_message
        kept = [row for row in merged if row.content or row.tool_calls]
        for index, row in enumerate(kept):
            row.message_index = index
        self._shorten_repeats(kept)
        return kept

    def _add_from_history(self, message: ParsedMessage, span: Span, *, is_latest: bool) -> None:
        self._name_tools(message)
        for result in map(self._named, message.results):
            marks = self._fingerprinter.of_result(result, is_latest=is_latest)
            self._add(result.as_row(), span, marks)
        if marks := self._fingerprinter.of_message(message, is_latest=is_latest):
            self._add(message.as_row(), span, marks)

    def _name_tools(self, message: ParsedMessage) -> None:
        for call in message.calls:
            if call.call_id:
                self._tool_names[call.call_id] = call.name

    def _named(self, result: ToolResult) -> ToolResult:
        return result if result.name else result._replace(name=self._tool_names.get(result.call_id))

    def _has_parent_elsewhere(self, span: Span) -> bool:
        return span.parent_span_id is not None and span.parent_span_id not in self._spans

    def _add(self, row: Message, span: Span, fingerprints: list[str]) -> Message:
        row.given_to, row.said_at, row.fingerprints = span.span_id, _said_at(span), fingerprints
        self._rows.append(row)
        return row

    def _claim_call(self, span: Span, call_id: str | None) -> Call | None:
        """Take the model's call that this span carried out. Parallel calls end in any order."""
        calls = self._open_calls[span.name]
        # A framework records the arguments as the model wrote them, more often than not.
        if len(calls) == 1 and calls[0].arguments == span.arguments:
            return calls.pop()
        arguments = unpacked(span.arguments)
        fitting = [
            call
            for call in calls
            if (call_id and call.call_id == call_id) or _may_be_same(call.arguments, arguments)
        ]
        if not fitting:
            return None
        call = max(
            fitting, key=lambda c: (c.call_id == call_id, unpacked(c.arguments) == arguments)
        )
        calls.remove(call)
        return call

    def _shorten_repeats(self, messages: list[Message]) -> None:
        """Keep only what is new of a prompt that grows with every step, as some agents send."""
        last: dict[tuple[str, str | None], str] = {}
        for message in messages:
            text = message.content or ""
            speaker = (message.role, self._spans[message.given_to or ""].agent)
            earlier, last[speaker] = last.get(speaker, ""), text
            if message.span_id is None and _SHORTEST_REPEAT <= len(earlier) < len(text):
                shared = _shared_start(earlier, text)
                if shared >= 0.8 * len(earlier):
                    note = (
                        f"[the first {shared:,} characters repeat the last {message.role} message]"
                    )
                    message.content = note + text[shared:]


def _parsed(entries: Entries) -> list[ParsedMessage]:
    # Whether a tool failed is told by its span.
    return [m for entry in entries if (m := parse_message(entry, finds_failures=False)).role]


def _is_only_text_and_calls(message: ParsedMessage) -> bool:
    """Return whether an equal entry is sure to read the same. JSON in a text has an order too."""
    is_plain = message.text in ("", message.fields.get("content")) and not message.reasoning
    return message.role == "assistant" and is_plain and not message.results


def _may_be_same(asked: str | None, given: object) -> bool:
    # A framework may add defaults to a call's arguments, or change their types.
    ours, theirs = as_object(unpacked(asked)), as_object(given)
    return all(str(ours[key]) == str(theirs[key]) for key in ours.keys() & theirs.keys())


def _shared_start(earlier: str, text: str) -> int:
    sizes = range(1, len(earlier) + 1)
    return bisect_left(sizes, True, key=lambda size: not text.startswith(earlier[:size]))


def _outermost_calls(copies: SpanPairs) -> dict[str, Span]:
    """Return for each span the one that stands for its call: itself, or a like span around it."""
    outermost: dict[str, Span] = {}
    for _, span in sorted(copies, key=lambda copy: copy[1].position or 0):
        outer = outermost.get(span.parent_span_id or "", span)
        is_alike = outer.kind == span.kind and (span.kind == "LLM" or outer.name == span.name)
        outermost[span.span_id] = outer if is_alike else span
    return outermost


def _said_at(span: Span) -> datetime | None:
    return (span.ended_at if span.kind == "TOOL" else None) or span.started_at
