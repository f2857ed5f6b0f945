"""Turn the body of an OTLP request into spans, as OTLP/JSON writes them."""

import base64
import json
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import msgspec
from google.protobuf import json_format
from google.protobuf.message import DecodeError, Message
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

PROTOBUF, JSON = "application/x-protobuf", "application/json"

_ID_BYTES = {"trace_id": 16, "span_id": 8, "parent_span_id": 8}


@dataclass(frozen=True)
class Export:
    """The spans of one request. `lines` has, by trace id, a line of JSON with that trace's."""

    lines: dict[bytes, bytes]
    spans: int
    rejected: int


def read_export(body: bytes, content_type: str) -> Export:
    """Raises ValueError, with the cause, if the body is no export of spans."""
    request = _parse(body, content_type)
    traces: dict[bytes, list[dict[str, Any]]] = defaultdict(list)
    spans = rejected = 0
    for batch in request.resource_spans:
        resource = _without(batch, "scope_spans")
        for scoped in batch.scope_spans:
            scope = _without(scoped, "spans")
            by_trace = defaultdict(list)
            for span in scoped.spans:
                if _is_id(span.trace_id, 16) and _is_id(span.span_id, 8):
                    by_trace[span.trace_id].append(_without(span))
                    spans += 1
                else:
                    rejected += 1
            for trace_id, members in by_trace.items():
                traces[trace_id].append(resource | {"scopeSpans": [scope | {"spans": members}]})
    lines = {
        trace_id: msgspec.json.encode({"resourceSpans": batches}) + b"\n"
        for trace_id, batches in traces.items()
    }
    return Export(lines, spans, rejected)


def _parse(body: bytes, content_type: str) -> ExportTraceServiceRequest:
    request = ExportTraceServiceRequest()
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
    for batch in request.resource_spans:
        for span in (span for scoped in batch.scope_spans for span in scoped.spans):
            for holder in (span, *span.links):
                _restore_hex_ids(holder)
    return request


def _restore_hex_ids(holder: Message) -> None:
    """OTLP/JSON writes ids in hex, which protobuf's parser has just read as base64."""
    for field, value in holder.ListFields():
        if (size := _ID_BYTES.get(field.name)) and len(value) * 2 == size * 3:
            setattr(holder, field.name, bytes.fromhex(base64.b64encode(value).decode()))


def _is_id(value: bytes, size: int) -> bool:
    return len(value) == size and any(value)


def _without(message: Message, left_out: str = "") -> dict[str, Any]:
    """OTLP/JSON differs from protobuf's own JSON in its ids, so the library can't write it."""
    return {
        field.json_name: value.hex() if field.name in _ID_BYTES else _json_value(field, value)
        for field, value in message.ListFields()
        if field.name != left_out
    }


def _json_value(field: Any, value: Any) -> Any:
    if field.message_type:
        return _without(value) if isinstance(value, Message) else list(map(_without, value))
    if field.cpp_type in (field.CPPTYPE_INT64, field.CPPTYPE_UINT64):
        return str(value)
    if isinstance(value, float) and value - value != 0:
        return json.dumps(value)  # "NaN", "Infinity" or "-Infinity"
    return value if isinstance(value, str | bytes | int | float) else list(value)
