"""OTLP log records, in which OpenTelemetry's own instrumentations send a call's messages."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from ...decode.values import as_int, as_label
from ..toolkit.fields import as_object, fields_of, first, objects_in, unpacked
from ..toolkit.ids import span_id_of, trace_id_of
from .attributes import any_value, attributes_of
from .raw import Event, LoggedEvent


def logged_events(export: Any, line: int) -> Iterator[LoggedEvent | None]:
    """One item for each log record: None for one that is no `gen_ai` event of a span."""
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
