"""Read Harbor's jobs: a folder for each trial, and a result that sums them up."""

from collections.abc import Iterator

from ...decode.values import as_float, as_int, as_label, as_text, as_time
from ...rows import Problem, Row, Session
from ...source import Format, Source
from ..agents import atif
from ..toolkit.fields import Object, as_object, dig, find, objects_in
from ..toolkit.metadata import attributes_in
from ..toolkit.runs import folder_as_run, move_to
from ..toolkit.scores import scores_of
from ..toolkit.session_file import SessionFile
from ..toolkit.timeline import Timeline
from ..toolkit.totals import digest_of, set_stated_usage, totals_of_folder
from ..toolkit.usage_objects import usage_in_object, whole_usage
from .harbor_endings import set_ending
from .pytest_output import error_in
from .trials import add_test, add_unlogged_usage, set_agents_times, take_agents_log

SOURCE = "Harbor"
_USAGE_KEYS = ("n_input_tokens", "n_output_tokens", "n_cache_tokens", "cost_usd")
_UNFINISHED = "The trial has no result.json, so it is not counted, as in Harbor. Resume the job."
_SEVERAL_REWARDS = "It has several rewards and none named 'reward'. Name one in benchmarks.scorer."
_UNLOGGED_USAGE = (
    "The trial used more than its agent's log shows, as where a timeout cut a call off. The rest "
    "counts too, under the span '(calls not in the log)'."
)
_JOB_DIFFERS = "The job may be unfinished, or some of its trials' folders may be missing."


def recognises(source: Source) -> bool:
    return any(
        _is_job(record)
        or record.keys() >= {"jobs_dir", "agents"}  # the job's configuration, which gives no rows
        or ("trial_name" in record and record.keys() & {"agent_info", "trials_dir"})
        for record in source.sample(1)
    )


def _is_job(record: Object) -> bool:
    return "n_total_trials" in record and "stats" in record


def read(source: Source) -> Iterator[Row]:
    [record] = source.sample(1)
    file = SessionFile(source)
    if _is_job(record):
        yield from _job_totals(source, record)
    elif "agent_info" in record:
        yield from _trial(file, record)
    elif "trial_name" in record:
        yield Problem(_UNFINISHED, severity="warning")
    yield from file.problems()


def _job_totals(source: Source, job: Object) -> Iterator[Row]:
    stats = as_object(job["stats"])
    yield from totals_of_folder(source.folder, _JOB_DIFFERS, sessions=job["n_total_trials"])
    # A job of several agents or datasets has a mean for each, and none for the whole.
    if len(evals := as_object(stats.get("evals"))) == 1:
        mean = dig(next(iter(evals.values())), "metrics.0.mean")
        yield from totals_of_folder(source.folder, _JOB_DIFFERS, mean_score=mean)
    tokens = sum(as_int(stats.get(key)) or 0 for key in _USAGE_KEYS[:2]) or None
    cost = stats.get("cost_usd") or None
    yield from totals_of_folder(source.folder, _JOB_DIFFERS, total_tokens=tokens, cost_usd=cost)


def _trial(file: SessionFile, trial: Object) -> Iterator[Row]:
    source = file.source
    session = file.session(as_label(trial["trial_name"]) or "trial", None)
    move_to(session, folder_as_run(source.folder.rpartition("/")[0], "job"))
    session.task_id = as_label(trial.get("task_name"))
    session.project = session.dataset = as_label(trial.get("source")) or "adhoc"
    session.goal_digest = digest_of(trial.get("task_checksum"))
    session.model = as_label(find(trial, "agent_info.model_info.name", "config.agent.model_name"))
    agent = as_label(dig(trial, "agent_info.name"))
    session.attributes = attributes_in(
        {"agent": agent, "version": dig(trial, "agent_info.version")}
    )
    configured = objects_in(source.companion_object("../config.json").get("agents"))
    if len({as_label(find(entry, "name", "import_path")) for entry in configured}) > 1:
        session.variant = agent

    _add_trajectories(file, session)
    if not session.spans:
        yield from take_agents_log(session, source, "agent/")
    timing = as_object(trial.get("agent_execution")) or trial
    set_agents_times(session, as_time(timing.get("started_at")), as_time(timing.get("finished_at")))
    file.set_start(session, trial.get("started_at"))
    steps = objects_in(trial.get("step_results"))
    used = [
        as_object(part.get("agent_result"))
        for part in ([trial] if trial.get("agent_result") else steps)
    ]
    counts = (sum(as_float(part.get(key)) or 0 for part in used) or None for key in _USAGE_KEYS)
    usage = usage_in_object(whole_usage(*counts), file.warner(session))
    set_stated_usage(session, usage)
    if add_unlogged_usage(session, usage):
        file.note(session, _UNLOGGED_USAGE, "info")

    _set_reward(file, session, trial)
    _add_tests(source, session)
    set_ending(source, session, trial)
    file.apply_settings(session, trial)
    yield session


def _add_trajectories(file: SessionFile, session: Session) -> None:
    """Add the trial's ATIF trajectories. A trial of several steps has one for each."""
    source = file.source
    names = [name for name in source.companions if f"/{name}".endswith("/agent/trajectory.json")]
    documents = [(name, source.companion_object(name)) for name in names]
    documents.sort(key=lambda pair: str(dig(pair[1], "steps.0.timestamp")))
    if documents := [pair for pair in documents if atif.is_trajectory(pair[1])]:
        session.model = session.model or as_label(dig(documents[0][1], "agent.model_name"))
        timeline = Timeline(file, session)
        for name, document in documents:
            atif.TrajectoryFiles(source, name).add_to(timeline, document)
        timeline.finish()


def _add_tests(source: Source, session: Session) -> None:
    """Add each test in the verifier's reports, in the Common Test Report Format."""
    for name in source.companions:
        if f"/{name}".endswith("/verifier/ctrf.json"):
            for test in objects_in(dig(source.companion_object(name), "results.tests")):
                if (status := test.get("status")) in ("passed", "failed"):
                    error = error_in(as_text(test.get("trace")), as_text(test.get("message")))
                    add_test(session, SOURCE, as_label(test.get("name")), status, error)


def _set_reward(file: SessionFile, session: Session, trial: Object) -> None:
    """Set the reward. As in Harbor's mean, a timed-out trial keeps it, and one with none has 0."""
    rewards = as_object(dig(trial, "verifier_result.rewards"))
    if not rewards or trial.get("reward_valid") is False:
        file.set_score(session, 0.0, "reward")
        session.evidence["ungraded"] = "It has no valid reward, and Harbor counts that as 0."
        return
    session.scores = [
        score for name, value in rewards.items() for score in scores_of(name, value, SOURCE)
    ]
    name = file.source.options.benchmarks.scorer
    if name is None or name not in rewards:
        name = next(iter(rewards)) if len(rewards) == 1 else "reward"
    file.set_score(session, as_float(rewards.get(name)), "reward")
    session.score_name = name
    if session.verdict is None:
        file.note(session, _SEVERAL_REWARDS)


FORMAT = Format(SOURCE, recognises, read)
