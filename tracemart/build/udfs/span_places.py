"""Arrange the spans of a session that the models have gathered from several files."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from tracemart.ingest import Span, arrange_spans


class SpanCopy(NamedTuple):
    """What arranging needs of a span. `copy_number` is its place when the files are joined."""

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
class Place:
    """Where a copy that was kept stands in the tree."""

    copy_number: int
    position: int | None
    last_position: int | None
    depth: int | None
    agent: str | None
    location: str | None


def place_spans(copies: Iterable[SpanCopy]) -> list[Place]:
    ordered = sorted(copies)
    spans = list(map(_to_span, ordered))
    numbers = {id(span): copy.copy_number for span, copy in zip(spans, ordered, strict=True)}
    return [
        Place(numbers[id(s)], s.position, s.last_position, s.depth, s.agent, s.location)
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
