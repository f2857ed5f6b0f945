"""Group the lines of a Claude Code thread into calls of the model, and find the copied ones."""

from typing import NamedTuple

from ...decode.values import as_int, as_label
from ..toolkit.fields import Object, as_object
from ..toolkit.messages import ParsedMessage
from ..toolkit.timeline import Timeline, is_unique_id
from .identities import identity_of


class Request(NamedTuple):
    """What the lines of one reply have in common."""

    message_id: str | None
    request_id: str | None
    input_tokens: int


def request_of(line: Object) -> Request:
    fields = line["message"]
    usage = as_object(fields.get("usage"))
    return Request(
        as_label(fields.get("id")),
        as_label(line.get("requestId") or line.get("requestRef")),
        (as_int(usage.get("input_tokens")) or 0)
        + (as_int(usage.get("cache_read_input_tokens")) or 0)
        + (as_int(usage.get("cache_creation_input_tokens")) or 0),
    )


class Thread:
    """The main conversation or a subagent's. A reply has a line for each of its blocks."""

    def __init__(self, timeline: Timeline, *, do_ids_vary: bool) -> None:
        self.timeline = timeline
        self.request: Request | None = None
        self.reply_id: str | None = None
        self.usage: Object = {}
        self.is_copying = False
        self.copied_calls: set[str | None] = set()
        self._do_ids_vary = do_ids_vary
        self._is_answered = False
        self._prompt = ""

    def note_prompt(self, message: ParsedMessage) -> None:
        self._is_answered, self._prompt = True, message.text[:200] or self._prompt

    def continues(self, request: Request, line: Object, message: ParsedMessage) -> bool:
        """Return whether a line is a further block of the last reply, and note it as the last."""
        last, was_answered = self.request, self._is_answered
        self.request, self._is_answered = request, False
        if last is None or last[:2] != request[:2] or not any(request[:2]):
            return False
        if not was_answered:
            return True
        # A tool may end while its reply is still streaming, so a result alone starts no new call.
        if (block := as_int(line.get("apiBlockIndex"))) is not None:
            return block > 0
        has_other_input = request.input_tokens != last.input_tokens
        if has_other_input and request.input_tokens and last.input_tokens:
            return False
        return self._do_ids_vary or bool(request.request_id and message.calls)

    def identity(self, request: Request, line: Object, message: ParsedMessage) -> str | None:
        """Return what a reply shares only with its copies, which may have new uuids."""
        if is_unique_id(request.message_id) and is_unique_id(request.request_id):
            return identity_of(message, *request)
        # A mock says the same under the same ids in every session, but not at the same time.
        written = line.get("timestamp") or line.get("uuid")
        return identity_of(message, *request, written, self._prompt) if written else None
