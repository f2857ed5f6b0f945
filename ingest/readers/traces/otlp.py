"""Read OTLP/JSON spans and logs: an export, an array, the collector's lines, or Tempo's form."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from ...decode.values import as_int, as_label
from ...rows import Problem, Recurrence
from ...source import Source
from ..toolkit.fields import as_object, fields_of, first, objects_in, unpacked
from ..toolkit.ids import span_id_of, trace_id_of
from .attributes import any_value, attributes_of
from .other_files import is_answer_or_chat
from .raw import Event, Item, LoggedEvent, misshapen, unreadable
from .sessions import format_of_spans
from .span_object import parse_span

_SCOPE_KEYS = ("scopespans", "instrumentationlibraryspans")
_OTHER_SIGNALS = ("resourcelogs", "resourcemetrics", "resourceprofiles")


def recognises(source: Source) -> bool:
    records = source.records if opens_with_other_signals(source) else source.records[:50]
    return any(_batches(v) is not None or any(_logged_events(v, line)) for line, v in records)


def opens_with_other_signals(source: Source) -> bool:
    """Return whether the file opens with metrics or logs, as a collector's may for many lines."""
    return any(fields_of(value).keys() & _OTHER_SIGNALS for _, value in source.records[:1])


def _batches(value: Any) -> Any:
    """Return an export's spans by resource, or None if this is no export."""
    fields = fields_of(value)
    if is_answer_or_chat(fields):
        return None
    if not fields.keys().isdisjoint(_SCOPE_KEYS):
        return [value]
    # Jaeger's v3 API wraps an export in `result`, and Tempo's v2 API in `trace`.
    for holder in (fields, *(fields_of(fields.get(key)) for key in ("result", "trace", "data"))):
        if "resourcespans" in holder:
            return holder["resourcespans"] or []
        batches = holder.get("batches")
        if isinstance(batches, list) and any(fields_of(b).keys() & _SCOPE_KEYS for b in batches):
            return batches
    return None


def items(source: Source) -> Iterator[Item]:
    lines_of_other_signals = []
    for line, value in source.records:
        if (batches := _batches(value)) is not None:
            for batch in _objects(batches, "resourceSpans", line):
                yield from [batch] if isinstance(batch, Problem) else _read_batch(batch, line)
        elif fields_of(value).keys() & _OTHER_SIGNALS:
            events = list(_logged_events(value, line))
            yield from filter(None, events)
            if not events or None in events:
                lines_of_other_signals.append(line)
        else:
            yield misshapen("The record", 'an export like {"resourceSpans": [...]}', line)
    if count := len(lines_of_other_signals):
        once = Recurrence("other signals", count, _about_other_signals)
        yield Problem(_about_other_signals(count), lines_of_other_signals[0], "info", once)


def _about_other_signals(count: int) -> str:
    return f"Only spans and their messages are read. Exports of other logs and metrics: {count}."


def _read_batch(batch: dict[str, Any], line: int) -> Iterator[Item]:
    fields = fields_of(batch)
    resource = attributes_of(fields_of(fields.get("resource")).get("attributes"))
    if resource is None:
        yield unreadable("A resource's attributes", "its service name is missing", line)
    # Exporters of the time of the renaming write both keys, one of them empty.
    scopes = first(fields, _SCOPE_KEYS[0]) or first(fields, _SCOPE_KEYS[1])
    if scopes is None and "spans" in fields:
        scopes = [batch]
    for scope in _objects(scopes, "scopeSpans", line):
        if isinstance(scope, Problem):
            yield scope
            continue
        for span in _objects(fields_of(scope).get("spans"), "spans", line):
            if isinstance(span, Problem):
                yield span
            else:
                yield from parse_span(span, line, resource=resource or {})


def _objects(listed: Any, key: str, line: int) -> Iterator[dict[str, Any] | Problem]:
    if isinstance(listed, list):
        for item in listed:
            yield (
                item
                if isinstance(item, dict)
                else misshapen(f"An item of {key}", "an object", line)
            )
    elif listed is not None:
        yield misshapen(f"The value of {key}", "a list", line)


def _logged_events(export: Any, line: int) -> Iterator[LoggedEvent | None]:
    """Yield the `gen_ai` event of each log record, or None for a record that is no span's event."""
    # OpenTelemetry's own instrumentations send a call's messages as log records.
    for batch in objects_in(fields_of(export).get("resourcelogs")):
        for scope in objects_in(fields_of(batch).get("scopelogs")):
            for record in objects_in(fields_of(scope).get("logrecords")):
                yield _logged_event(fields_of(record), line)


def _logged_event(record: dict[str, Any], line: int) -> LoggedEvent | None:
    attributes = attributes_of(record.get("attributes")) or {}
    name = as_label(record.get("eventname")) or as_label(attributes.get("event.name")) or ""
    trace_id = span_id = None
    with suppress(ValueError):
        trace_id, span_id = trace_id_of(record.get("traceid")), span_id_of(record.get("spanid"))
    if not (name.startswith("gen_ai.") and trace_id and span_id):
        return None
    body = as_object(unpacked(any_value(record.get("body"))))
    time = first(record, "timeunixnano", "observedtimeunixnano")
    nanoseconds = int(time) if isinstance(time, str) and time.isdecimal() else as_int(time)
    return LoggedEvent(trace_id, span_id, Event(name, attributes | body), line, nanoseconds or 0)


FORMAT = format_of_spans("otlp", recognises, items)
