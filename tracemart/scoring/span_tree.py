"""Put a session's spans in tree order, whatever state their parent links are in."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

NO_AGENT = "(no agent)"
_LOCATION_START, _LOCATION_END = 4, 12


class Node(NamedTuple):
    """`arrival` orders siblings."""

    span_id: str
    parent_span_id: str | None
    arrival: int
    kind: str
    name: str
    is_error: bool


@dataclass(slots=True)
class Place:
    span_id: str
    parent_span_id: str | None
    position: int
    last_position: int
    depth: int
    agent: str
    location: str | None


def arrange_spans(spans: Iterable[Node]) -> list[Place]:
    """A span whose parent is missing is a root, and so is the earliest span of a cycle."""
    nodes = {node.span_id: node for node in sorted(spans, key=lambda node: node.arrival)}
    cycle_starts = set(_cycle_starts(nodes))
    children: dict[str | None, list[Node]] = defaultdict(list)
    for node in nodes.values():
        has_parent = node.parent_span_id in nodes and node.span_id not in cycle_starts
        children[node.parent_span_id if has_parent else None].append(node)

    places: list[Place] = []
    ancestors: list[Place] = []
    names: list[str] = []
    pending = [iter(children[None])]
    while pending:
        if (child := next(pending[-1], None)) is None:
            pending.pop()
            if ancestors:
                ancestors.pop().last_position = len(places)
                names.pop()
            continue
        parent = ancestors[-1] if ancestors else None
        place = Place(
            span_id=child.span_id,
            parent_span_id=parent.span_id if parent else None,
            position=len(places) + 1,
            last_position=len(places) + 1,
            depth=len(ancestors),
            agent=child.name if child.kind == "AGENT" else parent.agent if parent else NO_AGENT,
            location=_location(names) if child.is_error else None,
        )
        places.append(place)
        if child.span_id in children:
            ancestors.append(place)
            names.append(child.name)
            pending.append(iter(children[child.span_id]))
    return places


def _cycle_starts(nodes: dict[str, Node]) -> Iterator[str]:
    reached_from: dict[str, str] = {}
    for start in nodes:
        trail = []
        current: str | None = start
        while current in nodes and current not in reached_from:
            reached_from[current] = start
            trail.append(current)
            current = nodes[current].parent_span_id
        if current in trail:
            yield min(trail[trail.index(current) :], key=lambda span_id: nodes[span_id].arrival)


def _location(names: list[str]) -> str:
    # Written out in full, the locations of a deep chain of errors would take quadratic space.
    if len(names) > _LOCATION_START + _LOCATION_END:
        names = [*names[:_LOCATION_START], "…", *names[-_LOCATION_END:]]
    return " > ".join(names) or "(root)"
