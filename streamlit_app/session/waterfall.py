"""The waterfall chart of a session's span tree against time."""

from collections import defaultdict

from tracemart.formatting import dollars, duration, number, one_line
from tracemart.formatting.calls import main_argument
from tracemart.warehouse.reader import Row

from .. import columns
from ..columns import Column
from ..markup import Html, address, badge, collapsible, fact_list, holds, muted, tag
from ..marts import Marts, Query
from ..paged_table import Table
from .differences import argument_list
from .places import Place, in_view, row_classes, searched_text, to_message

# Durations in text traces are rounded, so children may add up to a little more than their parent.
_ROUNDING = 1.1

PAGE_SIZE = 150
_DEEPEST_INDENT = 12


_OUTLINE = "span_id, parent_span_id, agent, started_at, duration_ms"


def load_spans(marts: Marts, session: Row) -> list[Row]:
    """Return a session's spans: whole if they fit on one page, and else only their outline."""
    read = "*" if _fits_on_a_page(session) else _OUTLINE
    query = f"""
        select {read}, arguments is not null as has_arguments
        from fct_spans where session_id = $session_id order by position
    """
    return marts.rows(query, **session)


def _fits_on_a_page(session: Row) -> bool:
    return bool(session["span_count"] <= PAGE_SIZE)


def spans_table(session: Row, spans: list[Row], place: Place) -> Table:
    """Return the table of the spans in view. `spans` is from `load_spans`."""
    chosen = place.span
    listed = [span for span in spans if place.agent in (None, span["agent"])]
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
        return _span(span, index, place.agent, is_open=is_chosen(span) and place.asked == "span")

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
    has_timed_parts = any(span["duration_ms"] or span["started_at"] for span in spans[1:])
    if length and len(spans) > 1 and not has_timed_parts:
        note = "The trace times only the whole, so this is the tree alone."
    elif length:
        note = "Bars run from each span's start to its end."
        if not clock:
            note = "Start times are missing, so the bars are laid end to end where they fit."
        ticks = columns.axis("0", duration(length / 2), duration(length))
        label = "Time from the start" if clock else "Time, with starts assumed"
        shown += [
            Column(
                label, bar, style="tm-lanes", meaning=f"{note} Hatched ones failed.", axis=ticks
            ),
            columns.value_if_any("Took", "duration_ms", duration),
        ]
    query = f"from fct_spans where {in_view(place.agent)} order by position"
    return Table(
        "Spans",
        "fct_spans",
        Query(query, session | {"agent": place.agent}),
        shown,
        note=f"{note} Click a span for its details.",
        page_size=PAGE_SIZE,
        first_page=next((n for n, s in enumerate(listed) if is_chosen(s)), 0) // PAGE_SIZE + 1,
        rows=listed if _fits_on_a_page(session) else None,
        row_attributes=attributes,
        style="tm-pane tm-grid",
    )


def span_facts(span: Row, marking: str = "") -> Html:
    """Return what is known of a span. A text that holds `marking` is unfolded."""
    arguments = tag("div", argument_list(span["arguments"]), class_="tm-code")
    facts = {
        "Error": span["error_message"] or (span["error_type"] if span["is_error"] else None),
        "Error type": span["error_type"],
        "Under": span["error_location"],
        "Agent": span["agent"],
        "Model": span["llm_model"],
        "Arguments": span["arguments"] and span["arguments"] != "{}" and arguments,
        "Input": span["input"],
        "Output": span["output"],
        "Retry": span["is_retry"] and f"number {span['retry_attempt']}, {span['retry_basis']}",
        "Tokens": span["total_tokens"] and number(span["total_tokens"]),
        "Cost": span["cost_usd"] and dollars(span["cost_usd"]),
        "Started": span["started_at"] and f"{span['started_at']} UTC",
        "Notes": span["annotations"],
        "Span id": span["span_id"],
    }

    def folded(name: str, fact: str) -> Html:
        if isinstance(fact, Html):
            return fact
        wanted = marking if name in ("Input", "Output") else ""  # A search reads only these.
        return collapsible(fact, 300, marking=wanted, is_open=holds(fact, wanted))

    return fact_list({name: folded(name, fact) for name, fact in facts.items() if fact})


def span_marks(span: Row) -> list[Html]:
    marks = []
    if span["is_retry"]:
        marks.append(badge(f"↻ retry {span['retry_attempt']}", "warning"))
    if span["is_error"]:
        marks.append(badge("✕ error" if span["is_error_origin"] else "✕ error below", "bad"))
    if span["exit_code"] is not None:
        marks.append(badge(f"exit {span['exit_code']}", "bad" if span["is_failed"] else "quiet"))
    return marks


def _span(span: Row, message_index: int | None, agent: str | None, *, is_open: bool) -> Html:
    marks = span_marks(span)
    if message_index is not None:
        marks.append(tag("span", to_message(message_index, agent), class_="tm-jump"))
    if given := main_argument(span):
        marks.append(tag("div", given, class_="tm-code"))
    if span["is_error_origin"] and (message := span["error_message"]):
        marks.append(tag("small", one_line(" ".join(message[:400].split()), 110)))
    depth = span["depth"]
    beyond = muted(f"depth {depth} ") if depth > _DEEPEST_INDENT else None
    name = columns.span_name(span, 120)
    return tag(
        "details",
        tag("summary", beyond, name, *marks),
        span_facts(span, searched_text() if is_open else ""),
        style=f"--depth:{min(depth, _DEEPEST_INDENT)}",
        open="open" if is_open else None,
        data_address=address("session", id=span["session_id"], span=span["span_id"], agent=agent),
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
