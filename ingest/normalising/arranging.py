"""Deduplicate a session's spans and order them as a tree, even if parent links are broken."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime

from ..rows import Span

NO_AGENT = "(no agent)"
# CrewAI reports a failed tool call as a span of this name, with no error status.
TOOL_USAGE_ERROR = "Tool Usage Error"
_LOCATION_START, _LOCATION_END = 4, 12

Link = tuple[Span, str | None]


def arrange_spans(copies: list[Span]) -> list[Span]:
    """Return the fullest copy of each span, by time, with its position in the tree set.

    This is the only code that does either, whether one file holds the session or several. Siblings
    go by their times, then by their order in the list. A span whose parent is missing is a root,
    and so is the earliest span of a cycle.
    """
    by_id = {span.span_id: span for span in copies}
    if len(by_id) < len(copies):
        for copy in reversed(copies):
            if _fullness(copy) >= _fullness(by_id[copy.span_id]):
                by_id[copy.span_id] = copy
    spans = list(by_id.values())
    if any(span.started_at for span in spans):
        spans.sort(key=_time_order)
    # Most files list a tree from the top down, which needs no reordering.
    if not _assign_positions([(span, span.parent_span_id) for span in spans]):
        _assign_positions(_in_tree_order({span.span_id: span for span in spans}))
    return spans


def _fullness(span: Span) -> tuple[bool, bool, int, bool]:
    """Rank a span's copies. One that was exported while the span ran is less complete."""
    return span.ended_at is not None, span.is_error, span.fact_count, span.total_tokens is not None


def _time_order(span: Span) -> tuple[datetime, datetime]:
    """Return a span's sort key: its start, and then its end.

    Clocks that count milliseconds make ties, and many exports list the newest span first. A format
    that numbers its turns lists its spans in order, so there the list breaks a tie.
    """
    end = span.ended_at if span.started_at and span.turn is None else None
    return span.started_at or datetime.max, end or datetime.max


def _assign_positions(links: Iterable[Link]) -> bool:
    """Set each span's place in the tree. Return False if the spans are not in tree order."""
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
            span.location = location_below(ancestors)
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


def location_below(ancestors: list[Span]) -> str:
    def names(spans: list[Span]) -> str:
        return " > ".join(span.clean_name for span in spans)

    # Written out in full, the locations of a deep chain of errors would take quadratic space.
    if len(ancestors) > _LOCATION_START + _LOCATION_END:
        return f"{names(ancestors[:_LOCATION_START])} > … > {names(ancestors[-_LOCATION_END:])}"
    return names(ancestors) or "(root)"
