"""Read mini-swe-agent's trajectories, of versions 1 and 2."""

import re
from collections.abc import Iterator
from datetime import datetime

from ...decode.values import as_float, as_int, as_label, as_text, as_time
from ...rows import EndReason, Row, Session
from ...source import stem_of
from ..toolkit.errors import Failure, error_text, failure_of_exit
from ..toolkit.fields import Object, as_object, dig, find, objects_in
from ..toolkit.messages import ParsedMessage, ToolResult, merged, parse_message, tool_result_in
from ..toolkit.metadata import attributes_in
from ..toolkit.roles import role_of
from ..toolkit.session_file import SessionFile
from ..toolkit.timeline import Timeline
from ..toolkit.totals import set_stated_usage
from ..toolkit.usage import Usage
from ..toolkit.written_calls import shell_call
from .endings import infrastructure_error_in, note_if_never_ran, set_unstated_ending
from .instances import instance_session, set_patch
from .records import format_of_records

_TIMED_OUT = re.compile(r"\AThe last command .* timed out and has been killed", re.DOTALL)
_DEFAULT_RESULT = re.compile(r"Observation: \{.*'returncode': (-?\d+)", re.DOTALL)
_ENDINGS: dict[str, EndReason] = {"Submitted": "completed", "TimeExceeded": "budget_limit"}
# Starting a container raises these.
_START_ERRORS = ("CalledProcessError", "TimeoutExpired")
_UNREAD_COMMAND = (
    "A command is written in a form that isn't read, so it and its error are not counted. Have the "
    "agent write it in a fenced block, or call the tool bash."
)
_UNLOGGED_CALLS = "mini-swe-agent counts calls that failed or were malformed, and may not log them."


def _is_trajectory(record: Object) -> bool:
    is_marked = str(record.get("trajectory_format")).startswith("mini-swe-agent")
    return is_marked or ("messages" in record and dig(record, "info.model_stats") is not None)


def _read(file: SessionFile, record: Object, line: int) -> Iterator[Row]:
    info = as_object(record.get("info"))
    task_id = as_label(record.get("instance_id"))
    name = task_id or stem_of(file.source).removesuffix(".traj")
    session = instance_session(file, name, task_id or (name if "__" in name else None), line)
    # Through the Portkey gateway, the same model has an @ before its provider.
    session.model = (as_label(dig(info, "config.model.model_name")) or "").lstrip("@") or None
    session.attributes = attributes_in(
        {"agent": "mini-swe-agent", "version": info.get("mini_version")}
    )
    set_patch(session, info, "submission")
    if messages := objects_in(record.get("messages")):
        _add_messages(Timeline(file, session), messages, info)
    _set_ending(session, info, messages)
    stats = as_object(info.get("model_stats"))
    usage = Usage(cost_usd=as_float(stats.get("instance_cost")))
    set_stated_usage(session, usage, stats.get("api_calls"), _UNLOGGED_CALLS)
    file.apply_settings(session, record)
    yield session


def _set_ending(session: Session, info: Object, messages: list[Object]) -> None:
    if not (status := as_label(info.get("exit_status"))):
        set_unstated_ending(session)
        return
    session.end_reason, session.end_detail = _ending(status, info), status
    session.end_error = error_text(as_text(_exception(info, messages)))
    # The count includes a call that failed. A copy without its messages shows nothing else.
    calls = as_int(dig(info, "model_stats.api_calls"))
    is_whole = calls == 0 or (messages and calls in (None, 1))
    if is_whole and not as_float(dig(info, "model_stats.instance_cost")):
        if status in _START_ERRORS and not messages:
            session.end_reason = "infrastructure"
        note_if_never_ran(session)


def _exception(info: Object, messages: list[Object]) -> object:
    """Return what was raised, which the batch runner notes in `info` and the agent in its exit."""
    extra = as_object(messages[-1].get("extra")) if messages else {}
    return find(extra | info, "exception_str", "traceback")


def _ending(status: str, info: Object) -> EndReason:
    if status == "LimitsExceeded":
        limit, calls = (
            as_int(dig(info, key)) or 0
            for key in ("config.agent.step_limit", "model_stats.api_calls")
        )
        return "step_limit" if 0 < limit <= calls else "budget_limit"
    # Any other status is an exception's name.
    return _ENDINGS.get(status, "infrastructure" if infrastructure_error_in(status) else "crashed")


def _add_messages(timeline: Timeline, messages: list[Object], info: Object) -> None:
    requested_at: list[datetime] = []
    follows_reply = False
    for index, entry in enumerate(messages):
        timeline.index = index
        extra = as_object(entry.get("extra"))
        at = as_time(find(entry, "extra.timestamp", "timestamp"))
        response = entry if "output" in entry and "role" not in entry else extra.get("response")
        is_reply = entry.get("role") == "assistant" or (response is entry and "type" not in entry)
        is_complaint = extra.get("interrupt_type") == "FormatError" and not follows_reply
        follows_reply = is_reply
        if is_reply or is_complaint or extra.keys() & {"response", "model_response"}:
            # Version 2 keeps a reply that it couldn't use at most inside its complaint about it.
            message = _reply(entry, info) if is_reply else _unused_reply(extra)
            cost = {"cost": extra["cost"]} if "cost" in extra else {}
            usage = as_object(dig(response, "usage")) | cost
            span = timeline.add_reply(
                message, at, model=as_label(dig(response, "model")), usage=usage
            )
            if not message.calls:
                span.is_malformed, span.annotations = True, "The reply held no usable command."
            requested_at += filter(None, [as_time(dig(response, "created"))])
        if is_reply:
            continue
        result = tool_result_in(entry)
        # Without tool calling, a command's output is the user's message that follows it.
        is_result = role_of(entry) == "tool" or timeline.awaits_result
        if result.text.startswith("<returncode>") and not is_result:
            timeline.warn(_UNREAD_COMMAND)
        if entry.get("role") in ("system", "exit") or not is_result or "interrupt_type" in extra:
            timeline.say("system" if entry.get("role") == "system" else "user", result.text, at)
        else:
            timeline.add_result(_with_outcome(result, extra), at)
    has_clock = any(span.started_at for span in timeline.session.spans)
    if has_clock or not requested_at:
        timeline.finish()
    else:  # Without its own times, a trajectory only shows when each request was made.
        timeline.finish(requested_at[0], requested_at[-1])


def _reply(entry: Object, info: Object) -> ParsedMessage:
    items = objects_in(entry.get("output")) if "role" not in entry else [entry]
    message = merged(map(parse_message, items))
    if "actions" in as_object(entry.get("extra")):
        commands = [action.get("command") for action in objects_in(dig(entry, "extra.actions"))]
    else:
        commands = _only_command(message.text, as_label(dig(info, "config.agent.action_regex")))
    message.calls = message.calls or list(map(shell_call, commands))
    return message


def _only_command(text: str, action_regex: str | None) -> list[object]:
    """Return a reply's fenced command, if it has exactly one: only then does the agent run it."""
    # A file's own pattern could take for ever, so only the word after its fence is used.
    own = re.match(r"```(\w+)", action_regex or "")
    found = re.findall(rf"```{own[1] if own else 'bash'}\s*\n(.*?)\n```", text, re.DOTALL)
    return [found[0].strip()] if len(found) == 1 else []


def _unused_reply(extra: Object) -> ParsedMessage:
    text = find(extra, "model_response", "response.choices.0.message.content")
    return ParsedMessage("assistant", {}, text if isinstance(text, str) else "")


def _with_outcome(result: ToolResult, extra: Object) -> ToolResult:
    failure = _failure(result.text, extra)
    is_stated = "returncode" in extra or _DEFAULT_RESULT.match(result.text)
    # With a template of the user's, the text may start with what the command printed.
    is_in_text = result.has_clean_exit and result.text.startswith(("<returncode>", "{"))
    is_clean = as_int(extra.get("returncode", 0)) == 0 and bool(is_stated or is_in_text)
    return result._replace(failure=failure, has_clean_exit=is_clean and not failure)


def _failure(text: str, extra: Object) -> Failure | None:
    """Return a command's failure, by exit code or exception: its output may start with `Error`."""
    if extra.get("exception_info") or _TIMED_OUT.match(text):
        kind = extra.get("exception_type") or ("TimeoutExpired" if "timed out" in text else None)
        return Failure(text, as_label(kind))
    if "returncode" in extra:
        return failure_of_exit(extra["returncode"], text)
    if found := _DEFAULT_RESULT.match(text):
        return failure_of_exit(found[1], text)
    return (
        tool_result_in({"content": text}).failure
        if text.startswith(("<returncode>", "{"))
        else None
    )


FORMAT = format_of_records("mini-swe-agent", _is_trajectory, _read)
