"""Read Claude Code's session logs. Subagents stand among their lines, or in their own files."""

import posixpath
from collections.abc import Iterator
from datetime import datetime

from ...decode.values import as_label, as_time
from ...rows import Row, Session, Span
from ...source import Format, Source
from ..toolkit.errors import mark_error
from ..toolkit.fields import Object, as_object, dig, find, objects_in, unpacked
from ..toolkit.messages import parse_message
from ..toolkit.metadata import attributes_in
from ..toolkit.runs import folder_as_run, move_to, without_last
from ..toolkit.session_file import SessionFile
from ..toolkit.timeline import Timeline

# Claude Code gives this as the model of a reply that it wrote itself, such as an API's error.
_NO_MODEL = "<synthetic>"
_LINES_OF_BOOKKEEPING = ("summary", "file-history-snapshot", "queue-operation")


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
    file, stem = SessionFile(source), posixpath.basename(source.path_without_suffix)
    logs: dict[str, _Log] = {}
    for number, line in source.records:
        if _is_message(as_object(line)):
            # A resumed session's file may start with an earlier one's lines, under that one's id.
            name = as_label(line.get("sessionId")) or stem
            logs[name] = log = logs.get(name) or _Log(file, name, number)
            log.add(line)
    home = logs.get(stem) or next(reversed(logs.values()), None)
    if home:
        for line in _lines_of_subagents(source, stem):
            home.add(line)
    for log in logs.values():
        yield log.finish(is_home=log is home)
    yield from file.problems()


def _lines_of_subagents(source: Source, stem: str) -> Iterator[Object]:
    for name, open_log in source.companions.items():
        if name.startswith(f"{stem}/subagents/") and name.endswith(".jsonl"):
            meta = source.companion_object(name.removesuffix(".jsonl") + ".meta.json")
            defaults = {"agentId": name, "attributionAgent": meta.get("agentType")}
            for _, line in open_log().records:
                if _is_message(as_object(line)):
                    yield defaults | line | {"isSidechain": True}


def _is_message(line: Object) -> bool:
    return line.get("type") in ("user", "assistant") and isinstance(line.get("message"), dict)


class _Log:
    def __init__(self, file: SessionFile, name: str, line: int) -> None:
        folder = without_last(file.source.folder, "subagents", name)
        self._file, self._session = file, file.session(name, line)
        self._session.key = f"claude-code:{folder}#{name}"
        move_to(self._session, folder_as_run(folder, "sessions"))
        self._main = Timeline(file, self._session)
        self._first_line: Object = {}
        self._seen: set[str] = set()
        # Each subagent's timeline, by its id and by those of its lines.
        self._subagents: dict[object, Timeline] = {}
        self._callers: dict[object, Span] = {}

    def add(self, line: Object) -> None:
        line_id = as_label(line.get("uuid"))
        if line_id in self._seen:
            return
        self._seen.update(filter(None, [line_id]))
        self._first_line = self._first_line or line
        timeline = self._subagent(line) if line.get("isSidechain") else self._main
        timeline.line_id, at = line_id, as_time(line.get("timestamp"))
        if line["type"] == "assistant":
            self._add_reply(timeline, line, at)
            return
        message = parse_message({"role": "user"} | line["message"])
        blocks = objects_in(dig(line, "message.content"))
        failed = {as_label(block.get("tool_use_id")) for block in blocks if block.get("is_error")}
        for result in message.results:
            # The flag decides: a file that was read may well start with the word "Error".
            span = timeline.add_result(
                result if result.call_id in failed else result._replace(failure=None), at
            )
            if span and (agent_id := as_label(dig(line, "toolUseResult.agentId"))):
                self._callers[agent_id] = span
        timeline.say("user", message.text, at)

    def _add_reply(self, timeline: Timeline, line: Object, at: datetime | None) -> None:
        fields = line["message"]
        message = parse_message({"role": "assistant"} | fields)
        model = as_label(fields.get("model"))
        is_error = line.get("isApiErrorMessage") is True
        if model == _NO_MODEL and not is_error:
            timeline.say("system", message.text, at)
            return
        if is_error:  # the line names no real model, so that of the last call stands in
            model = timeline.last_reply.llm_model if timeline.last_reply else None
        span = timeline.add_reply(
            message,
            at,
            model=model,
            usage=None if is_error else as_object(fields.get("usage")),
            reply_id=as_label(find(line, "message.id", "requestId")),
        )
        if is_error:
            mark_error(span, message.text, "APIError")
        if timeline is self._main:
            self._session.model = self._session.model or span.llm_model
            self._session.end_reason = (
                "infrastructure" if is_error else None if message.calls else "completed"
            )

    def _subagent(self, line: Object) -> Timeline:
        agent_id = as_label(line.get("agentId"))
        timeline = self._subagents.get(agent_id or as_label(line.get("parentUuid")))
        if timeline is None:
            caller = self._callers.get(agent_id) or self._caller_with_prompt(line)
            asked_for = dig(unpacked(caller.arguments), "subagent_type") if caller else None
            name = (
                as_label(asked_for or line.get("attributionAgent"))
                or f"subagent {agent_id or ''}".strip()
            )
            timeline = self._main.subagent(name, caller, f"agent-{agent_id or line.get('uuid')}")
        self._subagents |= dict.fromkeys(
            filter(None, (agent_id, as_label(line.get("uuid")))), timeline
        )
        return timeline

    def _caller_with_prompt(self, line: Object) -> Span | None:
        prompt = parse_message({"role": "user"} | line["message"]).text
        taken = {span.parent_span_id for span in self._session.spans if span.kind == "AGENT"}
        calls = (
            span
            for span in self._session.spans
            if span.name in ("Task", "Agent") and span.span_id not in taken
        )
        return next(
            (call for call in calls if dig(unpacked(call.arguments), "prompt") == prompt), None
        )

    def finish(self, *, is_home: bool) -> Session:
        session = self._session
        for timeline in (*dict.fromkeys(self._subagents.values()), self._main):
            timeline.finish()
        if not is_home:  # the session's own file gives its times and its ending
            session.end_reason = session.spans[0].started_at = session.spans[0].ended_at = None
            session.spans[0].duration_ms = None
        if all(message.said_at for message in session.messages):
            session.messages.sort(key=lambda message: message.said_at or datetime.min)
        first = self._first_line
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
