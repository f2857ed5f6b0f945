"""tau2-bench results: one file, or `results.json` beside a folder with a file a simulation."""

from collections.abc import Iterator
from pathlib import PurePosixPath

from ...rows import Problem, Row, Session, Task
from ...source import Format, Source
from ...values import as_float, as_label, as_time
from .fields import Object, as_list, as_object, dig, first, objects_in
from .sessions import SessionFile
from .spans import mark_error, set_times

_SIMULATIONS_FOLDER = "simulations"
_NEVER_RAN = "infrastructure_error"


def recognises(source: Source) -> bool:
    return not source.is_declared and any(
        _is_results(record) or _is_simulation(record) for record in source.sample()
    )


def _is_results(record: Object) -> bool:
    if "tasks" in record and "environment_info" in as_object(record.get("info")):
        return True
    return any(map(_is_simulation, objects_in(record.get("simulations"))))


def _is_simulation(record: Object) -> bool:
    return {"task_id", "termination_reason", "reward_info"} <= record.keys() or (
        {"task_id", "termination_reason", "ticks"} <= record.keys()
    )


def read(source: Source) -> Iterator[Row]:
    file = SessionFile(source)
    for line, record in source.records:
        if _is_results(as_object(record)):
            yield from _read_results(file, record, line)
        elif as_label(first(record, "task_id")):
            yield _lone_simulation(file, record, line)
        else:
            yield Problem("The simulation has no task_id, so it was skipped. Add one.", line)
    yield from file.problems()


def _read_results(file: SessionFile, results: Object, line: int) -> Iterator[Row]:
    source = file.source
    domain = as_label(dig(results, "info.environment_info.domain_name"))
    dataset = f"tau2-{domain}" if domain else source.path_without_suffix
    model = as_label(first(results, "info.audio_native_config.model", "info.agent_info.llm"))
    is_index = not results.get("simulations")
    simulations = as_list(results.get("simulation_index" if is_index else "simulations"))
    if not simulations:
        yield Problem("The results list no simulations. Let the run finish.", line, "warning")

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

    questions: dict[str, str | None] = {}
    for position, simulation in enumerate(simulations, 1):
        if (task_id := as_label(first(as_object(simulation), "task_id"))) is None:
            message = f"Simulation {position} has no task_id, so it was skipped. Add one."
            yield Problem(message, line)
            continue
        session = _session(file, simulation, tasks.get(task_id), model, line)
        session.project, session.dataset = domain, dataset
        if is_index:
            _join_folder_run(session, source.folder, simulation)
        file.apply_settings(session, results | simulation | _merged_info(results, simulation))
        questions.setdefault(session.task_id or task_id, session.question)
        yield session
    yield from (Task(dataset, task_id, question) for task_id, question in questions.items())


def _merged_info(results: Object, simulation: Object) -> Object:
    """Both have an `info`, and settings may point into either."""
    return {"info": as_object(results.get("info")) | as_object(simulation.get("info"))}


def _lone_simulation(file: SessionFile, simulation: Object, line: int) -> Session:
    source = file.source
    session = _session(file, simulation, None, None, line)
    parent, _, folder = source.folder.rpartition("/")
    if len(source.records) == 1 and folder == _SIMULATIONS_FOLDER:
        _join_folder_run(session, parent, simulation)
    elif len(source.records) == 1:
        session.run, session.run_source = source.folder or "conversations", source.folder
    file.apply_settings(session, simulation)
    return session


def _join_folder_run(session: Session, folder: str, simulation: Object) -> None:
    """One key joins the index's domain and model to the messages in the simulation's file."""
    name = as_label(simulation.get("id")) or session.session
    session.key = f"{PurePosixPath(folder, _SIMULATIONS_FOLDER)}#{name}#{session.session}"
    session.run, session.run_source = folder or "results", folder


def _session(
    file: SessionFile, simulation: Object, task: Object | None, model: str | None, line: int
) -> Session:
    session = file.trial(as_label(simulation["task_id"]) or "", simulation.get("trial"), line)
    session.model = model
    session.question = _instruction(task)
    file.set_start(session, simulation.get("start_time"))
    messages = as_list(simulation.get("messages")) or _tick_messages(simulation.get("ticks"))
    file.add_spans(session, messages)

    ending = as_label(simulation.get("termination_reason")) or ""
    if session.spans:
        root = session.spans[0]
        set_times(root, session.started_at, as_time(simulation.get("end_time")))
        if "error" in ending or ending == "context_window_exceeded":
            mark_error(root, as_label(dig(simulation, "info.error")) or ending, ending)
    if ending != _NEVER_RAN:
        reward = as_float(first(simulation, "reward_info.reward", "reward"))
        file.set_score(session, reward, "reward")
    if session.verdict is None:
        file.note(
            session,
            "The simulation has no reward or ended in an infrastructure error, so it is "
            "unscored. Run it again to count it.",
        )

    actions = _checked_actions(simulation)
    if actions is None and isinstance(dig(task, "evaluation_criteria"), dict):
        actions = objects_in(dig(task, "evaluation_criteria.actions"))
    if actions is not None:
        file.set_expected_steps(session, actions, _argument_rule)
    return session


def _tick_messages(ticks: object) -> Iterator[Object]:
    """Voice runs log time slices. Speech has no turns there, so only the tool calls are taken."""
    for tick in objects_in(ticks):
        for side, role in (("user", "user"), ("agent", "assistant")):
            calls = tick.get(f"{side}_tool_calls") or dig(tick, f"{side}_chunk.tool_calls")
            yield {"role": role, "tool_calls": calls} if calls else {"role": "user"}
            for reply in objects_in(tick.get(f"{side}_tool_results")):
                yield reply | {"role": "tool"}


def _checked_actions(simulation: Object) -> list[Object] | None:
    """The actions that the benchmark scored against. None when it stopped before scoring."""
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
    """tau2 compares the keys in compare_args, or else those that the call itself passed."""
    arguments = as_object(action.get("arguments"))
    if isinstance(keys := action.get("compare_args"), list):
        return {"args": arguments, "match": "exact", "keys": [str(key) for key in keys]}
    return {"args": arguments, "match": "superset"}


def _instruction(task: Object | None) -> str | None:
    instructions = dig(task, "user_scenario.instructions")
    if isinstance(instructions, dict):
        instructions = first(instructions, "reason_for_call", "task_instructions")
    return as_label(instructions or dig(task, "ticket"))


FORMAT = Format("tau2-bench", recognises, read)
