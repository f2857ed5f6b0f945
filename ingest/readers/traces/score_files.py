"""Read scores that are exported apart from traces: Langfuse's scores and Phoenix's annotations."""

from collections.abc import Callable, Iterator
from functools import partial

from ...decode.record import Record
from ...decode.values import as_int, as_label, as_text
from ...rows import Problem, Row, Score
from ...source import RECORD_SUFFIXES, Format, Source
from ..toolkit.fields import Object, as_object, fields_of, first, unpacked
from ..toolkit.ids import TRACE_KEY, span_id_of, trace_id_of
from ..toolkit.scores import scores_of
from ..toolkit.times import time_of
from .raw import misshapen, more_pages

Reader = Callable[[Object, int], Iterator[Score | Problem]]

_NAMES_NOTHING = (
    "The score names no trace or span, so it was skipped. Export it with its trace's id; "
    "Langfuse's v3 API gives that with fields=subject."
)


def langfuse_score(fields: Object, line: int) -> Iterator[Score | Problem]:
    subject = fields_of(fields.get("subject"))
    named = {subject.get("kind"): subject.get("id")} if isinstance(subject.get("kind"), str) else {}
    trace = first(fields, "traceid") or subject.get("traceid") or named.get("trace")
    span = first(fields, "observationid") or named.get("observation")
    label = first(fields, "stringvalue")
    # A category's number is only its place in a list, or 0 where it has none.
    kind = str(fields.get("datatype")).upper()
    is_number = kind in ("NUMERIC", "BOOLEAN", "NONE")
    value = fields.get("value") if is_number or label is None else None
    details = {"label": label, "explanation": first(fields, "comment")}
    if kind in ("TEXT", "CORRECTION"):
        texts = (as_text(fields.get("value") if label is None else label), details["explanation"])
        value, details = None, {"explanation": "\n".join(map(str, filter(None, texts)))}
    elif kind == "CATEGORICAL" and isinstance(value, str):  # the v3 API has no stringValue
        value, details["label"] = None, value
    return _linked_scores(fields, value, "Langfuse", details, trace, span, line)


def _phoenix_annotation(fields: Object, line: int) -> Iterator[Score | Problem]:
    result = as_object(unpacked(fields.get("result")))

    def part(name: str) -> object:
        return first(result | fields, name, f"result{name}")

    details = {"label": part("label"), "explanation": part("explanation")}
    trace, span = fields.get("traceid"), first(fields, "spanid", "contextspanid")
    return _linked_scores(fields, part("score"), "Phoenix", details, trace, span, line)


def _linked_scores(
    fields: Object,
    value: object,
    source: str,
    details: Object,
    trace: object,
    span: object,
    line: int,
) -> Iterator[Score | Problem]:
    try:
        trace_id, span_id = trace_id_of(trace), span_id_of(span)
    except ValueError as error:
        yield Problem(f"The score has {error}, so it was skipped. Export its ids as text.", line)
        return
    if not trace_id and not span_id:
        yield Problem(_NAMES_NOTHING, line)
        return
    yield from scores_of(
        as_label(first(fields, "annotationname", "name")) or "score",
        value,
        source,
        **details,
        session_key=trace_id and TRACE_KEY + trace_id,
        span_id=span_id,
        score_id=as_label(fields.get("id")),
        scored_at=time_of(first(fields, "updatedat", "timestamp", "createdat")),
        line=line,
    )


def _listed(records: list[Record]) -> Iterator[tuple[int, Object]]:
    for line, record in records:
        page = as_object(record).get("data")
        yield from (
            (line, fields_of(item)) for item in (page if isinstance(page, list) else [record])
        )


def _recognises(sign: str, source: Source) -> bool:
    _, fields = next(_listed(source.records[:1]), (0, {}))
    is_named = not fields.keys().isdisjoint(("name", "annotationname"))
    has_place = not fields.keys().isdisjoint(("traceid", "spanid", "subject", "source"))
    return sign in fields and is_named and has_place and "starttime" not in fields


def _read(read_one: Reader, source: Source) -> Iterator[Row]:
    for line, fields in _listed(source.records):
        yield from read_one(fields, line) if fields else [misshapen("A score", "an object", line)]
    for line, record in source.records:
        page = fields_of(as_object(record).get("meta")) | fields_of(record)
        if first(page, "cursor", "nextcursor") or (as_int(page.get("totalpages")) or 0) > 1:
            yield more_pages(line)


FORMATS = tuple(
    Format(name, partial(_recognises, sign), partial(_read, read_one), RECORD_SUFFIXES)
    for name, sign, read_one in (
        ("langfuse scores", "datatype", langfuse_score),
        ("phoenix annotations", "annotatorkind", _phoenix_annotation),
    )
)
