"""Read OpenHands: an evaluation's `output.jsonl`, a list of events, or an SDK conversation."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator
from pathlib import PurePosixPath

from ...decode.values import as_answer, as_float, as_int, as_label, as_text
from ...rows import EndReason, Problem, Row, Session, Span
from ...source import Format, Source, stem_of
from ..toolkit.errors import MALFORMED_CALL, error_text, error_type_of
from ..toolkit.fields import Object, as_object, dig, find, objects_in
from ..toolkit.metadata import attributes_in
from ..toolkit.runs import folder_as_run, move_to, without_last
from ..toolkit.session_file import SessionFile
from ..toolkit.timeline import Timeline, reply_of
from ..toolkit.totals import set_stated_usage
from ..toolkit.usage import Usage
from ..toolkit.usage_objects import whole_usage
from .endings import infrastructure_error_in, note_if_never_ran
from .instances import set_instance, set_patch
from .openhands_events import add_events, is_event

_NO_EVENT = "No event shows this call. It may have condensed the history, or been malformed."

_VERDICT_KEYS = ("report.resolved", "test_result.report.resolved", "test_result.score")
_LIMITS: dict[str, EndReason] = {
    "reached maximum iteration|MaxIterationsReached": "step_limit",
    "reached maximum budget|MaxBudgetReached|ContextWindowExceed": "budget_limit",
}
# An evaluation that was stopped has only the files of its attempts, or of its errors.
_OUTPUT_FILE = re.compile(r"output(?:_errors|\.critic_attempt_\d+)?")
# Records of one instance that differ in any of these are trials, and not attempts.
_TRIAL_KEYS = ("trial", "seed", "sample", "epoch", "run_id")
_RUN_KEYS = ("metadata.llm_config.model", "metadata.llm.model", "metadata.eval_output_dir")


def recognises(source: Source) -> bool:
    sample = source.sample(5)
    if "events/" in "".join(source.companions):
        return any("execution_status" in state or "agent_status" in state for state in sample)
    is_event_list = len(sample) > 1 and all(map(is_event, sample))
    return not source.is_declared and (is_event_list or any(map(_is_output, sample)))


def _is_output(record: Object) -> bool:
    return record.keys() >= {"instance_id", "test_result", "history"}


def read(source: Source) -> Iterator[Row]:
    file = SessionFile(source)
    if any(map(_is_output, source.sample(5))):
        yield from _instances(file)
    else:
        yield _conversation(file)
    yield from file.problems()


def _instances(file: SessionFile) -> Iterator[Row]:
    # The SDK's benchmarks keep the attempts that crashed in a second file.
    errors = file.source.companion("output_errors.jsonl")
    records: list[tuple[int | None, Object]] = [
        (None, record)
        for _, record in (errors.records if errors else [])
        if _is_output(as_object(record))
    ]
    for line, record in file.source.records:
        if _is_output(as_object(record)):
            records.append((line, record))
        else:
            yield Problem("The record has no instance_id and history. Mend or remove it.", line)
    attempts = defaultdict(list)
    for key, entry in zip(_trial_keys(file.source, [r for _, r in records]), records, strict=True):
        attempts[key].append(entry)
    for key, entries in attempts.items():
        entries.sort(key=lambda entry: (entry[0] is not None, as_int(entry[1].get("attempt")) or 1))
        *earlier, (last_line, last) = entries
        session = _instance(file, last, last_line, key)
        if any(record == last for _, record in earlier):
            session.evidence["duplicate"] = "The instance's record stands in the file twice."
        if any(record != last for _, record in earlier) or (as_int(last.get("attempt")) or 1) > 1:
            session.evidence["superseded"] = "The instance was run again, and one attempt counts."
        yield session


def _trial_keys(source: Source, records: list[Object]) -> list[str]:
    """Return a key for each record, which the attempts of one trial share."""
    setting = source.options.traces.trial
    names = [*_TRIAL_KEYS, *([setting.attribute] if setting and setting.attribute else [])]
    runs = [[as_label(dig(record, key)) for key in _RUN_KEYS] for record in records]
    # The record of a crash has no metadata, so that tells runs apart only if there are several.
    is_one_run = len({tuple(run) for run in runs if any(run)}) < 2
    return [
        repr([as_label(r["instance_id"]), is_one_run or run, *(dig(r, name) for name in names)])
        for r, run in zip(records, runs, strict=True)
    ]


def _instance(file: SessionFile, record: Object, line: int | None, trial_key: str) -> Session:
    source, task_id = file.source, as_label(record["instance_id"])
    session = file.session(f"task-{task_id or ''}", line)
    session.session = task_id or session.session
    set_instance(session, task_id or "")
    if _OUTPUT_FILE.fullmatch(stem_of(source)):
        move_to(session, folder_as_run(source.folder, "output"))
        session.retry_key = trial_key
    session.model = as_label(find(record, "metadata.llm_config.model", "metadata.llm.model"))
    session.attributes = attributes_in(
        {
            "agent": dig(record, "metadata.agent_class") or "OpenHands",
            "attempt": record.get("attempt"),
        }
    )
    session.answer = as_answer(dig(record, "test_result.model_answer"))
    # The first versions kept the patch beside the result.
    holder = record if "git_patch" in record else as_object(record.get("test_result"))
    set_patch(session, holder, "git_patch")
    file.labeller(session, record).set("verdict", find(record, *_VERDICT_KEYS))
    # The first versions listed each action with its observation.
    pairs = (entry if isinstance(entry, list) else [entry] for entry in record["history"] or [])
    events = [event for pair in pairs for event in objects_in(pair)]
    _add_log(
        file, session, events, [as_object(record.get("metrics"))], as_text(record.get("error"))
    )
    file.apply_settings(session, record)
    return session


def _conversation(file: SessionFile) -> Session:
    source = file.source
    names = sorted(
        (name for name in source.companions if name.endswith(".json")),
        key=lambda name: (len(name), name),
    )
    state = source.sample(1)[0] if names else {}
    place = PurePosixPath(
        without_last(source.folder, "event_service") if names else source.path_without_suffix
    )
    session = file.session(place.name or "conversation", None)
    move_to(session, folder_as_run(str(place).rpartition("/")[0], "conversations"))
    session.model = as_label(dig(state, "agent.llm.model"))
    events = list(map(source.companion_object, names)) or [as_object(v) for _, v in source.records]
    by_use = as_object(find(state, "stats.usage_to_metrics", "stats.service_to_metrics"))
    status = as_label(find(state, "execution_status", "agent_status"))
    error = status if status in ("error", "stuck") else None if status else _last_error(events)
    _add_log(file, session, events, list(map(as_object, by_use.values())), error, may_be_fork=True)
    last = session.spans[-1] if session.spans else None
    has_replied = last is not None and (last.kind == "LLM" or last.name == "finish")
    has_ended = status == "finished" or (status in ("idle", "paused") and has_replied)
    if status and not error and not has_ended:
        session.end_reason, session.end_detail = None, status
    file.apply_settings(session, state)
    return session


def _last_error(events: list[Object]) -> str | None:
    """Return the error that ends a bare list of events, which has no status."""
    last = events[-1] if events else {}
    if dig(last, "extras.agent_state") == "error":
        return as_text(dig(last, "extras.reason")) or "error"
    return "error" if last.get("kind") == "ConversationErrorEvent" else None


def _add_log(
    file: SessionFile,
    session: Session,
    events: list[Object],
    metrics: list[Object],
    error: str | None,
    *,
    may_be_fork: bool = False,
) -> None:
    if events:
        timeline = Timeline(file, session)
        _add_metrics(timeline, add_events(timeline, events, may_be_fork=may_be_fork), metrics)
        timeline.finish()
        session.end_reason = "completed"
    if not error:
        return
    stated = next((e for e in reversed(events) if e.get("kind") == "ConversationErrorEvent"), {})
    session.end_error = error_text(as_text(stated.get("detail")) or error)
    error = as_label(stated.get("code")) or error
    limit = next((end for words, end in _LIMITS.items() if re.search(words, error)), None)
    cause = None if limit else infrastructure_error_in(error)
    session.end_reason = limit or ("infrastructure" if cause else "crashed")
    session.end_detail = cause or error_type_of(error) or (error if error.isalpha() else None)
    # The harness drops the history of an instance that crashed, however far it had come.
    if events and not session.stated_totals:
        note_if_never_ran(session)


def _add_metrics(
    timeline: Timeline, replies: list[tuple[str | None, Span]], metrics: list[Object]
) -> None:
    """Give the replies their usage. `metrics` has an object a role, such as agent or condenser."""
    roles = [
        (objects_in(used.get("token_usages")) or objects_in(used.get("response_latencies")), used)
        for used in metrics
    ]
    known = {as_label(call.get("response_id")) for calls, _ in roles for call in calls}
    closing = {span.turn for span in timeline.session.spans if span.name == "finish"}
    by_id: dict[str | None, deque[Span]] = defaultdict(deque)
    for reply_id, span in replies:
        # Some replies go by their order: before the SDK, one in plain words had no id, and under
        # ACP a turn's usage has the session's id, while its closing `finish` has a made-up one.
        if reply_id and (reply_id in known or span.turn not in closing):
            by_id[reply_id].append(span)
        elif not span.total_tokens and span.error_type in (None, MALFORMED_CALL):
            by_id[None].append(span)
    for calls, used in roles:
        costs = [cost.get("cost") for cost in objects_in(used.get("costs"))]
        for place, call in enumerate(calls):
            if waiting := by_id[as_label(call.get("response_id"))] or by_id[None]:
                span = waiting.popleft()
            else:
                span = timeline.add_reply(reply_of(None), model=as_label(call.get("model")))
                span.annotations = _NO_EVENT
            if total := _tokens(call):
                timeline.set_usage(span, _usage(call, total))
            if len(costs) == len(calls):
                span.cost_usd = as_float(costs[place])
    tokens = sum(_tokens(as_object(used.get("accumulated_token_usage"))) for used in metrics)
    cost = sum(as_float(used.get("accumulated_cost")) or 0 for used in metrics)
    set_stated_usage(timeline.session, Usage(total=tokens or None, cost_usd=cost))


def _tokens(usage: Object) -> int:
    keys = ("prompt_tokens", "completion_tokens", "cache_read_tokens", "cache_write_tokens")
    prompt, completion, read, written = (as_int(usage.get(key)) or 0 for key in keys)
    # An ACP server counts its cache beside the prompt, which the SDK tells by their sizes too.
    return prompt + completion + (read + written if read > prompt else 0)


def _usage(call: Object, total: int) -> Object:
    return whole_usage(
        call.get("prompt_tokens"),
        call.get("completion_tokens"),
        call.get("cache_read_tokens"),
        cache_creation_input_tokens=call.get("cache_write_tokens"),
        reasoning_tokens=call.get("reasoning_tokens"),
        total_tokens=total,
    )


FORMAT = Format("OpenHands", recognises, read)
