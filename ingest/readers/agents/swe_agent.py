"""Read SWE-agent's `.traj` files."""

import re
from collections.abc import Iterator

from ...decode.values import as_float, as_int, as_label, as_text
from ...rows import EndReason, Problem, Row, Session
from ...source import stem_of
from ..toolkit.errors import Failure, error_text
from ..toolkit.fields import Object, as_object, dig, find, objects_in, unpacked
from ..toolkit.messages import Call, parse_message, tool_result_in
from ..toolkit.metadata import attributes_in
from ..toolkit.session_file import SessionFile
from ..toolkit.timeline import Timeline, reply_of
from ..toolkit.totals import set_stated_usage
from ..toolkit.usage_objects import usage_in_object, whole_usage
from ..toolkit.written_calls import shell_call
from .endings import infrastructure_error_in, note_if_never_ran, set_unstated_ending
from .instances import instance_session, set_patch
from .records import format_of_records

_ENDINGS: dict[str, EndReason] = {
    **dict.fromkeys(("submitted", "exit_command", "exit_forfeit"), "completed"),
    **dict.fromkeys(("exit_cost", "exit_context", "exit_total_execution_time"), "budget_limit"),
    **dict.fromkeys(("exit_api", "exit_environment_error"), "infrastructure"),
}
# The log has no exit codes. These are the words with which its editing tools refuse a command.
_REFUSAL = re.compile(
    r"\s*(?:No replacement was performed|File already exists at: |No edit history found for "
    r"|Invalid `(?:view_range|insert_line)`|Parameter `\w+` is required for command"
    r"|The `view_range` parameter is not allowed|Your edit was not applied"
    r"|Your proposed edit has introduced new syntax error"
    r"|The (?:path|parent directory) \S+ (?:does not exist|is not an absolute|is a directory))"
)
_ATTEMPT_FILE = re.compile(r"(?:^|/)([^/]+)/attempt_\d+/\1$")
_ONE_ATTEMPT = (
    "The file is one attempt at an instance. It is not read, since the .traj file in the folder "
    "above holds all attempts, and says which one counts."
)
_UNLOGGED_CALLS = (
    "SWE-agent counts calls that are in no step, such as retries, reviews and other attempts."
)


def _is_trajectory(record: Object) -> bool:
    return _attempt(record).keys() >= {"trajectory", "history", "info"}


def _attempt(record: Object) -> Object:
    """Return the chosen attempt, which a run repeats at the top, or else the last one."""
    return record if "trajectory" in record else as_object(dig(record, "attempts.-1"))


def _read(file: SessionFile, whole: Object, line: int) -> Iterator[Row]:
    if _ATTEMPT_FILE.search(file.source.path_without_suffix):
        yield Problem(_ONE_ATTEMPT, severity="info")
        return
    record = _attempt(whole)
    info, config = as_object(record["info"]), unpacked(record.get("replay_config"))
    name = stem_of(file.source)
    session = instance_session(file, name, name, line)
    session.model = as_label(dig(config, "agent.model.name"))
    session.attributes = attributes_in(
        {"agent": "SWE-agent", "version": info.get("swe_agent_version")}
    )
    set_patch(session, info, "submission")
    if (attempts := len(objects_in(whole.get("attempts")))) > 1:
        session.evidence["superseded"] = f"The file holds {attempts} attempts, of which one counts."
    _add_steps(Timeline(file, session), record)
    _set_ending(session, record)
    stats = as_object(info.get("model_stats"))
    used = whole_usage(
        stats.get("tokens_sent"), stats.get("tokens_received"), cost=stats.get("instance_cost")
    )
    set_stated_usage(
        session,
        usage_in_object(used, file.warner(session)),
        stats.get("api_calls"),
        _UNLOGGED_CALLS,
    )
    file.apply_settings(session, record)
    yield session


def _set_ending(session: Session, record: Object) -> None:
    if not (status := as_label(dig(record, "info.exit_status"))):
        set_unstated_ending(session)
        return
    # After a limit or an error it submits what it has, with the status "submitted (exit_cost)".
    cause = status.rpartition("(")[2].removesuffix(")")
    session.end_reason, session.end_detail = _ENDINGS.get(cause, "crashed"), status
    said = as_text(find(record, "trajectory.-1.response", "trajectory.-1.thought")) or ""
    if said.startswith("Exit") and session.end_reason != "completed":
        session.end_error = error_text(said)
    if cause == "exit_error" and said.startswith("Exit") and infrastructure_error_in(said):
        session.end_reason = "infrastructure"
    if as_int(dig(record, "info.model_stats.api_calls")) == 0:
        note_if_never_ran(session)


def _add_steps(timeline: Timeline, record: Object) -> None:
    # `trajectory` has every step. Only `history` has the prompts and the names of the tools.
    history = [entry for entry in objects_in(record["history"]) if not entry.get("is_demo")]
    for entry in history:
        if entry.get("role") not in ("system", "user"):
            break
        timeline.say(entry["role"], entry.get("content"))
    calls = {as_text(entry.get("action")): entry for entry in history if entry.get("tool_calls")}
    for step in objects_in(record["trajectory"]):
        action, said = as_text(step.get("action")) or "", find(step, "response", "thought")
        if action.startswith("exit_") or (not action and str(said).startswith("Exit")):
            timeline.say("system", said)
            continue
        reply = timeline.add_reply(reply_of(said, *_calls(action, calls.get(action))))
        # A reply from which no action could be parsed is kept as a step, and asked for again.
        reply.is_malformed = not action
        result = tool_result_in({"content": step.get("observation")})
        if _REFUSAL.match(result.text):
            result = result._replace(failure=Failure(result.text))
        if action and (span := timeline.add_result(result)):
            span.exit_code = None  # What looks like one was printed by the command.
            seconds = as_float(step.get("execution_time"))
            span.duration_ms = seconds and seconds * 1000


def _calls(action: str, message: Object | None) -> list[Call]:
    if not action:
        return []
    # Without function calling, every action is a line that is typed into the shell.
    return parse_message(message).calls[:1] if message else [shell_call(action.strip())]


FORMAT = format_of_records("SWE-agent", _is_trajectory, _read, ".traj")
