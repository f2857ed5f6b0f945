"""Read OpenHands: an evaluation's `output.jsonl`, a list of events, or an SDK conversation."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from ...decode.values import as_answer, as_float, as_int, as_label, as_text
from ...rows import EndReason, Problem, Row, Session, Span
from ...source import Format, Source
from ..toolkit.errors import error_type_of
from ..toolkit.fields import Object, as_object, dig, find, objects_in
from ..toolkit.metadata import attributes_in
from ..toolkit.runs import folder_as_run, move_to
from ..toolkit.session_file import SessionFile
from ..toolkit.timeline import Timeline, reply_of
from ..toolkit.totals import set_stated_usage
from ..toolkit.usage import Usage, whole_usage
from .instances import set_instance
from .openhands_events import add_events, is_event

_NO_EVENT = "No event shows this call. It may have condensed the history, or been malformed."

_VERDICT_KEYS = ("report.resolved", "test_result.report.resolved", "test_result.score")
_LIMITS: dict[str, EndReason] = {
    "reached maximum iteration|MaxIterationsReached": "step_limit",
    "reached maximum budget|MaxBudgetReached|ContextWindowExceed": "budget_limit",
}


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
    done = set()
    for line, record in file.source.records:
        if _is_output(as_object(record)):
            done.add(as_label(record["instance_id"]))
            yield _instance(file, record, line)
        else:
            yield Problem("The record has no instance_id and history. Mend or remove it.", line)
    # The SDK's benchmarks keep the instances that failed in every attempt in a second file.
    errors = file.source.companion("output_errors.jsonl")
    failed = {
        as_label(r["instance_id"]): r
        for _, r in (errors.records if errors else [])
        if _is_output(as_object(r))
    }
    yield from (
        _instance(file, record, None) for name, record in failed.items() if name not in done
    )


def _instance(file: SessionFile, record: Object, line: int | None) -> Session:
    source = file.source
    session = file.trial(as_label(record["instance_id"]) or "", None, line)
    session.session = session.task_id or session.session
    set_instance(session, session.task_id)
    if PurePosixPath(source.path_without_suffix).name == "output":
        move_to(session, folder_as_run(source.folder, "output"))
    session.model = as_label(find(record, "metadata.llm_config.model", "metadata.llm.model"))
    session.attributes = attributes_in(
        {
            "agent": dig(record, "metadata.agent_class") or "OpenHands",
            "attempt": record.get("attempt"),
        }
    )
    session.answer = as_answer(dig(record, "test_result.model_answer"))
    session.has_empty_patch = not dig(record, "test_result.git_patch")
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
    place = PurePosixPath(source.folder if names else source.path_without_suffix)
    session = file.session(place.name or "conversation", None)
    move_to(session, folder_as_run(str(place).rpartition("/")[0], "conversations"))
    session.model = as_label(dig(state, "agent.llm.model"))
    events = list(map(source.companion_object, names)) or [as_object(v) for _, v in source.records]
    by_use = as_object(find(state, "stats.usage_to_metrics", "stats.service_to_metrics"))
    status = as_label(find(state, "execution_status", "agent_status"))
    error = None if status in (None, "finished", "idle", "paused") else status
    _add_log(file, session, events, list(map(as_object, by_use.values())), error)
    file.apply_settings(session, state)
    return session


def _add_log(
    file: SessionFile,
    session: Session,
    events: list[Object],
    metrics: list[Object],
    error: str | None,
) -> None:
    if events:
        timeline = Timeline(file, session)
        replies = add_events(timeline, events)
        _add_metrics(timeline, replies, metrics)
        timeline.finish()
    last_error = next(
        (e for e in reversed(events) if e.get("kind") == "ConversationErrorEvent"), {}
    )
    if error == "error" or (error and last_error):
        error = as_label(last_error.get("code")) or error
    limit = next((end for words, end in _LIMITS.items() if re.search(words, error or "")), None)
    session.end_reason = limit or ("crashed" if error or not events else "completed")
    session.end_detail = error_type_of(error) or (error if error and error.isalpha() else None)


FORMAT = Format("OpenHands", recognises, read)


def _add_metrics(
    timeline: Timeline, replies: list[tuple[str | None, Span]], metrics: list[Object]
) -> None:
    """Give the replies their usage. `metrics` has an object a role, such as agent or condenser."""
    # Before the SDK, a reply in plain words had no id, so such replies go by their order.
    unnamed = [span for reply_id, span in replies if not reply_id and not span.total_tokens]
    by_id = dict(replies)
    for used in metrics:
        calls = objects_in(used.get("token_usages")) or objects_in(used.get("response_latencies"))
        costs = [cost.get("cost") for cost in objects_in(used.get("costs"))]
        for place, call in enumerate(calls):
            span = by_id.get(as_label(call.get("response_id")) or "") or (
                unnamed and unnamed.pop(0)
            )
            if not span:
                span = timeline.add_reply(reply_of(None), model=as_label(call.get("model")))
                span.annotations = _NO_EVENT
            if _tokens(call):
                timeline.set_usage(span, _usage(call))
            if len(costs) == len(calls):
                span.cost_usd = as_float(costs[place])
    tokens = sum(_tokens(as_object(used.get("accumulated_token_usage"))) for used in metrics)
    cost = sum(as_float(used.get("accumulated_cost")) or 0 for used in metrics)
    set_stated_usage(timeline.session, Usage(total=tokens or None, cost_usd=cost))


def _tokens(usage: Object) -> int:
    return sum(as_int(usage.get(key)) or 0 for key in ("prompt_tokens", "completion_tokens"))


def _usage(call: Object) -> Object:
    return whole_usage(
        call.get("prompt_tokens"),
        call.get("completion_tokens"),
        call.get("cache_read_tokens"),
        cache_creation_input_tokens=call.get("cache_write_tokens"),
        reasoning_tokens=call.get("reasoning_tokens"),
        total_tokens=_tokens(call),
    )
