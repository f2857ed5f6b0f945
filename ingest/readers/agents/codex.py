"""Read Codex's rollouts. A subagent has its own rollout, which names the session it works for."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta

from ...decode.values import as_int, as_label, as_text, as_time
from ...rows import EndReason, Row, Session, Span
from ...source import Format, Source, stem_of
from ..toolkit.errors import Failure, error_text
from ..toolkit.fields import Object, as_object, dig, find
from ..toolkit.messages import ParsedMessage, parse_message, tool_result_in
from ..toolkit.metadata import attributes_in
from ..toolkit.runs import folder_as_run, move_to
from ..toolkit.session_file import SessionFile
from ..toolkit.timeline import ROOT_ID, Timeline, is_unique_id, reply_of
from .codex_outputs import with_codex_failure
from .endings import note_if_never_ran
from .identities import identity_of

_DAY_FOLDER = re.compile(r"(^|/)\d{4}/\d\d/\d\d$")
_ARCHIVE = re.compile(r"(?:^|(?<=/))archived_sessions$")
_COPYING_TAKES = timedelta(seconds=1)
_UNLOGGED_CALLS = "The running total counts calls whose own usage is not in the rollout."
_ENDINGS: dict[str, EndReason] = {
    **dict.fromkeys(("context_window_exceeded", "session_budget_exceeded"), "budget_limit"),
    **dict.fromkeys(
        (
            *("usage_limit_exceeded", "rate_limit_exceeded", "server_overloaded", "unauthorized"),
            *("internal_server_error", "http_connection_failed", "sandbox_error"),
            *("response_stream_connection_failed", "response_stream_disconnected"),
            "response_too_many_failed_attempts",
        ),
        "infrastructure",
    ),
}
_ERRORS_THAT_END_NO_TURN = ("thread_rollback_failed", "active_turn_not_steerable")
_ENDS_OF_CALLS = ("item_completed", "exec_command_end", "patch_apply_end", "mcp_tool_call_end")


def recognises(source: Source) -> bool:
    return any(
        line.get("type") in ("session_meta", "response_item") and "payload" in line
        for line in source.sample(5)
    )


def read(source: Source) -> Iterator[Row]:
    written = [line for _, line in source.records if isinstance(line, dict)]
    lines = _without_repetition(written)
    meta = next(
        (as_object(line.get("payload")) for line in lines if line.get("type") == "session_meta"), {}
    )
    own_id = as_label(meta.get("id")) or stem_of(source)
    parent = find(meta, "parent_thread_id", "source.subagent.thread_spawn.parent_thread_id")
    name = as_label(meta.get("session_id") or parent) if parent else own_id

    file = SessionFile(source)
    folder = _ARCHIVE.sub("sessions", _DAY_FOLDER.sub("", source.folder))
    session = file.session(name or own_id, 1)
    session.key = f"codex:{folder}#{session.session}"
    move_to(session, folder_as_run(folder, "sessions"))
    nickname = as_label(find(meta, "agent_nickname", "agent_role")) or f"subagent {own_id[-8:]}"
    agent = Span(f"agent-{own_id}", ROOT_ID, "AGENT", nickname) if parent else None
    copied = _copied_lines(lines, meta)
    is_fork = bool(copied or meta.get("forked_from_id") or meta.get("history_base"))
    rollout = _Rollout(Timeline(file, session, agent), is_fork=is_fork)
    for place, line in enumerate(lines):
        rollout.add(line, is_copied=place < copied)
    rollout.finish()
    if parent:
        session.model = session.end_reason = session.end_detail = session.end_error = None
    else:
        session.attributes = attributes_in({"agent": "Codex", "version": meta.get("cli_version")})
        note_if_never_ran(session)
    if copied > 1:
        session.evidence["duplicate"] = "A fork's rollout repeats its parent's, which counts once."
    elif len(lines) < len(written):
        session.evidence["duplicate"] = "The rollout stands twice in its file, and counts once."
    file.apply_settings(session, meta)
    yield session
    yield from file.problems()


def _without_repetition(lines: list[Object]) -> list[Object]:
    """Return the last copy of a rollout that was appended to itself, whole or as it had grown."""
    for start in range(len(lines) // 2, 0, -1):
        if lines[start] == lines[0] and lines[start : 2 * start] == lines[:start]:
            return _without_repetition(lines[start:])
    return lines


def _copied_lines(lines: list[Object], meta: Object) -> int:
    """Return how many lines a fork copied: its parent's history and counts, written all at once."""
    if (own_start := as_int(meta.get("subagent_history_start_ordinal"))) is not None:
        ordinals = (as_int(line.get("ordinal")) or place for place, line in enumerate(lines))
        return next((place for place, n in enumerate(ordinals) if n >= own_start), len(lines))
    # A fork with a `history_base` points at its parent's lines, and copies none.
    if not meta.get("forked_from_id") or meta.get("history_base"):
        return 0
    start, copied = as_time(lines[0].get("timestamp")), 0
    for place, line in enumerate(lines):
        at, payload = as_time(line.get("timestamp")), as_object(line.get("payload"))
        if not (start and at) or at - start > _COPYING_TAKES:
            break
        # The fork's own prompt comes as quickly, but no reply does.
        is_item = line.get("type") == "response_item" and payload.get("type") != "agent_message"
        is_answer = is_item and payload.get("role") in (None, "assistant")
        if is_answer or payload.get("type") == "token_count":
            copied = place + 1
    return copied


class _Rollout:
    def __init__(self, timeline: Timeline, *, is_fork: bool) -> None:
        self._timeline, self._is_fork = timeline, is_fork
        self._session: Session = timeline.session
        self._model: str | None = None
        self._tier: str | None = None
        self._replies = self._tokens = self._tokens_copied = 0
        self._is_replying = self._has_own_count = False
        self._failed_calls: set[str | None] = set()

    def add(self, line: Object, *, is_copied: bool) -> None:
        payload, at = as_object(line.get("payload")), as_time(line.get("timestamp"))
        kind = payload.get("type")
        if line.get("type") == "turn_context":
            self._model = as_label(payload.get("model")) or self._model
            self._session.model = self._session.model or self._model
        elif kind == "thread_settings_applied":
            tier = as_label(dig(payload, "thread_settings.service_tier"))
            self._tier = None if tier == "default" else tier
        elif is_copied:
            self._tokens = self._tokens_copied = (
                _tokens(dig(payload, "info.total_token_usage")) or self._tokens
            )
        elif line.get("type") == "response_item":
            self._add_item(payload, at)
        elif kind == "token_count":
            self._add_usage(as_object(payload.get("info")))
        elif kind in _ENDS_OF_CALLS:
            if _has_failed(ended := as_object(payload.get("item")) or payload):
                self._failed_calls.add(as_label(find(ended, "call_id", "id")))
        elif kind == "error" or (kind == "task_complete" and payload.get("error")):
            self._set_error(payload)
        elif kind == "turn_aborted":
            self._session.end_reason = self._session.end_error = None
            self._session.end_detail = as_label(payload.get("reason")) or kind
        elif line.get("type") == "session_meta":
            self._timeline.advance(at)

    def finish(self) -> None:
        self._timeline.finish()
        if tokens := self._tokens - self._tokens_copied:
            self._session.stated_totals["total_tokens"] = tokens
            self._session.totals_reason, self._session.are_totals_partial = _UNLOGGED_CALLS, True

    def _set_error(self, payload: Object) -> None:
        info = find(payload, "error.codex_error_info", "codex_error_info")
        # An error with details, such as an HTTP status, is an object with its name as the one key.
        name = as_label(next(iter(info), None) if isinstance(info, dict) else info) or "error"
        if name not in _ERRORS_THAT_END_NO_TURN:
            self._session.end_reason, self._session.end_detail = _ENDINGS.get(name, "crashed"), name
            self._session.end_error = error_text(as_text(find(payload, "error.message", "message")))
            self._is_replying = False

    def _add_item(self, item: Object, at: datetime | None) -> None:
        if str(item.get("type")).endswith(("_output", "tool_result")):
            self._is_replying = False
            result = with_codex_failure(tool_result_in(item))
            if result.call_id in self._failed_calls and not result.failure:
                result = result._replace(failure=Failure(result.text))
            # In a fork, the call may stand among the copied lines, which make no spans.
            self._timeline.add_result(result, at, may_lack_call=self._is_fork)
            return
        message = parse_message(as_object(item.get("function")) | item)
        if message.role == "assistant":
            self._add_reply(message, as_label(item.get("id") or item.get("call_id")), at)
        elif message.role or item.get("type") == "agent_message":
            self._is_replying = False
            self._timeline.say(message.role or "user", message.text or item.get("content"), at)

    def _add_reply(self, message: ParsedMessage, item_id: str | None, at: datetime | None) -> None:
        # The items of one reply follow each other, with nothing in between.
        is_new, self._is_replying = not self._is_replying, True
        self._replies += is_new
        self._failed_calls.difference_update(call.call_id for call in message.calls)
        # A copy that was written slowly passes for the fork's own, but keeps the provider's ids.
        is_known = is_new and is_unique_id(item_id)
        span = self._timeline.add_reply(
            message,
            at,
            model=self._model,
            reply_id=f"{self._timeline.agent.span_id}.reply-{self._replies}",
            identity=identity_of(message, item_id) if is_known else None,
        )
        span.service_tier = self._tier
        self._session.end_reason = "completed" if message.text else None
        self._session.end_detail = self._session.end_error = None

    def _add_usage(self, info: Object) -> None:
        total, span = _tokens(info.get("total_token_usage")), self._timeline.last_reply
        last = as_object(info.get("last_token_usage"))
        if self._is_fork and not self._has_own_count and total:
            # A fork's total may go on from its parent's or start again, whatever it has copied.
            if span is None:
                self._tokens = self._tokens_copied = self._tokens or total
            elif last:
                self._tokens = self._tokens_copied = max(total - _tokens(last), 0)
        # The count is repeated when only the rate limits change, so a new total marks a call.
        if not total or total == self._tokens:
            return
        if span is None or span.total_tokens:  # a call that left no item, such as a compaction
            span = self._timeline.add_reply(reply_of(None), model=self._model)
        self._timeline.set_usage(span, last or {"total_tokens": total - self._tokens})
        span.service_tier = self._tier
        # The total starts again from nothing where the context window ran full.
        self._tokens_copied -= self._tokens if total < self._tokens else 0
        self._tokens, self._is_replying, self._has_own_count = total, False, True


def _tokens(usage: object) -> int:
    return sum(as_int(dig(usage, key)) or 0 for key in ("input_tokens", "output_tokens"))


def _has_failed(ended: Object) -> bool:
    """Return whether the event that ends a command, a patch or an MCP call shows a failure."""
    is_flagged = ended.get("status") in ("failed", "declined") or ended.get("success") is False
    return is_flagged or bool(find(ended.get("result"), "Err", "Ok.isError"))


FORMAT = Format("Codex", recognises, read)
