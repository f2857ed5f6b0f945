"""Read Codex's rollouts. A subagent has its own rollout, which names the session it works for."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta

from ...decode.values import as_int, as_label, as_time
from ...rows import Row, Session, Span
from ...source import Format, Source
from ..toolkit.errors import failure_of_exit
from ..toolkit.fields import Object, as_object, dig, find
from ..toolkit.messages import ToolResult, parse_message, tool_result_in
from ..toolkit.metadata import attributes_in
from ..toolkit.runs import folder_as_run, move_to
from ..toolkit.session_file import SessionFile
from ..toolkit.timeline import ROOT_ID, Timeline, reply_of

_DAY_FOLDER = re.compile(r"(^|/)\d{4}/\d\d/\d\d$")
_EXIT_CODE = re.compile(r"^(?:Process exited with code|Exit code:) (-?\d{1,9})$", re.MULTILINE)
_COPYING_TAKES = timedelta(seconds=1)
_UNLOGGED_CALLS = "The running total counts calls whose own usage is not in the rollout."


def recognises(source: Source) -> bool:
    return any(
        line.get("type") in ("session_meta", "response_item") and "payload" in line
        for line in source.sample(5)
    )


def read(source: Source) -> Iterator[Row]:
    lines = [line for _, line in source.records if isinstance(line, dict)]
    meta = next(
        (as_object(line.get("payload")) for line in lines if line.get("type") == "session_meta"), {}
    )
    own_id = as_label(meta.get("id")) or source.path_without_suffix.rpartition("/")[2]
    parent = find(meta, "parent_thread_id", "source.subagent.thread_spawn.parent_thread_id")
    name = as_label(meta.get("session_id") or parent) if parent else own_id

    file, folder = SessionFile(source), _DAY_FOLDER.sub("", source.folder)
    session = file.session(name or own_id, 1)
    session.key = f"codex:{folder}#{session.session}"
    move_to(session, folder_as_run(folder, "sessions"))
    nickname = as_label(find(meta, "agent_nickname", "agent_role")) or f"subagent {own_id[-8:]}"
    agent = Span(f"agent-{own_id}", ROOT_ID, "AGENT", nickname) if parent else None
    rollout = _Rollout(Timeline(file, session, agent))
    copied = _copied_lines(lines) if meta.get("forked_from_id") else 0
    for place, line in enumerate(lines):
        rollout.add(line, is_copied=place < copied)
    rollout.finish()
    if parent:
        session.model = session.end_reason = session.end_detail = None
    else:
        session.attributes = attributes_in({"agent": "Codex", "version": meta.get("cli_version")})
    file.apply_settings(session, meta)
    yield session
    yield from file.problems()


def _copied_lines(lines: list[Object]) -> int:
    """Return how many lines a fork copied: its parent's history and counts, written all at once."""
    start, copied = as_time(lines[0].get("timestamp")), 0
    for place, line in enumerate(lines):
        at = as_time(line.get("timestamp"))
        if not (start and at) or at - start > _COPYING_TAKES:
            break
        if dig(line, "payload.type") == "token_count":
            copied = place + 1
    return copied


class _Rollout:
    def __init__(self, timeline: Timeline) -> None:
        self._timeline = timeline
        self._session: Session = timeline.session
        self._model: str | None = None
        self._replies = self._tokens = self._tokens_copied = 0
        self._is_replying = False

    def add(self, line: Object, *, is_copied: bool) -> None:
        payload, at = as_object(line.get("payload")), as_time(line.get("timestamp"))
        if line.get("type") == "turn_context":
            self._model = as_label(payload.get("model")) or self._model
            self._session.model = self._session.model or self._model
        elif is_copied:
            self._tokens = self._tokens_copied = (
                _tokens(dig(payload, "info.total_token_usage")) or self._tokens
            )
        elif line.get("type") == "response_item":
            self._add_item(payload, at)
        elif payload.get("type") == "token_count":
            self._add_usage(as_object(payload.get("info")))
        elif payload.get("type") in ("error", "turn_aborted"):
            is_error = payload["type"] == "error"
            self._session.end_reason = "crashed" if is_error else None
            self._session.end_detail = as_label(payload.get("reason")) or payload["type"]
        elif line.get("type") == "session_meta":
            self._timeline.advance(at)

    def finish(self) -> None:
        self._timeline.finish()
        if tokens := self._tokens - self._tokens_copied:
            self._session.stated_totals["total_tokens"] = tokens
            self._session.totals_reason, self._session.are_totals_partial = _UNLOGGED_CALLS, True

    def _add_item(self, item: Object, at: datetime | None) -> None:
        message = parse_message(as_object(item.get("function")) | item)
        if str(item.get("type")).endswith(("_output", "tool_result")):
            self._is_replying = False
            # In a fork, the call may stand among the copied lines, which make no spans.
            self._timeline.add_result(_with_exit_code(tool_result_in(item)), at, may_lack_call=True)
        elif message.role == "assistant":
            # The items of one reply follow each other, with nothing in between.
            self._replies += not self._is_replying
            self._is_replying = True
            reply_id = f"{self._timeline.agent.span_id}.reply-{self._replies}"
            self._timeline.add_reply(message, at, model=self._model, reply_id=reply_id)
            self._session.end_reason = "completed" if message.text else None
            self._session.end_detail = None
        elif message.role or item.get("type") == "agent_message":
            self._is_replying = False
            self._timeline.say(message.role or "user", message.text or item.get("content"), at)

    def _add_usage(self, info: Object) -> None:
        total = _tokens(info.get("total_token_usage"))
        # The count is repeated when only the rate limits change, so a new total marks a call.
        if not total or total == self._tokens:
            return
        usage = as_object(info.get("last_token_usage")) or {"total_tokens": total - self._tokens}
        span = self._timeline.last_reply
        if span is None or span.total_tokens:  # a call that left no item, such as a compaction
            span = self._timeline.add_reply(reply_of(None), model=self._model)
        self._timeline.set_usage(span, usage)
        # The total starts again from nothing where the context window ran full.
        self._tokens_copied -= self._tokens if total < self._tokens else 0
        self._tokens, self._is_replying = total, False


def _tokens(usage: object) -> int:
    return sum(as_int(dig(usage, key)) or 0 for key in ("input_tokens", "output_tokens"))


def _with_exit_code(result: ToolResult) -> ToolResult:
    """Return the result with the failure that its header's exit code shows, if it has a code."""
    found = _EXIT_CODE.search(result.text[:300].partition("Output:")[0])
    return result._replace(failure=failure_of_exit(found[1], result.text)) if found else result


FORMAT = Format("Codex", recognises, read)
