"""A list of messages as the turns taken, the tools called in each, and what was said."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from ...decode.values import as_float, as_label
from ...rows import Message
from .errors import MALFORMED_CALL, Failure
from .fields import Object, as_object, find, unpacked
from .messages import HINTS_AT_CALL, Call, ParsedMessage, ToolResult, parse_message
from .roles import is_item
from .usage import USAGE_KEYS

_CALL_IN_TEXT = re.compile(
    r"<tool_call>|<function=|<function_calls>|\[TOOL_CALLS\]|^Action Input:", re.MULTILINE
)
_RESULT_IN_TEXT = ("Observation:", "OBSERVATION:", "<returncode>", "<tool_response>")

NOT_A_MESSAGE = (
    "An entry of the message list has no known role or type, and was skipped. "
    "Give it a role such as 'user', 'assistant' or 'tool'."
)
UNREAD_CALL = (
    "A tool call has no name or an unknown form, so it is missing from the spans. "
    'Write it as {"function": {"name": ..., "arguments": ...}} in tool_calls.'
)
UNPAIRED_REPLY = (
    "A tool reply answers no earlier call, so neither is counted. "
    "Log the call too, with the id that the reply gives."
)


@dataclass(slots=True)
class Turn:
    """One reply of the model, or one message in which a simulated user calls tools."""

    by_user: bool = False
    text: str = ""
    model: str | None = None
    usage: Object = field(default_factory=dict)
    cost_usd: float | None = None
    calls: list[Call] = field(default_factory=list)
    span_id: str | None = None


class Dialogue:
    """`faults` says what couldn't be read. An entry that `is_example` is said, but is no turn."""

    def __init__(
        self, entries: Iterable[object], is_example: Callable[[Object], bool] | None = None
    ) -> None:
        self.turns: list[Turn] = []
        self.faults: list[str] = []
        self.skipped_types: set[str] = set()
        self.has_messages = False
        self._said: list[tuple[Message, Turn | Call | None]] = []
        self._unanswered: list[tuple[int, Call]] = []
        self._last_message_id: object = None
        self._model_has_floor = self._follows_item = False
        for index, entry in enumerate(entries):
            self._index = index
            message = parse_message(entry)
            if message.role is None:
                self._skip(message.fields)
            elif is_example and is_example(message.fields):
                self.has_messages = True
                self._record(message, None, [None] * len(message.results))
            else:
                self._add(message, is_wrapped=message.fields is not entry)
        for _, call in self._unanswered:
            if not call.failure and _is_broken_json(call.arguments or ""):
                call.failure = Failure("The arguments are not valid JSON.", MALFORMED_CALL)

    def messages(self, root_id: str) -> list[Message]:
        """Each is tied to the span that its turn or its call has been given."""
        for message, owner in self._said:
            message.given_to = root_id
            message.span_id = owner.span_id if owner else None
        return [message for message, _ in self._said]

    def _skip(self, entry: Object) -> None:
        # Transcripts mix in typed bookkeeping lines, such as summaries.
        if entry.get("role") or not entry.get("type"):
            self.faults.append(NOT_A_MESSAGE)
        elif HINTS_AT_CALL.match(str(entry["type"])):
            self.faults.append(UNREAD_CALL)
        else:
            self.skipped_types.add(str(entry["type"]))

    def _add(self, message: ParsedMessage, *, is_wrapped: bool) -> None:
        self.has_messages = True
        turn = None
        if message.role == "assistant":
            turn = self._turn_of(message, is_wrapped=is_wrapped)
        elif message.calls:
            self.turns.append(Turn(by_user=True))
        if message.calls:
            self.turns[-1].calls += message.calls
            self._unanswered += ((len(self.turns), call) for call in message.calls)
        is_written_as_text = turn and not turn.calls and _CALL_IN_TEXT.search(message.text)
        follows_text = self._model_has_floor and not self.turns[-1].calls and message.role == "user"
        is_its_result = follows_text and message.text.startswith(_RESULT_IN_TEXT)
        if message.has_unread_call or is_written_as_text or is_its_result:
            self.faults.append(UNREAD_CALL)
        self._record(message, turn, list(map(self._call_answered_by, message.results)))
        self._model_has_floor = turn is not None
        self._follows_item = self._model_has_floor and is_item(message.fields)

    def _turn_of(self, message: ParsedMessage, *, is_wrapped: bool) -> Turn:
        fields = message.fields
        if is_item(fields):
            # The Responses API lists one reply as several items, with nothing in between.
            continues = self._model_has_floor
        else:
            # Transcripts write a reply's blocks on separate lines, each with its id and its usage.
            message_id = fields.get("id") if is_wrapped else None
            is_same_reply = bool(message_id) and message_id == self._last_message_id
            continues = self._follows_item or is_same_reply
            self._last_message_id = message_id
        if not continues:
            self.turns.append(Turn())
        turn = self.turns[-1]
        turn.text += message.text
        model = find(fields, "model", "response_metadata.model_name", "response_metadata.model")
        turn.model = as_label(model) or turn.model
        turn.usage = as_object(unpacked(find(fields, *USAGE_KEYS))) or turn.usage
        if (cost := as_float(fields.get("cost"))) is not None:
            turn.cost_usd = cost
        return turn

    def _call_answered_by(self, reply: ToolResult) -> Call | None:
        """Ids repeat or are absent, so take the latest turn's first open call that fits."""
        call_id = reply.call_id
        fitting = [entry for entry in self._unanswered if call_id and entry[1].call_id == call_id]
        fitting = fitting or [
            entry for entry in self._unanswered if not (call_id and entry[1].call_id)
        ]
        if not fitting:
            self.faults.append(UNPAIRED_REPLY)
            return None
        chosen = max(fitting, key=lambda entry: (entry[1].name == reply.name, entry[0]))
        self._unanswered.remove(chosen)
        call = chosen[1]
        call.failure = reply.failure or call.failure
        return call

    def _record(self, message: ParsedMessage, turn: Turn | None, calls: list[Call | None]) -> None:
        said: list[tuple[Message, Turn | Call | None]] = []
        for reply, call in zip(message.results, calls, strict=True):
            said.append((reply._replace(name=call.name if call else reply.name).as_row(), call))
        if not message.is_only_results:
            # Results come before what a user adds to them, and after a model's own call.
            said.insert(0 if turn else len(said), (message.as_row(), turn))
        for row, _ in said:
            row.message_index = self._index
        self._said += said


def _is_broken_json(arguments: str) -> bool:
    return arguments.lstrip().startswith("{") and isinstance(unpacked(arguments), str)
