"""Where each bar of a waterfall starts."""

from collections import defaultdict

from tracemart.warehouse.reader import Row

# Durations in text traces are rounded, so children may add up to a little more than their parent.
_ROUNDING = 1.1


def clock_starts(spans: list[Row]) -> dict[str, float] | None:
    """Milliseconds from the first start, or None unless every timed span has one."""
    dated = [span for span in spans if span["started_at"]]
    if not dated or any(span["duration_ms"] and not span["started_at"] for span in spans):
        return None
    first = min(span["started_at"] for span in dated)
    return {s["span_id"]: (s["started_at"] - first).total_seconds() * 1000 for s in dated}


def assumed_starts(spans: list[Row]) -> dict[str, float]:
    """Siblings end to end, or all at once if they wouldn't fit in their parent that way.

    The spans are in tree order.
    """
    lengths: dict[str, float] = {}
    inside: defaultdict[str | None, float] = defaultdict(float)
    for span in reversed(spans):
        own, duration = span["span_id"], span["duration_ms"]
        lengths[own] = inside[own] if duration is None else duration
        inside[span["parent_span_id"]] += lengths[own]
    starts: dict[str, float] = {}
    next_start: defaultdict[str | None, float] = defaultdict(float)
    for span in spans:
        own, parent = span["span_id"], span["parent_span_id"]
        starts[own] = next_start[own] = next_start[parent]
        if parent is None or inside[parent] <= lengths[parent] * _ROUNDING:
            next_start[parent] += lengths[own]
    return {s["span_id"]: starts[s["span_id"]] for s in spans if s["duration_ms"] is not None}
