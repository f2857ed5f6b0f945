"""Read Terminal-Bench 1's runs. A trial stands in its own results.json and in its run's."""

import re
from collections.abc import Iterator

from ...decode.values import as_label, as_time
from ...rows import EndReason, Row, Session
from ...source import Format, Source
from ..toolkit.fields import Object, as_object, dig, objects_in, unpacked
from ..toolkit.messages import parse_message, tool_result_in
from ..toolkit.metadata import attributes_in
from ..toolkit.runs import folder_as_run, move_to
from ..toolkit.session_file import SessionFile
from ..toolkit.timeline import Timeline, reply_of
from ..toolkit.totals import set_stated_usage, total_of
from ..toolkit.usage_objects import usage_in_object, whole_usage
from ..toolkit.written_calls import written_calls
from .pytest_output import errors_of_tests
from .terminal_output import LONGEST_FAILED_START, failure_to_grade, failure_to_start, last_line
from .trials import (
    add_test,
    may_never_have_run,
    note_failed_grader,
    note_failed_start,
    output_in,
    set_agents_times,
    take_agents_log,
)

SOURCE = "Terminal-Bench"
_EPISODE = re.compile(r"agent-logs/episode-(\d{1,6})/response\.(?:json|txt)")
_ATTEMPT = re.compile(r"\.(\d{1,6})-of-\d+")
# The harness ends each command that it types with this, which a narrow terminal may wrap.
_UP_TO_LAST_COMMAND = re.compile(".*" + r"\s*".join("tmuxwait-Sdone"), re.DOTALL)
_ENDINGS: dict[str, EndReason] = {
    **dict.fromkeys(("unset", "none"), "completed"),
    **dict.fromkeys(
        ("agent_timeout", "context_length_exceeded", "output_length_exceeded"), "budget_limit"
    ),
    **dict.fromkeys(("test_timeout", "parse_error", "agent_installation_failed"), "infrastructure"),
}
_NOT_STARTED = "The harness failed before it started the agent, as when an image doesn't build."
_FAULTS_OF_TESTS = {
    "test_timeout": "The tests ran out of time",
    "parse_error": "The tests gave no summary that the harness could read",
}


def recognises(source: Source) -> bool:
    return any(
        _is_trial(record) or _is_trial(as_object(dig(record, "results.0"))) or _is_metadata(record)
        for record in source.sample(1)
    )


def _is_trial(record: Object) -> bool:
    return record.keys() >= {"trial_name", "task_id", "is_resolved"}


def _is_metadata(record: Object) -> bool:
    return record.keys() >= {"run_id", "agent_name", "n_concurrent_trials"}


def read(source: Source) -> Iterator[Row]:
    file = SessionFile(source)
    for record in source.sample(len(source.records)):
        if _is_trial(record):
            folder = (
                "/".join(source.folder.split("/")[:-2])
                if source.is_one_object
                else source.path_without_suffix
            )
            yield from _trial(
                file, record, folder, source.companion_object("../../run_metadata.json")
            )
        elif trials := list(filter(_is_trial, objects_in(record.get("results")))):
            is_runs_own = f"/{source.path_without_suffix}".endswith("/results")
            folder = source.folder if is_runs_own else source.path_without_suffix
            for trial in trials:
                yield from _trial(file, trial, folder, source.companion_object("run_metadata.json"))
            yield from total_of("successes", record.get("n_resolved"))
    yield from file.problems()


def _trial(file: SessionFile, trial: Object, folder: str, run: Object) -> Iterator[Row]:
    session = file.session(as_label(trial["trial_name"]) or "trial", None)
    session.key = f"terminal-bench:{folder}#{session.session}"
    move_to(session, folder_as_run(folder, "run"))
    session.task_id = as_label(trial["task_id"])
    session.question = as_label(trial.get("instruction"))
    session.trial = int(attempt[1]) if (attempt := _ATTEMPT.search(session.session)) else None
    session.project = session.dataset = SOURCE
    session.model = as_label(run.get("model_name"))
    keys = {"agent": "agent_name", "dataset": "dataset_name", "dataset_version": "dataset_version"}
    session.attributes = attributes_in({name: run.get(key) for name, key in keys.items()})

    _add_episodes(file, session)
    if not session.spans:
        model = session.model
        yield from take_agents_log(session, file.source, "agent-logs/")
        session.model = model
    set_agents_times(
        session, as_time(trial.get("agent_started_at")), as_time(trial.get("agent_ended_at"))
    )
    file.set_start(session, trial.get("trial_started_at"))
    used = whole_usage(trial.get("total_input_tokens"), trial.get("total_output_tokens"))
    set_stated_usage(session, usage_in_object(used, file.warner(session)))

    _set_outcome(file.source, session, trial)
    results = as_object(trial.get("parser_results"))
    has_failures = "failed" in results.values()
    errors = errors_of_tests(output_in(file.source, "panes/post-test.txt")) if has_failures else {}
    for test, status in results.items():
        add_test(session, SOURCE, test, status, errors.get(test))
    file.apply_settings(session, trial)
    yield session


def _set_outcome(source: Source, session: Session, trial: Object) -> None:
    # The harness counts a trial whose tests never ran as unresolved.
    session.verdict, session.verdict_basis = trial["is_resolved"] is True, "harness"
    failure_mode = as_label(trial.get("failure_mode")) or "unset"
    session.end_reason = _ENDINGS.get(failure_mode, "crashed")
    session.end_detail = None if session.end_reason == "completed" else failure_mode
    is_ungraded = trial["is_resolved"] is None
    if is_ungraded:
        session.evidence["ungraded"] = "The harness has no result, and counts it as unresolved."
        # The harness writes its own exceptions, such as a failed build of the image, in this way.
        if failure_mode == "unknown_agent_error" and not trial.get("agent_started_at"):
            session.end_reason = "infrastructure"
            session.evidence["infrastructure"] = _NOT_STARTED
    if failure_mode == "agent_installation_failed":
        session.evidence["agent_never_ran"] = "The harness could not install the agent."
    elif may_never_have_run(session):
        # A pane holds the installation too. Output that fills all of this end is too long anyway.
        pane = output_in(source, "panes/post-agent.txt")[-2 * LONGEST_FAILED_START :]
        typed = _UP_TO_LAST_COMMAND.match(pane)
        note_failed_start(session, failure_to_start(pane[typed.end() :] if typed else pane))
    if not session.verdict and not trial.get("parser_results"):
        pane = output_in(source, "panes/post-test.txt")
        note_failed_grader(session, failure_to_grade(pane, was_cut_short=is_ungraded))
        if fault := _FAULTS_OF_TESTS.get(failure_mode):
            ending = f" Their output ends: {line}" if (line := last_line(pane)) else ""
            session.evidence["infrastructure"] = f"{fault} ({failure_mode}).{ending}"


def _add_episodes(file: SessionFile, session: Session) -> None:
    """Add Terminus's prompts and replies. A prompt is the terminal after the last commands."""
    source = file.source
    found = sorted(
        (int(match[1]), match[0]) for match in map(_EPISODE.fullmatch, source.companions) if match
    )
    if not found:
        return
    timeline = Timeline(file, session)
    for number, name in found:
        prompt = source.companion(f"agent-logs/episode-{number}/prompt.txt")
        if prompt and timeline.last_reply:
            timeline.add_result(tool_result_in({"content": prompt.text}), may_lack_call=True)
        elif prompt:
            timeline.say("user", prompt.text)
        text = source.companions[name]().text
        # An agent of the user's may save the provider's whole message here.
        message = parse_message(as_object(unpacked(text)))
        is_whole = message.role == "assistant"
        timeline.add_reply(message if is_whole else reply_of(text, *written_calls(text)))
    timeline.finish()


FORMAT = Format(SOURCE, recognises, read)
