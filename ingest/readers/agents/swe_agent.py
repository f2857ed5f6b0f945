"""Read SWE-agent's `.traj` files."""

from collections.abc import Iterator
from pathlib import PurePosixPath

from ...decode.values import as_float, as_label, as_text
from ...rows import EndReason, Row
from ..toolkit.fields import Object, as_object, dig, find, objects_in, unpacked
from ..toolkit.messages import Call, parse_message, tool_result_in
from ..toolkit.metadata import attributes_in
from ..toolkit.session_file import SessionFile
from ..toolkit.timeline import Timeline, reply_of
from ..toolkit.totals import set_stated_usage
from ..toolkit.usage import usage_in_object, whole_usage
from ..toolkit.written_calls import shell_call
from .instances import instance_session
from .records import format_of_records

_ENDINGS: dict[str, EndReason] = {
    **dict.fromkeys(("submitted", "exit_command", "exit_forfeit"), "completed"),
    **dict.fromkeys(("exit_cost", "exit_context", "exit_total_execution_time"), "budget_limit"),
    **dict.fromkeys(("exit_api", "exit_environment_error"), "infrastructure"),
}
_UNLOGGED_CALLS = (
    "SWE-agent counts calls that are in no step, such as retries, reviews and other attempts."
)


def _is_trajectory(record: Object) -> bool:
    return _attempt(record).keys() >= {"trajectory", "history", "info"}


def _attempt(record: Object) -> Object:
    """Return the chosen attempt, which a run repeats at the top, or else the last one."""
    return record if "trajectory" in record else as_object(dig(record, "attempts.-1"))


def _read(file: SessionFile, whole: Object, line: int) -> Iterator[Row]:
    record = _attempt(whole)
    info, config = as_object(record["info"]), unpacked(record.get("replay_config"))
    name = PurePosixPath(file.source.path_without_suffix).name
    session = instance_session(file, name, name, line)
    session.model = as_label(dig(config, "agent.model.name"))
    session.attributes = attributes_in(
        {"agent": "SWE-agent", "version": info.get("swe_agent_version")}
    )
    session.has_empty_patch = not info.get("submission")
    session.end_detail = as_label(info.get("exit_status"))
    # After a limit or an error it submits what it has, with the status "submitted (exit_cost)".
    cause = (session.end_detail or "").rpartition("(")[2].removesuffix(")")
    session.end_reason = _ENDINGS.get(cause, "crashed")
    _add_steps(Timeline(file, session), record)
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
        timeline.add_reply(reply_of(said, *_calls(action, calls.get(action))))
        if action and (
            span := timeline.add_result(tool_result_in({"content": step.get("observation")}))
        ):
            seconds = as_float(step.get("execution_time"))
            span.duration_ms = seconds and seconds * 1000


def _calls(action: str, message: Object | None) -> list[Call]:
    if not action:
        return []
    # Without function calling, every action is a line that is typed into the shell.
    return parse_message(message).calls[:1] if message else [shell_call(action.strip())]


FORMAT = format_of_records("SWE-agent", _is_trajectory, _read, ".traj")
