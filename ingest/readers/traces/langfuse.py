"""Read Langfuse traces and observations, from its UI, API, SDKs and blob storage export."""

from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple

from ...decode.record import Record
from ...decode.values import as_int, as_label, as_text
from ...rows import Problem
from ...source import RECORD_SUFFIXES, Source, once_per_source
from ...streaming.parts import Part
from ..toolkit.fields import (
    below,
    fields_of,
    first,
    from_json,
    is_true,
    objects_in,
    unpacked,
)
from ..toolkit.ids import UNNAMED, trace_id_of
from ..toolkit.placeholders import is_missing, is_unset_time
from ..toolkit.times import time_of
from .attributes import attributes_of
from .langfuse_usage import cost_of, usage_object
from .other_files import is_answer_or_chat
from .raw import (
    APP_ROOT,
    Attributes,
    Item,
    TraceHeader,
    misshapen,
    more_pages,
    new_span,
    unreadable,
)
from .score_files import langfuse_score
from .sessions import format_of_spans

_OBSERVATION_SIGNS = ("parentobservationid", "level", "usagedetails", "projectid")
_FEW_FIELDS = (
    "The observations have no usage, so tokens and cost are missing. Export them with "
    "fields=core,basic,io,metadata,model,usage."
)
_HOLDERS = ("trace", "traces", "data", "observations")
_USUAL_WORDS = frozenset({"DEFAULT", "SPAN", "GENERATION", "TOOL", "AGENT", "CHAIN", "EVENT"})
_TRACE_FIELDS = {
    "sessionid": "session.id",
    "userid": "user.id",
    "tracename": "trace.name",
    "projectname": "project.name",
    "environment": "environment",
    "release": "release",
    "version": "version",
}


class Ids(NamedTuple):
    """The ids of traces and tool nodes in some records, and those `asked`, which may be either."""

    traces: set[str]
    tool_nodes: set[str]
    asked: set[str]


def recognises(source: Source) -> bool:
    sample = [fields for _, fields in islice(_objects(source.records[:50]), 200)]
    if any(map(is_answer_or_chat, sample)):
        return False
    return any(_is_observation(fields) or _is_trace(fields) for fields in sample)


def _is_observation(fields: dict[str, Any]) -> bool:
    is_complete = "starttime" in fields and "type" in fields and "id" in fields
    is_otel_span = "spanid" in fields or "parentspanid" in fields
    return is_complete and not is_otel_span and not fields.keys().isdisjoint(_OBSERVATION_SIGNS)


def _is_trace(fields: dict[str, Any]) -> bool:
    has_sign = "htmlpath" in fields or ("bookmarked" in fields and "sessionid" in fields)
    return has_sign and "id" in fields and "timestamp" in fields and "starttime" not in fields


def _objects(records: list[Record]) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yield the fields of every envelope, trace and observation. A non-object has none."""
    for line, record in records:
        pending: list[tuple[Any, Any]] = [(record, None)]
        while pending:
            value, trace_id = pending.pop()
            if isinstance(value, list):
                pending += ((item, trace_id) for item in reversed(value))
                continue
            if isinstance(value, str) and trace_id:
                continue  # a list of traces gives only the ids of their observations
            fields = fields_of(value)
            if fields and is_missing(fields.get("traceid")):
                fields["traceid"] = trace_id
            yield line, fields
            if _is_observation(fields):
                if children := fields.get("children"):
                    pending.append((children, fields["traceid"]))
                continue
            trace = fields if "observations" in fields and "id" in fields else {}
            owner = (trace or fields_of(fields.get("trace"))).get("id") or fields.get("traceid")
            members = (unpacked(fields.get(key)) for key in reversed(_HOLDERS))
            pending += ((member, owner) for member in members if isinstance(member, dict | list))


@once_per_source
def _objects_in(source: Source) -> list[tuple[int, dict[str, Any]]]:
    return list(_objects(source.records))


def ids_in(source: Source) -> Ids:
    return _ids_of(_objects_in(source))


def parts_with_ids(parts: list[Ids]) -> list[Part]:
    """Return each part with its ids of traces and tool nodes, which only other parts may show."""
    traces = {trace_id for ids in parts for trace_id in ids.traces}
    tool_nodes = {node for ids in parts for node in ids.tool_nodes}
    return [Part(trace_ids=ids.asked & traces, tool_nodes=ids.asked & tool_nodes) for ids in parts]


def _ids_of(objects: list[tuple[int, dict[str, Any]]]) -> Ids:
    def labels(key: str, among: Iterable[dict[str, Any]]) -> set[str]:
        return {label for fields in among if (label := as_label(fields.get(key)))}

    every = [fields for _, fields in objects]
    untyped = (fields for fields in every if "type" not in fields)
    failed = (fields for fields in every if _word(fields.get("level")) == "ERROR")
    return Ids(
        labels("traceid", every),
        labels("id", (fields for fields in every if fields.get("name") == "tools")),
        labels("id", untyped) | labels("parentobservationid", failed),
    )


def items(source: Source) -> Iterator[Item]:
    objects = _objects_in(source)
    [part] = parts_with_ids([_ids_of(objects)]) if source.part.is_whole else [source.part]
    for line, fields in objects:
        is_owner = "type" not in fields and as_label(fields.get("id")) in part.trace_ids
        if _is_trace(fields) or is_owner:
            yield _header(fields, line)
            for score in objects_in(unpacked(fields.get("scores"))):
                yield from langfuse_score({"traceid": fields["id"]} | fields_of(score), line)
        elif not fields.keys().isdisjoint(_HOLDERS) and not _is_observation(fields):
            meta = fields_of(fields.get("meta"))
            if meta.get("cursor") or (as_int(meta.get("totalpages")) or 0) > 1:
                yield more_pages(line)
        elif "type" in fields or "starttime" in fields:
            yield from _observation(fields, part.tool_nodes, line)
        else:
            yield misshapen("A record", "a Langfuse trace or observation", line)


def _header(fields: dict[str, Any], line: int) -> Item:
    try:
        trace_id = trace_id_of(fields["id"])
    except ValueError:
        trace_id = None
    if trace_id is None:
        return Problem("A trace has no usable id, so it was skipped. Export it again.", line)
    attributes, resource = _split_metadata(fields)
    attributes = resource | attributes | _trace_fields(fields)
    attributes["trace.name"] = fields.get("name")
    attributes["trace.total_cost"] = fields.get("totalcost")
    # The UI's download holds a trace's output as JSON text.
    output = fields.get("output")
    is_quoted = isinstance(output, str) and output.startswith('"')
    attributes["output.value"] = from_json(output) if is_quoted else output
    scores = unpacked(fields.get("scores"))
    scores = [fields_of(score) for score in scores] if isinstance(scores, list) else []
    for score in sorted(scores, key=lambda score: as_text(score.get("timestamp")) or ""):
        if score and is_missing(score.get("observationid")):
            attributes[f"scores.{score.get('name')}"] = first(score, "stringvalue", "value")
    return TraceHeader(trace_id, attributes, line, time_of(fields.get("timestamp")))


def _observation(fields: dict[str, Any], tool_nodes: Collection[str], line: int) -> Iterator[Item]:
    name = as_label(fields.get("name")) or UNNAMED
    parent = fields.get("parentobservationid")
    span = new_span(name, fields.get("traceid"), fields.get("id"), parent, line)
    if isinstance(span, Problem):
        yield span
        return
    start, end = fields.get("starttime"), fields.get("endtime")
    span.started_at, span.ended_at = time_of(start), time_of(end)
    if not (span.started_at or is_unset_time(start)) or not (span.ended_at or is_unset_time(end)):
        yield unreadable("An observation's time", "its duration or its order is unknown", line)
    span.status = "ERROR" if _word(fields.get("level")) == "ERROR" else "UNSET"
    span.status_message = as_text(first(fields, "statusmessage"))

    span.attributes, span.resource = _split_metadata(fields)
    for key, value in (
        ("input.value", fields.get("input")),
        ("output.value", fields.get("output")),
        ("langfuse.observation.model.name", first(fields, "model", "providedmodelname")),
        ("llm.cost.total", cost_of(fields)),
    ):
        if value is not None and not is_missing(value):
            span.attributes[key] = value
    span.attributes |= _trace_fields(fields)
    span.usage = usage_object(fields)
    span.kind_hint = _word(fields.get("type"))
    if "isrootobservation" in fields:
        if is_true(fields["isrootobservation"]):
            span.attributes[APP_ROOT] = True
        if "usagedetails" not in fields and span.kind_hint == "GENERATION":
            yield Problem(_FEW_FIELDS, line, "warning")

    # Before Langfuse had a TOOL type, a LangChain tool call was a plain span.
    failed_in_tool_node = span.status == "ERROR" and as_label(parent) in tool_nodes
    if span.kind_hint == "SPAN" and (
        _is_tool_result(fields.get("output"), name)
        or (failed_in_tool_node and span.attributes.get("metadata.langgraph_node") == "tools")
    ):
        span.kind_hint = "TOOL"
    yield span


def _word(value: object) -> str:
    """Return an enum's member, also where an SDK wrote it as `ObservationLevel.ERROR`."""
    if isinstance(value, str) and value in _USUAL_WORDS:
        return value
    return (as_label(value) or "").rpartition(".")[2].upper()


def _split_metadata(fields: dict[str, Any]) -> tuple[Attributes, Attributes]:
    """Return the span's and the resource's attributes, which Langfuse files under its metadata."""
    metadata = attributes_of(fields.get("metadata")) or {}
    if not metadata:
        return {}, {}
    attributes = _filed_under("attributes", metadata)
    own = {f"metadata.{key}": value for key, value in metadata.items()}
    if attributes:
        own |= attributes_of(attributes) or {}
    return own, _filed_under("resourceAttributes", metadata)


def _filed_under(key: str, metadata: Attributes) -> Attributes:
    return below(metadata, f"{key}.") or attributes_of(metadata.get(key)) or {}


def _trace_fields(fields: dict[str, Any]) -> Attributes:
    return {
        key: fields[field]
        for field, key in _TRACE_FIELDS.items()
        if field in fields and not is_missing(fields[field])
    }


def _is_tool_result(output: Any, name: str) -> bool:
    if isinstance(output, str) and "tool_call_id" not in output:
        return False
    message = fields_of(unpacked(output))
    message = fields_of(message.get("kwargs")) or message
    return "toolcallid" in message and message.get("name") == name


FORMAT = format_of_spans("langfuse", recognises, items, RECORD_SUFFIXES)
