"""The UDFs that merge the spans and the messages of a session that stands in several files."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from tracemart.ingest import Message, Span, arrange_spans, merge_messages


class SpanCopy(NamedTuple):
    """One file's copy of a span. `copy_number` is its place when the files are joined."""

    copy_number: int
    span_id: str
    parent_span_id: str | None
    kind: str
    name: str
    started_at: datetime | None
    ended_at: datetime | None
    turn: int | None
    is_flagged: bool
    total_tokens: int | None
    fact_count: int


@dataclass(slots=True)
class SpanPlace:
    """The position in the span tree of a copy that was kept."""

    copy_number: int
    position: int | None
    last_position: int | None
    depth: int | None
    agent: str | None
    location: str | None


def place_spans(copies: Iterable[SpanCopy]) -> list[SpanPlace]:
    ordered = sorted(copies)
    spans = list(map(_to_span, ordered))
    numbers = {id(span): copy.copy_number for span, copy in zip(spans, ordered, strict=True)}
    return [
        SpanPlace(numbers[id(s)], s.position, s.last_position, s.depth, s.agent, s.location)
        for s in arrange_spans(spans)
    ]


def _to_span(copy: SpanCopy) -> Span:
    return Span(
        copy.span_id,
        copy.parent_span_id,
        copy.kind,
        copy.name,
        copy.started_at,
        copy.ended_at,
        turn=copy.turn,
        is_error=copy.is_flagged,
        total_tokens=copy.total_tokens,
        clean_name=copy.name,
        fact_count=copy.fact_count,
    )


class MessageCopy(NamedTuple):
    """One file's copy of a message. `copy_number` is its place when the files are joined."""

    copy_number: int
    message_index: int
    part: int
    said_at: datetime | None
    fingerprints: list[str]


@dataclass(slots=True)
class MessagePlace:
    copy_number: int
    message_index: int | None
    part: int


def place_messages(copies: Iterable[MessageCopy]) -> list[MessagePlace]:
    ordered = sorted(copies)
    # Only one of the files has messages, so they keep the places that they have in its list.
    if len({(copy.message_index, copy.part) for copy in ordered}) == len(ordered):
        return [MessagePlace(*copy[:3]) for copy in ordered]
    files: list[list[Message]] = []
    numbers: dict[int, int] = {}
    for last, copy in zip([None, *ordered], ordered, strict=False):
        if last is None or (copy.message_index, copy.part) <= (last.message_index, last.part):
            files.append([])
        files[-1].append(Message("", said_at=copy.said_at, fingerprints=copy.fingerprints))
        numbers[id(files[-1][-1])] = copy.copy_number
    return [MessagePlace(numbers[id(m)], m.message_index, m.part) for m in merge_messages(files)]
