"""OTLP/JSON: one export, an array of them, the collector's JSON lines, and Tempo's older keys."""

from collections.abc import Iterator
from typing import Any

from ...rows import Problem, Recurrence, Row
from ...source import Format, Source
from ..toolkit.fields import fields_of, first
from .attributes import attributes_of
from .other_files import is_answer_or_chat
from .otlp_logs import logged_events
from .raw import Item, misshapen, unreadable
from .sessions import to_sessions
from .span_object import parse_span

_SCOPE_KEYS = ("scopespans", "instrumentationlibraryspans")
_OTHER_SIGNALS = ("resourcelogs", "resourcemetrics", "resourceprofiles")


def recognises(source: Source) -> bool:
    records = source.records if opens_with_other_signals(source) else source.records[:50]
    return any(_batches(v) is not None or any(logged_events(v, line)) for line, v in records)


def opens_with_other_signals(source: Source) -> bool:
    """A collector's file may open with any number of lines of metrics and logs."""
    return any(fields_of(value).keys() & _OTHER_SIGNALS for _, value in source.records[:1])


def read(source: Source) -> Iterator[Row]:
    return to_sessions(source, items(source))


def _batches(value: Any) -> Any:
    """An export's spans by resource, or None if this is no export."""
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
            events = list(logged_events(value, line))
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


FORMAT = Format("otlp", recognises, read)
