"""Read tau2-bench results: one file, or `results.json` beside a folder of simulations."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import PurePosixPath

from ...decode.values import as_float, as_int, as_label, as_text, as_time
from ...rows import EndReason, Problem, Row, Score, Session, Task
from ...source import Format, Source
from ..toolkit.errors import error_text, mark_error
from ..toolkit.fields import Object, as_list, as_object, dig, find, objects_in
from ..toolkit.metadata import attributes_in
from ..toolkit.runs import folder_as_run, move_to
from ..toolkit.scores import scores_of
from ..toolkit.session_file import SessionFile
from ..toolkit.times import set_times
from ..toolkit.totals import total_of
from .tau2_messages import add_messages

_SIMULATIONS_FOLDER = "simulations"
# A voice run keeps here the simulations that it ran again, as its simulated user made things up.
_DISCARDED_FOLDER = "hallucination_discarded"
_DEBUG_KEYS = {"call_id", "call_name", "request", "response"}
_UNFINISHED = "The file states its tasks times its trials, so the run may be unfinished."
_INFRASTRUCTURE_ERROR = "infrastructure_error"
_END_REASONS: dict[str, EndReason] = {
    "user_stop": "completed",
    "agent_stop": "completed",
    "max_steps": "step_limit",
    "timeout": "budget_limit",
    "context_window_exceeded": "budget_limit",
    "too_many_errors": "crashed",
    "agent_error": "crashed",
    "unexpected_error": "crashed",
    "user_error": "infrastructure",
    _INFRASTRUCTURE_ERROR: "infrastructure",
}
_RUN_ATTRIBUTES = {
    "user_model": "user_info.llm",
    "user": "user_info.implementation",
    "user_args": "user_info.llm_args",
    "agent": "agent_info.implementation",
    "agent_args": "agent_info.llm_args",
    "max_steps": "max_steps",
    "git_commit": "git_commit",
}
SOURCE = "tau2-bench"

# Each list of checks: the name of its scores, the key of its outcome, and that of what it checked.
_CHECKS = {
    "action_checks": ("action_check", "action_match", "action"),
    "env_assertions": ("env_assertion", "met", "env_assertion"),
    "nl_assertions": ("nl_assertion", "met", "nl_assertion"),
    "communicate_checks": ("communicate_check", "met", "info"),
}


def recognises(source: Source) -> bool:
    return not source.is_declared and any(
        _is_results(record) or _is_simulation(record) or _is_debug_log(source, record)
        for record in source.sample()
    )


def _is_debug_log(source: Source, record: object) -> bool:
    """Return whether this is the log of one model call, which its simulation holds too."""
    return source.folder.endswith("llm_debug") and as_object(record).keys() >= _DEBUG_KEYS


def _is_results(record: Object) -> bool:
    if "tasks" in record and "environment_info" in as_object(record.get("info")):
        return True
    return any(map(_is_simulation, objects_in(record.get("simulations"))))


def _is_simulation(record: Object) -> bool:
    # An extract of a simulation's result, without its id and its messages, is no simulation.
    keys = record.keys()
    has_result = keys >= {"task_id", "termination_reason"} and keys & {"reward_info", "ticks"}
    return bool(has_result and keys & {"id", "messages", "ticks"})


def read(source: Source) -> Iterator[Row]:
    if source.folder.rpartition("/")[2] == _DISCARDED_FOLDER:
        yield Problem("tau2-bench ran these simulations again, so they don't count.", None, "info")
        return
    file = SessionFile(source)
    for line, record in source.records:
        if _is_debug_log(source, record):
            continue
        if _is_results(as_object(record)):
            yield from _read_results(file, record, line)
        elif as_label(find(record, "task_id")):
            yield _lone_simulation(file, record, line)
        else:
            yield Problem("The simulation has no task_id, so it was skipped. Add one.", line)
    yield from file.problems()


def _read_results(file: SessionFile, results: Object, line: int) -> Iterator[Row]:
    source = file.source
    domain = as_label(dig(results, "info.environment_info.domain_name"))
    dataset = f"tau2-{domain}" if domain else source.path_without_suffix
    model = as_label(find(results, "info.audio_native_config.model", "info.agent_info.llm"))
    is_index = not results.get("simulations")
    simulations = as_list(results.get("simulation_index" if is_index else "simulations"))
    if not simulations:
        yield Problem("The results list no simulations. Let the run finish.", line, "warning")

    if (trials := as_int(dig(results, "info.num_trials"))) and as_list(results.get("tasks")):
        yield from total_of("sessions", trials * len(results["tasks"]), _UNFINISHED)
    tasks = {as_label(task.get("id")): task for task in objects_in(results.get("tasks"))}
    if strays := sum(_contradicts_task(item, tasks) for item in objects_in(simulations)):
        tasks = {}
        yield Problem(
            f"{strays:,} of {len(simulations):,} simulations were checked against other actions "
            "than their task_id has in 'tasks', so that list was ignored. The ids may not match "
            "other runs': mend them before comparing runs task by task.",
            line,
            "warning",
        )

    info = results.get("info")
    attributes = attributes_in({name: dig(info, key) for name, key in _RUN_ATTRIBUTES.items()})
    questions: dict[str, str | None] = {}
    for position, simulation, replaced in _last_attempts(simulations):
        if (task_id := as_label(find(as_object(simulation), "task_id"))) is None:
            message = f"Simulation {position} has no task_id, so it was skipped. Add one."
            yield Problem(message, line)
            continue
        session = _session(file, simulation, tasks.get(task_id), model, line)
        session.project, session.dataset, session.attributes = domain, dataset, attributes
        _note_attempts(session, replaced)
        session.has_doubtful_task = bool(strays)
        if is_index:
            _join_folder_run(session, source.folder, simulation)
        file.apply_settings(session, results | simulation | _merged_info(results, simulation))
        questions.setdefault(session.task_id or task_id, session.question)
        yield session
    yield from (Task(dataset, task_id, question) for task_id, question in questions.items())


def _last_attempts(simulations: list[object]) -> list[tuple[int, Object, int]]:
    """Return each simulation that counts, with its position and the number that it replaced.

    tau2-bench knows a trial by its task, number and seed, and runs again one that never ran.
    """
    trials: dict[tuple[str | None, ...], list[tuple[int, Object]]] = defaultdict(list)
    for position, simulation in enumerate(map(as_object, simulations), 1):
        task_id, trial = as_label(simulation.get("task_id")), as_label(simulation.get("trial"))
        trials[(task_id, trial) if task_id and trial else (str(position),)].append(
            (position, simulation)
        )
    kept = []
    for attempts in trials.values():
        attempts.sort(key=lambda attempt: as_text(attempt[1].get("start_time")) or "")
        ran = [one for one in attempts if one[1].get("termination_reason") != _INFRASTRUCTURE_ERROR]
        by_seed = {as_label(one[1].get("seed")) or one[0]: one for one in ran or attempts[-1:]}
        *others, last = by_seed.values()
        kept += [*((*one, 0) for one in others), (*last, len(attempts) - len(by_seed))]
    return sorted(kept, key=lambda one: one[0])


def _note_attempts(session: Session, replaced: int | None) -> None:
    if replaced:
        session.evidence["superseded"] = f"It replaced {replaced:,} earlier simulation(s)."


def _merged_info(results: Object, simulation: Object) -> Object:
    # Both have an `info`, and settings may point into either.
    return {"info": as_object(results.get("info")) | as_object(simulation.get("info"))}


def _lone_simulation(file: SessionFile, simulation: Object, line: int) -> Session:
    source = file.source
    session = _session(file, simulation, None, None, line)
    parent, _, folder = source.folder.rpartition("/")
    if len(source.records) == 1 and folder == _SIMULATIONS_FOLDER:
        _join_folder_run(session, parent, simulation)
        if session.trial is not None:
            session.retry_key = f"{session.session} seed {simulation.get('seed')}"
    elif len(source.records) == 1:
        move_to(session, folder_as_run(source.folder, "conversations"))
    file.apply_settings(session, simulation)
    return session


def _join_folder_run(session: Session, folder: str, simulation: Object) -> None:
    """Give a simulation's file and its entry in the index one key, so that they are one session."""
    name = as_label(simulation.get("id")) or session.session
    session.key = f"{PurePosixPath(folder, _SIMULATIONS_FOLDER)}#{name}#{session.session}"
    move_to(session, folder_as_run(folder, "results"))


def _session(
    file: SessionFile, simulation: Object, task: Object | None, model: str | None, line: int
) -> Session:
    session = file.trial(as_label(simulation["task_id"]) or "", simulation.get("trial"), line)
    session.model = model
    session.question = _instruction(task)
    file.set_start(session, simulation.get("start_time"))
    add_messages(file, session, simulation)
    session.scores = list(_reward_scores(simulation))
    if cost := as_float(simulation.get("agent_cost")):
        session.stated_totals["cost_usd"] = cost

    ending = as_label(simulation.get("termination_reason")) or ""
    session.end_reason, session.end_detail = _END_REASONS.get(ending), ending or None
    session.end_error = error_text(as_text(dig(simulation, "info.error")))
    if session.spans:
        root = session.spans[0]
        set_times(root, session.started_at, as_time(simulation.get("end_time")))
        if "error" in ending or ending == "context_window_exceeded":
            mark_error(root, as_label(dig(simulation, "info.error")) or ending, ending)
    if ending != _INFRASTRUCTURE_ERROR:
        reward = as_float(find(simulation, "reward_info.reward", "reward"))
        file.set_score(session, reward, "reward")
    if session.verdict is None:
        file.note(
            session,
            "The simulation has no reward or ended in an infrastructure error, so it is "
            "unscored. Run it again to count it.",
        )
        if ending != _INFRASTRUCTURE_ERROR:
            session.evidence["ungraded"] = "The simulation has no reward."
        elif "in evaluate_simulation" in str(dig(simulation, "info.error_traceback")):
            session.evidence["grader_never_ran"] = "The benchmark's evaluator raised an error."
    _note_attempts(session, as_int(simulation.get("hallucination_retries_used")))

    _set_tool_types(session, simulation)
    actions = _checked_actions(simulation)
    if actions is None and isinstance(dig(task, "evaluation_criteria"), dict):
        actions = objects_in(dig(task, "evaluation_criteria.actions"))
    if actions is not None:
        file.set_expected_steps(session, actions, _argument_rule)
    return session


def _set_tool_types(session: Session, simulation: Object) -> None:
    checks = objects_in(dig(simulation, "reward_info.action_checks"))
    types = {as_label(dig(check, "action.name")): check.get("tool_type") for check in checks}
    for span in session.spans:
        if span.kind == "TOOL" and types.get(span.name) in ("read", "think", "write"):
            span.is_read_only = types[span.name] != "write"


def _checked_actions(simulation: Object) -> list[Object] | None:
    """Return the actions that the benchmark scored against, or None if it never scored."""
    if checks := objects_in(dig(simulation, "reward_info.action_checks")):
        return [as_object(check.get("action")) for check in checks]
    note = dig(simulation, "reward_info.info.action.note")
    return [] if note == "No actions to evaluate" else None


def _contradicts_task(simulation: Object, tasks: dict[str | None, Object]) -> bool:
    checked = _checked_actions(simulation)
    task = tasks.get(as_label(simulation.get("task_id")))
    if checked is None or task is None:
        return False
    listed = objects_in(dig(task, "evaluation_criteria.actions"))
    return list(map(_signature, checked)) != list(map(_signature, listed))


def _signature(action: Object) -> tuple[object, Object]:
    return action.get("name"), as_object(action.get("arguments"))


def _argument_rule(action: Object) -> Object:
    # tau2 compares the keys in compare_args, or else those that the call itself passed.
    arguments = as_object(action.get("arguments"))
    if isinstance(keys := action.get("compare_args"), list):
        return {"args": arguments, "match": "exact", "keys": [str(key) for key in keys]}
    return {"args": arguments, "match": "superset"}


def _instruction(task: Object | None) -> str | None:
    instructions = dig(task, "user_scenario.instructions")
    if isinstance(instructions, dict):
        instructions = find(instructions, "reason_for_call", "task_instructions")
    return as_label(instructions or dig(task, "ticket"))


def _reward_scores(simulation: Object) -> Iterator[Score]:
    info = as_object(simulation.get("reward_info"))
    note = find(info, "info.note")
    yield from scores_of("reward", info.get("reward"), SOURCE, explanation=note)
    yield from scores_of("reward", as_object(info.get("reward_breakdown")), SOURCE)
    yield from scores_of("db_check", find(info, "db_check.db_match"), SOURCE)
    for key, (name, outcome, checked) in _CHECKS.items():
        for check in objects_in(info.get(key)):
            criterion, reason = _criterion(check.get(checked)), check.get("justification")
            yield from scores_of(
                name, check.get(outcome), SOURCE, criterion=criterion, explanation=reason
            )


def _criterion(checked: object) -> str | None:
    """Return what was checked as text, with an action or an assertion written as a call."""
    if isinstance(checked, dict):
        return f"{find(checked, 'name', 'func_name')}({as_text(checked.get('arguments') or {})})"
    return as_text(checked)


FORMAT = Format(SOURCE, recognises, read)
