"""Build a session's spans and messages from a list of chat messages."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from ...decode.values import as_float, as_label
from ...rows import Session, Span
from .errors import MALFORMED_CALL, mark_error
from .fields import Object, find, unpacked
from .messages import HINTS_AT_CALL, Call, ParsedMessage, parse_message
from .roles import is_item
from .session_file import SessionFile
from .timeline import Timeline
from .usage_objects import usage_beside

_CALL_IN_TEXT = re.compile(
    r"<tool_call>|<function=|<function_calls>|\[TOOL_CALLS\]|^Action Input:", re.MULTILINE
)
_MODEL_KEYS = ("model", "response_metadata.model_name", "response_metadata.model")
_TAU2_GREETING = "Hi! How can I help you today?"
_RESULT_IN_TEXT = ("Observation:", "OBSERVATION:", "<returncode>", "<tool_response>")

_NOT_A_MESSAGE = (
    "An entry of the message list has no known role or type, and was skipped. "
    "Give it a role such as 'user', 'assistant' or 'tool'."
)
UNREAD_CALL = (
    "A tool call has no name or an unknown form, so it is missing from the spans. "
    'Write it as {"function": {"name": ..., "arguments": ...}} in tool_calls.'
)


@dataclass(slots=True)
class Turn:
    """One reply of the model, or one message in which a simulated user calls tools."""

    span: Span
    text: str = ""
    usage: Object = field(default_factory=dict)
    cost_usd: float | None = None
    calls: list[Call] = field(default_factory=list)


class Dialogue(Timeline):
    """A timeline that is filled from a whole list of messages, which has no times.

    An entry that `is_example` becomes a message, but no span. A list without messages leaves the
    session without spans.
    """

    unpaired_result = (
        "A tool reply answers no earlier call, so neither is counted. "
        "Log the call too, with the id that the reply gives.",
        "error",
    )

    def __init__(
        self,
        file: SessionFile,
        session: Session,
        entries: Iterable[object],
        is_example: Callable[[Object], bool] | None = None,
    ) -> None:
        super().__init__(file, session, is_numbered=True)
        self.turns: list[Turn] = []
        self._skipped_types: set[str] = set()
        self._last_message_id: object = None
        self._follows_reply = self._follows_item = False
        # After a reply that failed, the framework's complaint answers no call.
        self._has_reply_failed = False
        for index, entry in enumerate(entries):
            self.index = index
            message = parse_message(entry)
            if message.role is None:
                self._skip(message.fields)
            elif is_example and is_example(message.fields):
                self._add_example(message)
            else:
                self._add_message(message, is_wrapped=message.fields is not entry)
        self._close()

    def add_total_usage(self, usage: Object) -> None:
        """Put usage that is logged only for the whole on the one reply, or else on the root."""
        replies = self._model_turns()
        if not (usage and replies) or any(turn.usage for turn in replies):
            return
        if len(replies) == 1:
            replies[0].usage = usage
            self._set_usage_of(replies[0])
            return
        self.set_usage(self.agent, usage)
        models = {turn.span.llm_model for turn in replies}
        self.agent.llm_model = models.pop() if len(models) == 1 else None

    def _skip(self, entry: Object) -> None:
        # Transcripts mix in typed bookkeeping lines, such as summaries.
        if entry.get("role") or not entry.get("type"):
            self.file.note(self.session, _NOT_A_MESSAGE, "error")
        elif HINTS_AT_CALL.match(str(entry["type"])):
            self.file.note(self.session, UNREAD_CALL, "error")
        else:
            self._skipped_types.add(str(entry["type"]))

    def _add_example(self, message: ParsedMessage) -> None:
        for result in message.results:
            self._record(result.as_row())
        if not message.is_only_results:
            self._record(message.as_row())

    def _add_message(self, message: ParsedMessage, *, is_wrapped: bool) -> None:
        reply = None
        if message.role == "assistant":
            reply = self._turn_of(message, is_wrapped=is_wrapped)
            if message.failure:
                mark_error(reply.span, *message.failure)
            self._has_reply_failed = reply.span.is_error
        elif message.calls:
            self._turn += 1
            self.turns.append(Turn(self.add_span(self.agent, "AGENT", "user", self._turn)))
        if message.calls:
            turn = self.turns[-1]
            turn.calls += message.calls
            self._open(message.calls, self.agent if turn.span.kind == "LLM" else turn.span)
        if self._shows_unread_call(message):
            self.file.note(self.session, UNREAD_CALL, "error")
        # Results come after a model's own call, and before what a user adds to them.
        is_failure_alone = message.failure and not (message.text or message.calls)
        if reply and not message.is_only_results and not is_failure_alone:
            self._record(message.as_row(), reply.span)
        for result in message.results:
            self.add_result(result, may_lack_call=self._has_reply_failed)
        if not reply and not message.is_only_results:
            self._record(message.as_row())
        self._follows_reply = reply is not None
        self._follows_item = self._follows_reply and is_item(message.fields)

    def _shows_unread_call(self, message: ParsedMessage) -> bool:
        """Return whether a message has a call that isn't read, or is the result of one."""
        if message.has_unread_call:
            return True
        if self._has_reply_failed:
            return False
        if message.role == "assistant":
            return not self.turns[-1].calls and has_call_in_text(message.text)
        follows_text = self._follows_reply and not self.turns[-1].calls
        return follows_text and message.role == "user" and message.text.startswith(_RESULT_IN_TEXT)

    def _turn_of(self, message: ParsedMessage, *, is_wrapped: bool) -> Turn:
        """Add a model's message to the turn that it continues or starts, and return that turn."""
        fields = message.fields
        if is_item(fields):
            # The Responses API lists one reply as several items, with nothing in between.
            continues = self._follows_reply
        else:
            # Transcripts write a reply's blocks on separate lines, each with its id and its usage.
            message_id = fields.get("id") if is_wrapped else None
            is_same_reply = bool(message_id) and message_id == self._last_message_id
            continues = self._follows_item or is_same_reply
            self._last_message_id = message_id
        if not continues:
            self._turn += 1
            self.turns.append(Turn(self.add_llm_span(self.agent, self.session.model, self._turn)))
        turn = self.turns[-1]
        turn.text += message.text
        if (model := as_label(find(fields, *_MODEL_KEYS))) and turn.span.kind == "LLM":
            turn.span.name = turn.span.llm_model = model
        turn.usage = usage_beside(fields) or turn.usage
        if (cost := as_float(fields.get("cost"))) is not None:
            turn.cost_usd = cost
        return turn

    def _close(self) -> None:
        """Do what has to wait until the whole list is known."""
        for turn in self._model_turns():
            self._set_usage_of(turn)
        self._drop_scripted_greeting()
        for span in self._open_calls.spans():
            if not span.is_error and _is_broken_json(span.arguments or ""):
                mark_error(span, "The arguments are not valid JSON.", MALFORMED_CALL)
        if self._skipped_types:
            types = ", ".join(sorted(self._skipped_types))
            message = f"Entries that are not messages make no spans: {types}."
            self.file.note(self.session, message, "info")
        if not self.session.messages and not self._has_reply_failed:
            self.session.spans.clear()

    def _drop_scripted_greeting(self) -> None:
        """Remove the span of an opening reply that a script wrote, since no model was called."""
        opening = next((row for row in self.session.messages if row.role != "system"), None)
        if opening is None or opening.role != "assistant" or not (turns := self._model_turns()):
            return
        first = turns[0]
        shows_call = first.usage or first.cost_usd or first.calls or first.span.is_error
        if shows_call or first.span.span_id != opening.span_id:
            return
        if first.text == _TAU2_GREETING or any(turn.usage for turn in turns):
            self.turns.remove(first)
            self.session.spans.remove(first.span)
            opening.span_id = None

    def _model_turns(self) -> list[Turn]:
        return [turn for turn in self.turns if turn.span.kind == "LLM"]

    def _set_usage_of(self, turn: Turn) -> None:
        self.set_usage(turn.span, turn.usage)
        if turn.cost_usd is not None:
            turn.span.cost_usd = turn.cost_usd


def has_call_in_text(text: str) -> bool:
    """Return whether a reply writes a tool call as text, such as `<tool_call>`."""
    return _CALL_IN_TEXT.search(text) is not None


def _is_broken_json(arguments: str) -> bool:
    return arguments.lstrip().startswith("{") and isinstance(unpacked(arguments), str)
