"""The waterfall chart of a session's span tree against time."""

from collections import defaultdict

from tracemart.formatting import dollars, duration, number, one_line
from tracemart.warehouse.reader import Row

from .. import columns
from ..columns import Column
from ..markup import Html, address, badge, collapsible, fact_list, muted, tag
from ..marts import Marts, Query
from ..paged_table import Table
from .places import Place, row_classes, to_message

# Durations in text traces are rounded, so children may add up to a little more than their parent.
_ROUNDING = 1.1

PAGE_SIZE = 150
_DEEPEST_INDENT = 12


def spans_table(marts: Marts, session: Row, place: Place) -> Table:
    chosen = place.span
    spans = marts.rows(
        "select span_id, parent_span_id, started_at, duration_ms from fct_spans "
        "where session_id = $session_id order by position",
        **session,
    )
    clock = clock_starts(spans)
    starts = clock or assumed_starts(spans)
    length = max(starts.get(span["span_id"], 0) + (span["duration_ms"] or 0) for span in spans)

    def bar(span: Row) -> Html | None:
        if (start := starts.get(span["span_id"])) is None:
            return None
        box = f"left:{start / length:.2%};width:{(span['duration_ms'] or 0) / length:.2%}"
        look = "tm-failed" if span["is_error"] else "tm-parent" if span["descendant_count"] else ""
        return tag("div", tag("i", class_=look, style=box), class_="tm-lane")

    def is_chosen(span: Row) -> bool:
        return chosen is not None and span["span_id"] == chosen["span_id"]

    def name(span: Row) -> Html:
        index = place.messages.get(span["span_id"])
        return _span(span, index, is_open=is_chosen(span) and place.asked == "span")

    def attributes(span: Row) -> dict[str, str]:
        classes = row_classes(
            is_failed=span["is_error_origin"],
            is_chosen=is_chosen(span),
            is_asked_for=place.asked == "span",
        )
        return {"class_": classes, "id": f"span-{span['position']}"}

    shown = [
        Column("#", lambda span: muted(span["position"]), "position", "tm-tight"),
        Column("Span", name, "name", "tm-span"),
    ]
    note = "The trace has no times, so this is the tree alone."
    if length:
        note = "Bars run from each span's start to its end."
        if not clock:
            note = "Start times are missing, so the bars are laid end to end where they fit."
        ticks = columns.axis("0", duration(length / 2), duration(length))
        label = "Time from the start" if clock else "Time, with starts assumed"
        shown += [
            Column(
                label, bar, style="tm-lanes", meaning=f"{note} Hatched ones failed.", axis=ticks
            ),
            columns.value("Took", "duration_ms", duration),
        ]
    return Table(
        "Spans",
        "fct_spans",
        Query("from fct_spans where session_id = $session_id order by position", session),
        shown,
        note=f"{note} Click a span for its details.",
        page_size=PAGE_SIZE,
        first_page=(chosen["position"] - 1) // PAGE_SIZE + 1 if chosen else 1,
        row_attributes=attributes,
        style="tm-pane tm-grid",
    )


def span_facts(span: Row) -> Html:
    facts = {
        "Error": span["error_message"] or (span["error_type"] if span["is_error"] else None),
        "Error type": span["error_type"],
        "Under": span["error_location"],
        "Agent": span["agent"],
        "Model": span["llm_model"],
        "Arguments": span["arguments"],
        "Input": span["input"],
        "Output": span["output"],
        "Retry": span["is_retry"] and f"number {span['retry_attempt']}, {span['retry_basis']}",
        "Tokens": span["total_tokens"] and number(span["total_tokens"]),
        "Cost": span["cost_usd"] and dollars(span["cost_usd"]),
        "Started": span["started_at"] and f"{span['started_at']} UTC",
        "Notes": span["annotations"],
        "Span id": span["span_id"],
    }
    return fact_list({name: collapsible(str(fact), 300) for name, fact in facts.items() if fact})


def span_marks(span: Row) -> list[Html]:
    marks = []
    if span["is_retry"]:
        marks.append(badge(f"↻ retry {span['retry_attempt']}", "warning"))
    if span["is_error"]:
        marks.append(badge("✕ error" if span["is_error_origin"] else "✕ error below", "bad"))
    return marks


def _span(span: Row, message_index: int | None, *, is_open: bool) -> Html:
    marks = span_marks(span)
    if message_index is not None:
        marks.append(tag("span", to_message(message_index), class_="tm-jump"))
    if span["is_error_origin"] and (message := span["error_message"]):
        marks.append(tag("small", one_line(" ".join(message[:400].split()), 110)))
    depth = span["depth"]
    beyond = muted(f"depth {depth} ") if depth > _DEEPEST_INDENT else None
    name = columns.step(f"{span['kind']}: {one_line(span['name'], 120)}")
    return tag(
        "details",
        tag("summary", beyond, name, *marks),
        span_facts(span),
        style=f"--depth:{min(depth, _DEEPEST_INDENT)}",
        open="open" if is_open else None,
        data_address=address("session", id=span["session_id"], span=span["span_id"]),
    )


def clock_starts(spans: list[Row]) -> dict[str, float] | None:
    """Return each span's start in milliseconds from the first, or None if a timed span has none."""
    dated = [span for span in spans if span["started_at"]]
    if not dated or any(span["duration_ms"] and not span["started_at"] for span in spans):
        return None
    first = min(span["started_at"] for span in dated)
    return {s["span_id"]: (s["started_at"] - first).total_seconds() * 1000 for s in dated}


def assumed_starts(spans: list[Row]) -> dict[str, float]:
    """Return starts for spans in tree order that have only durations.

    Siblings are laid end to end, or start together if they wouldn't fit in their parent that way.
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
