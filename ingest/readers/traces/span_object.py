"""Parse one span as OTLP, the OpenTelemetry SDKs, Phoenix and span trees write it.

These differ mostly in the spelling of keys, and real files mix the spellings, so one parser takes
them all.
"""

from collections.abc import Iterator
from datetime import datetime
from functools import lru_cache
from typing import Any

from ...decode.values import EPOCH, as_float, as_label, as_text, end_of
from ...rows import Problem
from ..toolkit.fields import below, fields_of, first, flatten, unpacked
from ..toolkit.ids import UNNAMED
from ..toolkit.placeholders import is_missing, is_unset_time
from ..toolkit.times import iso_duration_ms, may_differ_by_zone, since_epoch, time_of
from .attributes import attributes_of
from .raw import Attributes, Event, RawSpan, Status, new_span, unreadable

NAME_KEYS = ("name", "spanname")
ATTRIBUTE_KEYS = ("attributes", "spanattributes")
KIND_KEYS = ("spankind", "spantype", "kind", "type")
_DROPPED_KEYS = ("droppedattributescount", "droppedeventscount")
_RESOURCE_KEYS = ("resource", "resourceattributes", "servicename", "projectname")
# For a span's start and end: its keys for a count of nanoseconds, and those for any other time.
_TIME_KEYS = (
    ("start", ("starttimeunixnano", "starttimens"), ("starttime", "startedat", "timestamp")),
    ("end", ("endtimeunixnano", "endtimens"), ("endtime", "endedat")),
)
_STATUSES: dict[str, Status] = {
    **dict.fromkeys(("ERROR", "2", "FAILED", "FAILURE"), "ERROR"),
    **dict.fromkeys(("OK", "1"), "OK"),
}


class StandardSpan(dict[str, Any]):
    """A span that has all of OTLP's fields and no others, under their names in snake case."""


def own_id(fields: dict[str, Any], key: str) -> Any:
    """Return the `spanid` or `traceid`, whether it stands in the span or in its context."""
    context = first(fields, "context", "spancontext")
    found = None if context is None else first(fields_of(unpacked(context)), key)
    return first(fields, f"context{key}", key) if found is None else found


def status_of(code: object) -> Status:
    """Return the status for 2, `STATUS_CODE_ERROR`, `StatusCode.ERROR`, `Error` and the like."""
    return _status_named(as_label(code) or "")


@lru_cache(maxsize=64)
def _status_named(label: str) -> Status:
    word = label.upper().removesuffix(".0").replace(".", "_").rpartition("_")[2]
    return _STATUSES.get(word, "UNSET")


def parse_span(
    value: dict[str, Any],
    line: int,
    *,
    resource: Attributes,
    trace_id: object = None,
    parent_id: str | None = None,
) -> Iterator[RawSpan | Problem]:
    """Yield a span's problems, then the span. It inherits the keyword arguments from its place."""
    if type(value) is StandardSpan and (plain := _plain_span(value, line, resource)):
        yield plain
        return
    fields = fields_of(value)
    name = as_label(first(fields, *NAME_KEYS)) or UNNAMED
    own_trace, own_span = own_id(fields, "traceid"), own_id(fields, "spanid")
    own_parent = parent_of(fields)
    span = new_span(
        name,
        trace_id if own_trace is None else own_trace,
        fields.get("id") if own_span is None else own_span,
        parent_id if own_parent is None else own_parent,
        line,
    )
    if isinstance(span, Problem):
        yield span
        return
    span.kind_hint = as_label(first(fields, *KIND_KEYS))
    span.is_cut = _says_dropped(fields)
    yield from _read_attributes(span, value, fields, resource)
    yield from _read_times(span, fields)
    if fields.get("events"):
        yield from _read_events(span, fields)
    _read_status(span, fields)
    yield span


def _plain_span(value: StandardSpan, line: int, resource: Attributes) -> RawSpan | None:
    """Return the span, sparing the search for other spellings, or None if anything is unusual."""
    if value["events"] or value["dropped_attributes_count"] or value["dropped_events_count"]:
        return None
    name = as_label(first(value, "name")) or UNNAMED
    span = new_span(name, value["trace_id"], value["span_id"], value["parent_span_id"], line)
    start = since_epoch(value["start_time_unix_nano"], per_microsecond=1000)
    end = since_epoch(value["end_time_unix_nano"], per_microsecond=1000)
    if isinstance(span, Problem) or not (start and end) or EPOCH in (start, end):
        return None
    span.started_at, span.ended_at, span.resource = start, end, resource
    span.kind_hint = as_label(first(value, "kind"))
    span.attributes = attributes_of(value["attributes"]) or {}
    _read_status(span, {"status": value["status"]})
    return span


def _says_dropped(fields: dict[str, Any]) -> bool:
    return any(map(as_float, filter(None, map(fields.get, _DROPPED_KEYS))))


def parent_of(fields: dict[str, Any]) -> Any:
    parent = first(fields, "parentspanid", "parentid", "parent", "parentspancontext")
    return first(fields_of(parent), "spanid") if isinstance(parent, dict) else parent


def _read_attributes(
    span: RawSpan, value: dict[str, Any], fields: dict[str, Any], inherited: Attributes
) -> Iterator[Problem]:
    attributes = attributes_of(first(fields, *ATTRIBUTE_KEYS))
    if attributes is None:
        yield unreadable("A span's attributes", "its kind and tokens may be missing", span.line)
    # Tables keep attributes in columns, and some writers put them beside the span's own fields.
    loose = {
        _attribute_name(key): member
        for key, member in value.items()
        if "." in key or key in ("metadata", "task_id", "trial")
    }
    span.attributes = flatten(loose) | (attributes or {}) if loose else attributes or {}
    span.resource = inherited
    if not loose and fields.keys().isdisjoint(_RESOURCE_KEYS):
        return

    resource = unpacked(first(fields, "resource", "resourceattributes"), is_lenient=True)
    own = attributes_of(fields_of(resource).get("attributes", resource)) or {}
    own |= below(loose, "resource.") | below(loose, "resource.attributes.")
    for key, field in (("service.name", "servicename"), ("project.name", "projectname")):
        if not is_missing(fields.get(field)):
            own.setdefault(key, fields[field])
    if own:
        span.resource = inherited | own


def _attribute_name(column: str) -> str:
    # Warehouses and spreadsheets change the case of column names.
    if column.startswith(("ATTRIBUTES.", "Attributes.")):
        column = column.lower()
    return column.removeprefix("attributes.")


def _read_times(span: RawSpan, fields: dict[str, Any]) -> Iterator[Problem]:
    times: list[datetime | None] = []
    as_written = []
    for edge, nanosecond_keys, other_keys in _TIME_KEYS:
        if (written := first(fields, *nanosecond_keys)) is not None:
            time = since_epoch(written, per_microsecond=1000) or time_of(written)
        else:
            time = time_of(written := first(fields, *other_keys))
        if is_unset_time(written):
            time = None
        elif time is None:
            effect = "its duration and its place in the order are unknown"
            yield unreadable(f"A span's {edge} time", effect, span.line)
        times.append(time)
        as_written.append(written)
    span.started_at, span.ended_at = times
    if may_differ_by_zone(*as_written):
        span.ended_at = None
    if span.started_at and span.ended_at:
        return
    span.duration_ms = _duration_ms(fields)
    span.ended_at = span.ended_at or end_of(span.started_at, span.duration_ms)
    if span.duration_ms is None and not is_unset_time(fields.get("duration")):
        message = "A span's duration has no unit, so it was left out. Write it as duration_ms."
        yield Problem(message, span.line, "warning")


def _duration_ms(fields: dict[str, Any]) -> float | None:
    for key, per_ms in (("durationms", 1), ("latencyms", 1), ("durationns", 1e6)):
        if (number := as_float(fields.get(key))) is not None:
            return number / per_ms
    return iso_duration_ms(fields.get("duration"))


def _read_events(span: RawSpan, fields: dict[str, Any]) -> Iterator[Problem]:
    events = unpacked(first(fields, "events"), is_lenient=True) or []
    if not isinstance(events, list):
        yield unreadable("A span's events", "its exception may be missing", span.line)
        return
    for event in map(fields_of, events):
        span.is_cut |= _says_dropped(event)
        attributes = attributes_of(event.get("attributes")) or {}
        span.events.append(Event(as_label(event.get("name")) or "", attributes))


def _read_status(span: RawSpan, fields: dict[str, Any]) -> None:
    status = unpacked(fields.get("status"))
    inner = fields_of(status)
    code = first(inner, "code", "statuscode") if isinstance(status, dict) else status
    span.status = status_of(code or first(fields, "statuscode", "statusstatuscode"))
    message = first(inner, "message", "description")
    span.status_message = as_text(message or first(fields, "statusmessage", "statusdescription"))
    error = first(fields, "error")
    if span.status == "UNSET" and error and str(error).lower() not in ("false", "none", "0"):
        span.status = "ERROR"
        span.status_message = span.status_message or (None if error is True else as_text(error))
