"""Decode OTLP/JSON that keeps to the protocol's schema, with each span's attributes as one object.

Most of an export is its attributes, which would otherwise be two dictionaries each.
"""

from typing import Any

import msgspec
from msgspec import UNSET, UnsetType
from msgspec.structs import asdict, astuple

from ...decode.strict_json import decode_strictly
from ...decode.values import WrittenFloat
from ..toolkit.fields import Object
from ..toolkit.placeholders import MISSING_TEXTS
from .attributes import any_value
from .span_object import StandardSpan


class _Message(msgspec.Struct, rename="camel", forbid_unknown_fields=True, gc=False):
    pass


class _Value(_Message):
    string_value: str | UnsetType = UNSET
    int_value: Any = UNSET
    bool_value: Any = UNSET
    double_value: Any = UNSET
    array_value: Any = UNSET
    kvlist_value: Any = UNSET
    bytes_value: Any = UNSET


class _Attribute(_Message):
    key: str
    value: _Value


class _Span(_Message):
    trace_id: Any = None
    span_id: Any = None
    parent_span_id: Any = None
    name: Any = None
    kind: Any = None
    start_time_unix_nano: Any = None
    end_time_unix_nano: Any = None
    attributes: list[_Attribute] = []
    events: Any = None
    status: Any = None
    dropped_attributes_count: Any = None
    dropped_events_count: Any = None
    dropped_links_count: Any = None
    links: Any = None
    flags: Any = None
    trace_state: Any = None


class _ScopeSpans(_Message):
    spans: list[_Span] = []
    scope: Any = None
    schema_url: Any = None


class _ResourceSpans(_Message):
    scope_spans: list[_ScopeSpans] = []
    resource: Any = None
    schema_url: Any = None


class _Export(_Message):
    resource_spans: list[_ResourceSpans]


_decode = msgspec.json.Decoder(_Export, float_hook=WrittenFloat).decode


def decode_export(data: bytes) -> Any:
    """Return a record that the reader takes just as it takes the plainly decoded one."""
    try:
        return {"resourceSpans": list(map(_batch, _decode(data).resource_spans))}
    except msgspec.ValidationError:
        return decode_strictly(data)


def _batch(batch: _ResourceSpans) -> Object:
    spans = [_span(span) for scope in batch.scope_spans for span in scope.spans]
    return {"resource": batch.resource, "scopeSpans": [{"spans": spans}]}


def _span(span: _Span) -> StandardSpan:
    members = {
        pair.key: _other(pair.value) if (text := pair.value.string_value) is UNSET else text
        for pair in span.attributes
    }
    if not members.keys().isdisjoint(MISSING_TEXTS):
        raise msgspec.ValidationError("An attribute has no key.")
    return StandardSpan(asdict(span), attributes=members)


def _other(value: _Value) -> Any:
    written = zip(value.__struct_encode_fields__, astuple(value), strict=True)
    return any_value({key: member for key, member in written if member is not UNSET})
