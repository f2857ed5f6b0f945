"""Tree order for a trace whose spans the models have gathered from several files."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from tracemart.ingest import Span, arrange_spans


class Node(NamedTuple):
    """`arrival` orders siblings."""

    span_id: str
    parent_span_id: str | None
    arrival: int
    kind: str
    name: str
    is_flagged: bool


@dataclass(slots=True)
class Place:
    span_id: str
    position: int | None
    last_position: int | None
    depth: int | None
    agent: str | None
    location: str | None


def place_spans(nodes: Iterable[Node]) -> list[Place]:
    spans = [
        Span(n.span_id, n.parent_span_id, n.kind, n.name, is_error=n.is_flagged, clean_name=n.name)
        for n in sorted(nodes, key=lambda node: node.arrival)
    ]
    arrange_spans(spans)
    return [
        Place(s.span_id, s.position, s.last_position, s.depth, s.agent, s.location) for s in spans
    ]
