"""Parse an OTLP export request, and convert its spans or log records to OTLP/JSON lines."""

import base64
import dataclasses
import json
import math
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, Literal

import msgspec
from google.protobuf import json_format
from google.protobuf.message import DecodeError, Message
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from opentelemetry.proto.trace.v1.trace_pb2 import SpanFlags

PROTOBUF, JSON = "application/x-protobuf", "application/json"

Signal = Literal["spans", "logs"]

_ID_BYTES = {"trace_id": 16, "span_id": 8, "parent_span_id": 8}
_REQUESTS = {"spans": ExportTraceServiceRequest, "logs": ExportLogsServiceRequest}
# The fields that lead from a request to its resources, their scopes and their members.
_NESTING = {
    "spans": ("resource_spans", "scope_spans", "spans"),
    "logs": ("resource_logs", "scope_logs", "log_records"),
}
_KNOWS_PARENT = SpanFlags.SPAN_FLAGS_CONTEXT_HAS_IS_REMOTE_MASK
_HAS_REMOTE_PARENT = SpanFlags.SPAN_FLAGS_CONTEXT_IS_REMOTE_MASK


@dataclasses.dataclass
class Export:
    """What is kept of one request. `lines` has a line of JSON for each trace id.

    A span's key is its trace's id and then its own. `trimmed` counts the spans that their SDK cut
    down, and `local_parent_keys` are of spans that the same process must send too.
    """

    lines: dict[bytes, bytes] = dataclasses.field(default_factory=dict)
    spans: int = 0
    rejected: int = 0
    trimmed: int = 0
    span_keys: set[bytes] = dataclasses.field(default_factory=set)
    local_parent_keys: set[bytes] = dataclasses.field(default_factory=set)


def read_export(body: bytes, content_type: str, signal: Signal) -> Export:
    """Parse a request's body. Raise ValueError, with the cause, if it is no such export."""
    export, (resources, scopes, members) = Export(), _NESTING[signal]
    traces: dict[bytes, list[dict[str, Any]]] = defaultdict(list)
    for batch in getattr(_parse(body, content_type, signal), resources):
        resource = _json_object(batch, scopes)
        for scoped in getattr(batch, scopes):
            scope = _json_object(scoped, members)
            by_trace = defaultdict(list)
            for member in getattr(scoped, members):
                if signal == "spans":
                    _count_span(member, export)
                if _has_valid_ids(member) and (signal == "spans" or _is_gen_ai_event(member)):
                    by_trace[member.trace_id].append(_json_object(member))
            for trace_id, own in by_trace.items():
                in_scope = scope | {_camel_case(members): own}
                traces[trace_id].append(resource | {_camel_case(scopes): [in_scope]})
    for trace_id, batches in traces.items():
        export.lines[trace_id] = msgspec.json.encode({_camel_case(resources): batches}) + b"\n"
    return export


def _count_span(span: Any, export: Export) -> None:
    if not _has_valid_ids(span):
        export.rejected += 1
        return
    export.spans += 1
    export.span_keys.add(span.trace_id + span.span_id)
    if span.parent_span_id and span.flags & (_KNOWS_PARENT | _HAS_REMOTE_PARENT) == _KNOWS_PARENT:
        export.local_parent_keys.add(span.trace_id + span.parent_span_id)
    holders = (span, *span.events)
    export.trimmed += bool(
        span.dropped_events_count or any(holder.dropped_attributes_count for holder in holders)
    )


def _is_gen_ai_event(record: Any) -> bool:
    """Return whether a log record is a GenAI event. Other logs are not ours to keep."""
    # Older SDKs name the event in an attribute.
    names = (pair.value.string_value for pair in record.attributes if pair.key == "event.name")
    name: str = record.event_name or next(names, "")
    return name.startswith("gen_ai.")


def _has_valid_ids(member: Any) -> bool:
    return _has_id(member, "trace_id") and _has_id(member, "span_id")


def _camel_case(field_name: str) -> str:
    first, *others = field_name.split("_")
    return first + "".join(others).title()


def _parse(body: bytes, content_type: str, signal: Signal) -> Message:
    request: Message = _REQUESTS[signal]()
    try:
        if content_type == PROTOBUF:
            request.ParseFromString(body)
            return request
        document = json.loads(body or b"{}")
        if not isinstance(document, dict):
            raise ValueError("it is not a JSON object")
        json_format.ParseDict(document, request, ignore_unknown_fields=True)
    except (DecodeError, json_format.ParseError, RecursionError) as error:
        raise ValueError(str(error)) from error
    for member in _members(request, signal):
        for holder in (member, *getattr(member, "links", ())):
            _restore_hex_ids(holder)
    return request


def _members(request: Message, signal: Signal) -> Iterator[Message]:
    resources, scopes, members = _NESTING[signal]
    for batch in getattr(request, resources):
        for scoped in getattr(batch, scopes):
            yield from getattr(scoped, members)


def _restore_hex_ids(holder: Message) -> None:
    """Repair the ids that OTLP/JSON wrote in hex and protobuf's parser read as base64."""
    for field, value in holder.ListFields():
        if (size := _ID_BYTES.get(field.name)) and len(value) * 2 == size * 3:
            setattr(holder, field.name, bytes.fromhex(base64.b64encode(value).decode()))


def _has_id(member: Any, name: str) -> bool:
    return len(value := getattr(member, name)) == _ID_BYTES[name] and any(value)


def _json_object(message: Message, left_out: str = "") -> dict[str, Any]:
    """Convert a message to OTLP/JSON. protobuf's own JSON would write the ids differently."""
    return {
        field.json_name: value.hex() if field.name in _ID_BYTES else _json_value(field, value)
        for field, value in message.ListFields()
        if field.name != left_out
    }


def _json_value(field: Any, value: Any) -> Any:
    if field.message_type:
        return _json_object(value) if isinstance(value, Message) else list(map(_json_object, value))
    if field.cpp_type in (field.CPPTYPE_INT64, field.CPPTYPE_UINT64):
        return str(value)
    if isinstance(value, float) and not math.isfinite(value):
        return json.dumps(value)  # "NaN", "Infinity" or "-Infinity"
    return value if isinstance(value, str | bytes | int | float) else list(value)
