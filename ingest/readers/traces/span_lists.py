"""Read span trees and OpenTelemetry SDK dumps, and find spans in lists, envelopes or each other."""

from collections.abc import Iterable, Iterator
from itertools import count
from typing import Any, NamedTuple

from ...decode.line_chunks import NotStreamable
from ...decode.record import Record
from ...source import RECORD_SUFFIXES, Source
from ..toolkit.fields import fields_of, first, flatten, unpacked
from ..toolkit.ids import trace_id_of
from ..toolkit.placeholders import is_missing
from .attributes import attributes_of
from .other_files import is_answer_or_chat
from .raw import Attributes, Item, RawSpan, TraceHeader, misshapen, more_pages
from .sessions import format_of_spans
from .span_object import ATTRIBUTE_KEYS, NAME_KEYS, own_id, parent_of, parse_span

_CHILD_KEYS = ("childspans", "children", "spans")
_ENVELOPE_KEYS = ("spans", "rootspans", "rootspan", "root", "traces", "trace", "data")
_OBJECTS_SAMPLED = 200
# Logs and score tables have span ids too, but none of these.
_SIGNS = (*ATTRIBUTE_KEYS, "spankind", "kind", "childspans", "children", "parentspanid", "parentid")


class _Place(NamedTuple):
    resource: Attributes
    trace_id: object = None
    parent_id: str | None = None


def sample_spans(records: list[Record]) -> Iterator[dict[str, Any]]:
    """Yield the fields of the first few spans, or none if the file holds answers or chats."""
    pending = [value for _, value in records[:_OBJECTS_SAMPLED]][::-1]
    spans = []
    for _ in range(_OBJECTS_SAMPLED):
        if not pending:
            break
        value = unpacked(pending.pop())
        if is_answer_or_chat(fields := fields_of(value)):
            return
        if _is_span(fields):
            spans.append(fields)
        else:
            pending += (_contents(value, fields) or [])[:_OBJECTS_SAMPLED][::-1]
    yield from spans


def listed_spans(source: Source) -> Iterator[Item]:
    return read_spans(source, source.records)


def read_spans(source: Source, records: Iterable[Record]) -> Iterator[Item]:
    tree_numbers = count(1)
    for line, record in records:
        pending = [(record, _Place({}))]
        while pending:
            value, place = pending.pop()
            value = unpacked(value)  # `to_json()` gives text, which often gets dumped as it is
            fields = fields_of(value)
            contents = None if _is_span(fields) else _contents(value, fields)
            if contents is not None:
                place = _place_in_envelope(fields, place)
                yield from _read_envelope(value, fields, place, line)
            elif isinstance(value, dict):
                children = unpacked(first(fields, *_CHILD_KEYS)) or []
                if not isinstance(children, list):
                    yield misshapen("The field for a span's children", "a list", line)
                    children = []
                # A flat list may name each span's children by their ids.
                contents = [child for child in children if not isinstance(child, str)]
                if _is_tree_without_trace_id(fields, place):
                    if not source.part.is_whole:
                        raise NotStreamable("its trees have no trace ids, and go by their order")
                    place = place._replace(trace_id=f"{source.path}#{next(tree_numbers)}")
                for item in parse_span(value, line, **place._asdict()):
                    if isinstance(item, RawSpan):
                        place = _Place(item.resource, item.trace_id, item.span_id)
                    yield item
            else:
                yield misshapen("A span", "an object", line)
                continue
            pending += ((member, place) for member in reversed(contents))


def _is_span(fields: dict[str, Any]) -> bool:
    is_named = not fields.keys().isdisjoint(NAME_KEYS)
    if own_id(fields, "spanid") is not None:
        return is_named or not fields.keys().isdisjoint(ATTRIBUTE_KEYS)
    if not is_named:
        return False
    # A bare `id` is too common to go by, and a trace's envelope may have one.
    has_attributes = not fields.keys().isdisjoint(ATTRIBUTE_KEYS)
    return "id" in fields and "starttime" in fields and has_attributes and "spans" not in fields


def _is_tree_without_trace_id(fields: dict[str, Any], place: _Place) -> bool:
    is_tree = not fields.keys().isdisjoint(_CHILD_KEYS) and parent_of(fields) is None
    return is_tree and place.trace_id is None and own_id(fields, "traceid") is None


def _contents(value: Any, fields: dict[str, Any]) -> list[Any] | None:
    if isinstance(value, list):
        return value
    for key in _ENVELOPE_KEYS:
        if isinstance(contents := fields.get(key), list | dict):
            return contents if isinstance(contents, list) else [contents]
    return None


def _place_in_envelope(fields: dict[str, Any], outer: _Place) -> _Place:
    resource = fields.get("resource")
    own = attributes_of(fields_of(resource).get("attributes", resource)) or {}
    names = {
        "service.name": fields.get("servicename"),
        "project.name": first(fields, "projectname", "project"),
    }
    own |= {key: name for key, name in names.items() if isinstance(name, str)}
    return _Place(outer.resource | own, first(fields, "traceid") or outer.trace_id)


def _read_envelope(value: Any, fields: dict[str, Any], place: _Place, line: int) -> Iterator[Item]:
    if not is_missing(fields.get("nextcursor")):
        yield more_pages(line)
    if is_missing(fields.get("traceid")):
        return
    try:
        trace_id = trace_id_of(place.trace_id)
    except ValueError:
        return  # each span that relies on this id reports it
    # The spans' own ids count; a header under any other would make an empty session.
    spans = map(fields_of, _contents(value, fields) or [])
    if trace_id and any(own_id(span, "traceid") in (None, place.trace_id) for span in spans):
        own = {key: member for key, member in value.items() if key not in _ENVELOPE_KEYS}
        attributes = flatten(own) | (attributes_of(fields.get("attributes")) or {})
        yield TraceHeader(trace_id, attributes, line)


def _is_sdk_dump(source: Source) -> bool:
    """Recognise the OpenTelemetry Python SDK's `to_json()` and its console exporter."""
    return any({"context", "kind"} <= span.keys() for span in sample_spans(source.records))


def _is_span_tree(source: Source) -> bool:
    """Recognise spans that hold their children, or plain lists of spans that name their parents."""
    return any(not span.keys().isdisjoint(_SIGNS) for span in sample_spans(source.records))


OTEL_SDK = format_of_spans("otel_sdk", _is_sdk_dump, listed_spans)
SPAN_TREE = format_of_spans("span_tree", _is_span_tree, listed_spans, RECORD_SUFFIXES)
