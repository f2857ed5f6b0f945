"""Read Claude Code's session logs. Subagents stand among their lines, or in their own files."""

import posixpath
import re
from collections.abc import Iterator
from datetime import datetime

from ...decode.values import as_label, as_time
from ...rows import EndReason, Problem, Row, Session, Span
from ...source import Format, Source, stem_of
from ..toolkit.errors import error_text, mark_error
from ..toolkit.fields import Object, as_object, dig, objects_in, unpacked
from ..toolkit.messages import ParsedMessage, parse_message
from ..toolkit.metadata import attributes_in
from ..toolkit.runs import folder_as_run, move_to, without_last
from ..toolkit.session_file import SessionFile
from ..toolkit.timeline import Timeline, is_unique_id
from .claude_threads import Request, Thread, request_of
from .endings import note_if_never_ran
from .identities import identity_of

# Claude Code gives this as the model of a reply that it wrote itself, such as an API's error.
NO_MODEL = "<synthetic>"
_LINES_OF_BOOKKEEPING = ("summary", "file-history-snapshot", "queue-operation")
# Any other error of the API is the provider's.
_OWN_ERRORS: dict[str | None, EndReason] = {
    "invalid_request": "crashed",
    "max_output_tokens": "budget_limit",
}
# These versions keep a subagent's file beside the session's, where it is an input of its own.
_FLAT_LAYOUT = re.compile(r"2\.(?:0\.\d+|1\.[01])$")
_DAMAGED_LINE = (
    "The line holds a message, but its type or its message is damaged, so it is not counted. Give "
    "it the type user or assistant and an object as its message, or remove it."
)


def recognises(source: Source) -> bool:
    sample = source.sample(200) if source.suffix != ".json" or len(source.records) > 1 else []
    is_only_bookkeeping = bool(sample) and all(
        line.get("type") in _LINES_OF_BOOKKEEPING
        and line.keys() & {"leafUuid", "snapshot", "operation"}
        for line in sample
    )
    return is_only_bookkeeping or any(
        "parentUuid" in line and "sessionId" in line for line in sample
    )


def read(source: Source) -> Iterator[Row]:
    file, stem = SessionFile(source), stem_of(source)
    damaged: list[Problem] = []
    lines = _messages(source, damaged)
    lines_of_subagents = list(_lines_of_subagents(source, stem, damaged))
    do_ids_vary = _do_ids_vary([line for _, line in lines] + lines_of_subagents)
    logs: dict[str, _Log] = {}
    for number, line in lines:
        # A resumed session's file may start with an earlier one's lines, under that one's id.
        name = as_label(line.get("sessionId")) or stem
        logs[name] = log = logs.get(name) or _Log(file, name, number, do_ids_vary=do_ids_vary)
        log.add(line)
    home = logs.get(stem) or next(reversed(logs.values()), None)
    if home:
        for line in lines_of_subagents:
            home.add(line)
        if damaged:
            home.session.evidence["lost"] = "A damaged line of the log was left out."
    for log in logs.values():
        yield log.finish(is_home=log is home)
    yield from (*damaged, *file.problems())


def _messages(source: Source, damaged: list[Problem]) -> list[tuple[int, Object]]:
    """Return the numbered lines that hold messages, and add a problem for each damaged one."""
    found = []
    for number, value in source.records:
        line = as_object(value)
        is_typed = line.get("type") in ("user", "assistant")
        if is_typed and isinstance(line.get("message"), dict):
            found.append((number, line))
        elif is_typed or ("uuid" in line and dig(line, "message.role") in ("user", "assistant")):
            damaged.append(Problem(_DAMAGED_LINE, number))
    return found


def _lines_of_subagents(source: Source, stem: str, damaged: list[Problem]) -> Iterator[Object]:
    for name, open_log in source.companions.items():
        if name.startswith(f"{stem}/subagents/") and name.endswith(".jsonl"):
            meta = source.companion_object(name.removesuffix(".jsonl") + ".meta.json")
            own_id = posixpath.basename(name).removeprefix("agent-").removesuffix(".jsonl")
            defaults = {"agentId": own_id, "attributionAgent": meta.get("agentType")}
            problems: list[Problem] = []
            for _, line in _messages(open_log(), problems):
                yield defaults | line | {"isSidechain": True}
            damaged += (problem.within(name) for problem in problems)


def _do_ids_vary(lines: list[Object]) -> bool:
    replies = (line["message"] for line in lines if line["type"] == "assistant")
    ids = (reply.get("id") for reply in replies if reply.get("model") != NO_MODEL)
    first = next(ids, None)
    return any(other != first for other in ids)


class _Log:
    def __init__(self, file: SessionFile, name: str, line: int, *, do_ids_vary: bool) -> None:
        folder = without_last(file.source.folder, "subagents", name)
        self._file, self.session = file, file.session(name, line)
        self.session.key = f"claude-code:{folder}#{name}"
        move_to(self.session, folder_as_run(folder, "sessions"))
        self._do_ids_vary = do_ids_vary
        self._main = Thread(Timeline(file, self.session), do_ids_vary=do_ids_vary)
        self._first_line: Object = {}
        self._seen: set[str] = set()
        self._identities: set[str | None] = set()
        self._main_replies: dict[tuple[str | None, int], list[ParsedMessage]] = {}
        # Each subagent's thread, by its id and by those of its lines.
        self._subagents: dict[object, Thread] = {}
        self._callers: dict[object, Span] = {}

    def add(self, line: Object) -> None:
        line_id = as_label(line.get("uuid"))
        if line_id in self._seen:
            self._note_copy()
            return
        self._seen.update(filter(None, [line_id]))
        self._first_line = self._first_line or line
        thread = self._subagent(line) if line.get("isSidechain") else self._main
        thread.timeline.line_id, at = line_id, as_time(line.get("timestamp"))
        if line["type"] == "assistant":
            self._add_reply(thread, line, at)
            return
        message = parse_message({"role": "user"} | line["message"])
        thread.note_prompt(message)
        blocks = objects_in(dig(line, "message.content"))
        failed = {as_label(block.get("tool_use_id")) for block in blocks if block.get("is_error")}
        for result in message.results:
            if result.call_id in thread.copied_calls:
                continue
            # The flag decides: a file that was read may well start with the word "Error".
            # Only a failure comes with an exit code.
            failure = result.failure if result.call_id in failed else None
            span = thread.timeline.add_result(
                result._replace(failure=failure, has_clean_exit=False), at
            )
            if span and (agent_id := as_label(dig(line, "toolUseResult.agentId"))):
                self._callers[agent_id] = span
        thread.timeline.say("user", message.text, at)

    def _add_reply(self, thread: Thread, line: Object, at: datetime | None) -> None:
        timeline, fields = thread.timeline, line["message"]
        message = parse_message({"role": "assistant"} | fields)
        model = as_label(fields.get("model"))
        is_error = line.get("isApiErrorMessage") is True
        if model == NO_MODEL and not is_error:
            timeline.say("system", message.text, at)
            return
        request, identity = request_of(line), None
        if is_new := not thread.continues(request, line, message):
            identity = thread.identity(request, line, message)
            self._start_reply(thread, request, message, identity)
        if thread.is_copying:
            thread.copied_calls.update(call.call_id for call in message.calls)
            return
        if is_error:  # the line names no real model, so that of the last call stands in
            model = timeline.last_reply.llm_model if timeline.last_reply else None
        # Each line of a reply repeats its usage, and only a change is worth reading again.
        usage = as_object(fields.get("usage"))
        is_read = is_error or (not is_new and usage == thread.usage)
        thread.usage = usage
        span = timeline.add_reply(
            message,
            at,
            model=model,
            usage=None if is_read else usage,
            reply_id=thread.reply_id,
            identity=identity,
        )
        if is_error:
            mark_error(span, message.text, "APIError")
        if thread is self._main:
            self.session.model = self.session.model or span.llm_model
            self._set_ending(line, message, is_error=is_error)

    def _start_reply(
        self, thread: Thread, request: Request, message: ParsedMessage, identity: str | None
    ) -> None:
        timeline, key = thread.timeline, (request.message_id, request.input_tokens)
        thread.is_copying = identity is not None and identity in self._identities
        if thread is self._main:
            self._main_replies.setdefault(key, []).append(message)
        elif timeline.last_reply is None and request.message_id:
            # A side thread starts with its parent's replies, under new times and request ids.
            originals = map(identity_of, self._main_replies.get(key, []))
            thread.is_copying |= identity_of(message) in originals
        if thread.is_copying:
            self._note_copy()
            said = self.session.messages
            while not timeline.last_reply and said and said[-1].given_to == timeline.agent.span_id:
                said.pop()  # the prompt of a copied reply is a copy too
            return
        self._identities.add(identity)
        thread.copied_calls.clear()
        # The id becomes the span's, which must be the same in each file that repeats the line.
        is_unique = is_unique_id(request.message_id)
        thread.reply_id = request.message_id if is_unique else identity_of(message, key)
        timeline.end_reply(thread.reply_id)

    def _set_ending(self, line: Object, message: ParsedMessage, *, is_error: bool) -> None:
        session = self.session
        session.end_detail = (as_label(line.get("error")) or "APIError") if is_error else None
        session.end_error = error_text(message.text) if is_error else None
        if not is_error:
            session.end_reason = None if message.calls else "completed"
        elif "prompt is too long" in message.text.lower():
            session.end_reason = "budget_limit"
        else:
            session.end_reason = _OWN_ERRORS.get(session.end_detail, "infrastructure")

    def _note_copy(self) -> None:
        self.session.evidence["duplicate"] = "The log repeats earlier lines, which count once."

    def _subagent(self, line: Object) -> Thread:
        agent_id = as_label(line.get("agentId"))
        thread = self._subagents.get(agent_id or as_label(line.get("parentUuid")))
        if thread is None:
            caller = self._callers.get(agent_id) or self._caller_with_prompt(line)
            asked_for = dig(unpacked(caller.arguments), "subagent_type") if caller else None
            name = (
                as_label(asked_for or line.get("attributionAgent"))
                or f"subagent {agent_id or ''}".strip()
            )
            own_id = f"agent-{agent_id or line.get('uuid')}"
            timeline = self._main.timeline.subagent(name, caller, own_id)
            thread = Thread(timeline, do_ids_vary=self._do_ids_vary)
        self._subagents |= dict.fromkeys(
            filter(None, (agent_id, as_label(line.get("uuid")))), thread
        )
        return thread

    def _caller_with_prompt(self, line: Object) -> Span | None:
        prompt = parse_message({"role": "user"} | line["message"]).text
        taken = {span.parent_span_id for span in self.session.spans if span.kind == "AGENT"}
        calls = (
            span
            for span in self.session.spans
            if span.name in ("Task", "Agent") and span.span_id not in taken
        )
        return next(
            (call for call in calls if dig(unpacked(call.arguments), "prompt") == prompt), None
        )

    def finish(self, *, is_home: bool) -> Session:
        session = self.session
        for thread in (*dict.fromkeys(self._subagents.values()), self._main):
            thread.timeline.finish()
        first = self._first_line
        if not is_home:  # the session's own file gives its times and its ending
            session.end_reason = session.spans[0].started_at = session.spans[0].ended_at = None
            session.end_detail = session.end_error = session.spans[0].duration_ms = None
        elif self._callers.keys() - self._subagents.keys() and not _FLAT_LAYOUT.match(
            str(first.get("version"))
        ):
            session.evidence["lost"] = "A subagent's file is missing from the session's folder."
        note_if_never_ran(session)
        if all(message.said_at for message in session.messages):
            session.messages.sort(key=lambda message: message.said_at or datetime.min)
        session.attributes = attributes_in(
            {
                "agent": "Claude Code",
                "version": first.get("version"),
                "branch": first.get("gitBranch"),
            }
        )
        self._file.apply_settings(session, first)
        return session


FORMAT = Format("Claude Code", recognises, read)
