"""Read LangSmith's runs: from its SDK, its API and its bulk export, or as posted and patched."""

from collections.abc import Iterator

from ...decode.values import as_label, as_text
from ...rows import Problem
from ...source import RECORD_SUFFIXES, Source
from ..toolkit.fields import Object, as_object, dig, find, flatten, objects_in, unpacked
from ..toolkit.ids import TRACE_KEY, UNNAMED
from ..toolkit.placeholders import is_missing
from ..toolkit.scores import scores_of
from ..toolkit.times import time_of
from .raw import Attributes, Item, TraceHeader, more_pages, new_span
from .sessions import format_of_spans

_USAGE_KEYS = (
    *("outputs.usage_metadata", "outputs.generations.0.0.message.kwargs.usage_metadata"),
    *("outputs.generations.0.0.message.usage_metadata", "extra.metadata.usage_metadata"),
    *("outputs.llm_output.token_usage", "outputs.usage", "token_usage"),
)
_COUNTS = {
    "prompt_tokens": "prompt_tokens",
    "completion_tokens": "completion_tokens",
    "total_tokens": "total_tokens",
    "cached_input_tokens": "prompt_token_details.cache_read",
    "cache_creation_input_tokens": "prompt_token_details.cache_creation",
    "reasoning_tokens": "completion_token_details.reasoning",
}
_PACKED = (
    "inputs",
    "outputs",
    "extra",
    "feedback_stats",
    "prompt_token_details",
    "completion_token_details",
)


def recognises(source: Source) -> bool:
    runs = (run for record in source.sample(5) for run in _runs_in(record, None))
    return any(
        "run_type" in run and run.keys() & {"trace_id", "dotted_order", "parent_run_id"}
        for run in runs
    )


def _runs_in(record: Object, parent: Object | None) -> Iterator[Object]:
    for key in ("runs", "post", "patch"):
        for run in objects_in(record.get(key)):
            yield from _runs_in(run, None)
    if run_id := find(record, "id", "run_id"):
        inherited = (
            {"parent_run_id": parent["id"], "trace_id": parent.get("trace_id") or parent["id"]}
            if parent
            else {}
        )
        own = {key: value for key, value in record.items() if not is_missing(value)}
        run = inherited | own | {"id": run_id}
        yield run
        for child in objects_in(record.get("child_runs")):
            yield from _runs_in(child, run)


def _items(source: Source) -> Iterator[Item]:
    runs: dict[str, tuple[int, Object]] = {}
    for line, record in source.records:
        if not (found := list(_runs_in(as_object(record), None))):
            yield Problem("The record is not a run with an id. Mend or remove it.", line)
        for run in found:
            # A run is posted when it starts, and patched when it ends.
            runs.setdefault(str(run["id"]), (line, {}))[1].update(run)
        if dig(record, "cursors.next"):
            yield more_pages(line)
    for line, run in runs.values():
        yield from _span(run | {key: unpacked(run.get(key)) for key in _PACKED}, line)


def _span(run: Object, line: int) -> Iterator[Item]:
    name, parent = as_label(run.get("name")) or UNNAMED, run.get("parent_run_id")
    span = new_span(
        name, run.get("trace_id") or (None if parent else run["id"]), run["id"], parent, line
    )
    if isinstance(span, Problem):
        yield span
        return
    span.started_at, span.ended_at = time_of(run.get("start_time")), time_of(run.get("end_time"))
    span.status_message = as_text(run.get("error"))
    span.status = "ERROR" if span.status_message or run.get("status") == "error" else "UNSET"
    span.attributes = _attributes(run)
    # LangSmith adds up the usage of a run's children, so only a model's own is taken.
    cost = find(run, "total_cost", "costs.total_cost")
    if run.get("run_type") == "llm":
        counts = _counts(run)
        if counts and (details := as_object(run["prompt_token_details"])):
            counts["input_token_details"] = details
        span.usage = counts or as_object(find(run, *_USAGE_KEYS))
        span.attributes["llm.cost.total"] = cost or span.usage.get("total_cost")
    elif not parent:
        totals = {
            "trace.total_cost": cost,
            "trace.total_tokens": find(run, "total_tokens", "token_usage.total_tokens"),
        }
        yield TraceHeader(span.trace_id, totals, line)
    if run.get("run_type") == "chain" and parent:
        # A wrapper may hold the usage that its model's run lacks. The models count only that part.
        span.usage = _counts(run)
        span.attributes["llm.cost.total"] = cost
    yield span
    for key, stats in as_object(run["feedback_stats"]).items():
        value = dig(stats, "avg")
        label = next(iter(as_object(dig(stats, "values"))), None)
        place = {
            "session_key": TRACE_KEY + span.trace_id,
            "span_id": span.span_id if parent else None,
        }
        yield from scores_of(key, value, "LangSmith", label=label, line=line, **place)


def _counts(run: Object) -> Object:
    return {name: count for name, key in _COUNTS.items() if (count := dig(run, key))}


def _attributes(run: Object) -> Attributes:
    inputs = run["inputs"]
    if run.get("run_type") == "tool" and as_object(inputs).keys() == {"input"}:
        inputs = inputs["input"]
    own = {
        "langsmith.span.kind": run.get("run_type"),
        "langsmith.span.tags": run.get("tags"),
        "input.value": inputs,
        "output.value": run["outputs"],
        "model": find(run, "extra.invocation_params.model", "extra.invocation_params.model_name"),
        "project.name": find(run, "session_name", "extra.metadata.LANGSMITH_PROJECT"),
    }
    metadata = flatten({"metadata": find(run, "extra.metadata", "custom_metadata")})
    if example := run.get("reference_example_id"):
        own["benchmark.task_id"] = metadata.get("metadata.task_id") or example
    return metadata | {key: value for key, value in own.items() if value is not None}


FORMAT = format_of_spans("langsmith", recognises, _items, RECORD_SUFFIXES)
