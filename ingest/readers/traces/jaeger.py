"""Read Jaeger's JSON, as its UI downloads it and its query API and storage return it."""

from collections.abc import Iterator
from typing import Any

from ...decode.values import as_float, as_label, as_text, end_of
from ...rows import Problem
from ...source import Source
from ..toolkit.fields import fields_of, first, is_true
from ..toolkit.ids import UNNAMED
from ..toolkit.placeholders import is_unset_time
from ..toolkit.times import since_epoch
from .attributes import attributes_of
from .other_files import is_answer_or_chat
from .raw import Event, Item, misshapen, new_span, unreadable
from .sessions import format_of_spans
from .span_object import status_of


def recognises(source: Source) -> bool:
    return any(
        {"operationname", "spanid"} <= fields_of(span).keys()
        for record in source.sample()
        if not is_answer_or_chat(fields_of(record))
        for trace in _traces(record)[:50]
        for span in (_spans(trace) or [])[:50]
    )


def _traces(record: Any) -> list[Any]:
    traces = fields_of(record).get("data")
    return traces if isinstance(traces, list) else [record]


def _spans(trace: Any) -> list[Any] | None:
    fields = fields_of(trace)
    spans = [trace] if "operationname" in fields else fields.get("spans")
    return spans if isinstance(spans, list) else None


def items(source: Source) -> Iterator[Item]:
    for line, record in source.records:
        if errors := fields_of(record).get("errors"):
            said = (as_text(errors) or "")[:200]
            yield Problem(f"Jaeger could not return everything: {said}. Export it again.", line)
        for trace in _traces(record):
            if (spans := _spans(trace)) is None:
                yield misshapen("A trace", 'an object like {"spans": [...]}', line)
            for span in spans or []:
                yield from _read_span(fields_of(span), fields_of(trace), line)


def _read_span(fields: dict[str, Any], trace: dict[str, Any], line: int) -> Iterator[Item]:
    name = as_label(fields.get("operationname")) or UNNAMED
    trace_id = first(fields, "traceid") or trace.get("traceid")
    span = new_span(name, trace_id, fields.get("spanid"), _parent(fields, trace_id), line)
    if isinstance(span, Problem):
        yield span
        return
    tags = attributes_of(fields.get("tags"))
    if tags is None:
        yield unreadable("A span's tags", "its kind and tokens may be missing", line)
    span.attributes = tags = tags or {}

    processes = trace.get("processes")
    listed = processes.get(str(fields.get("processid"))) if isinstance(processes, dict) else None
    process = fields_of(fields.get("process") or listed)
    span.resource = attributes_of(process.get("tags")) or {}
    span.resource["service.name"] = process.get("servicename")

    if not is_unset_time(fields.get("starttime")):
        span.started_at = since_epoch(fields["starttime"], per_microsecond=1)
        if span.started_at is None:
            yield unreadable("A span's startTime", "its place in the order is unknown", line)
    if (microseconds := as_float(fields.get("duration"))) is not None:
        span.duration_ms = microseconds / 1000
        span.ended_at = end_of(span.started_at, span.duration_ms)

    span.status = "ERROR" if is_true(tags.get("error")) else status_of(tags.get("otel.status_code"))
    span.status_message = as_text(first(tags, "otel.status_description", "error.message"))
    logs = fields.get("logs")
    span.events = [_event(log) for log in logs] if isinstance(logs, list) else []
    yield span


def _parent(fields: dict[str, Any], trace_id: object) -> Any:
    """Return the parent's id: CHILD_OF, else FOLLOWS_FROM. One in another trace is only a link."""
    references = fields.get("references")
    within = [
        reference
        for reference in map(fields_of, references if isinstance(references, list) else [])
        if reference.get("traceid") in (None, trace_id)
    ]
    within.sort(key=lambda reference: reference.get("reftype") == "FOLLOWS_FROM")
    return within[0].get("spanid") if within else fields.get("parentspanid")


def _event(log: Any) -> Event:
    values = attributes_of(fields_of(log).get("fields")) or {}
    if values.get("event") == "error":  # OpenTracing's spelling of an exception
        return Event(
            "exception",
            {
                "exception.type": values.get("error.kind"),
                "exception.message": first(values, "message", "error.object"),
            },
        )
    name = "exception" if "exception.type" in values else as_label(values.get("event"))
    return Event(name or "", values)


FORMAT = format_of_spans("jaeger", recognises, items)
