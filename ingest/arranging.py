"""Give a session's spans their places in its tree, whatever state their parent links are in."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime

from .rows import Span

NO_AGENT = "(no agent)"
# CrewAI reports a failed tool call as a span of this name, with no error status.
TOOL_USAGE_ERROR = "Tool Usage Error"
_LOCATION_START, _LOCATION_END = 4, 12

Link = tuple[Span, str | None]


def arrange_spans(spans: list[Span]) -> None:
    """Siblings go by start time, then by their order in the list. Ids must be unique.

    A span whose parent is missing is a root, and so is the earliest span of a cycle.
    """
    if any(span.started_at for span in spans):
        spans = sorted(spans, key=lambda span: span.started_at or datetime.max)
    # Most files list a tree from the top down, which needs no reordering.
    if not _number([(span, span.parent_span_id) for span in spans]):
        _number(_in_tree_order({span.span_id: span for span in spans}))


def _number(links: Iterable[Link]) -> bool:
    """False as soon as the spans turn out not to be in tree order."""
    ancestors: list[Span] = []
    position = 0
    for span, parent_id in links:
        while ancestors and ancestors[-1].span_id != parent_id:
            ancestors.pop().last_position = position
        if parent_id is not None and not ancestors:
            return False
        span.position = position = position + 1
        span.depth = len(ancestors)
        if span.kind == "AGENT":
            span.agent = span.clean_name
        else:
            span.agent = ancestors[-1].agent if ancestors else NO_AGENT
        if span.is_error:
            span.location = _location(ancestors)
        ancestors.append(span)
    for span in ancestors:
        span.last_position = position
    return True


def _in_tree_order(spans: dict[str, Span]) -> Iterator[Link]:
    cycle_starts = set(_cycle_starts(spans))
    children: dict[str | None, list[Link]] = defaultdict(list)
    for span in reversed(spans.values()):
        has_parent = span.parent_span_id in spans and span.span_id not in cycle_starts
        parent_id = span.parent_span_id if has_parent else None
        children[parent_id].append((span, parent_id))
    pending = children[None]
    while pending:
        yield (link := pending.pop())
        pending += children.get(link[0].span_id, ())


def _cycle_starts(spans: dict[str, Span]) -> Iterator[str]:
    arrival = {span_id: number for number, span_id in enumerate(spans)}
    seen: set[str] = set()
    for start in spans:
        trail = []
        current: str | None = start
        while current in spans and current not in seen:
            seen.add(current)
            trail.append(current)
            current = spans[current].parent_span_id
        if current in trail:
            yield min(trail[trail.index(current) :], key=arrival.__getitem__)


def _location(ancestors: list[Span]) -> str:
    def names(spans: list[Span]) -> str:
        return " > ".join(span.clean_name for span in spans)

    # Written out in full, the locations of a deep chain of errors would take quadratic space.
    if len(ancestors) > _LOCATION_START + _LOCATION_END:
        return f"{names(ancestors[:_LOCATION_START])} > … > {names(ancestors[-_LOCATION_END:])}"
    return names(ancestors) or "(root)"
