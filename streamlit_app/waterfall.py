"""A session's span tree against time."""

from tracemart.terminal import one_line
from tracemart.warehouse.reader import Row

from . import columns
from .columns import Column
from .markup import Html, badge, fact_list, folded, muted, tag
from .marts import Marts, Query
from .paged_table import Table
from .span_starts import assumed_starts, clock_starts
from .units import dollars, duration, number

PAGE_SIZE = 150
_DEEPEST_INDENT = 12


def spans_table(marts: Marts, session: Row, chosen: Row | None) -> Table:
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
        place = f"left:{start / length:.2%};width:{(span['duration_ms'] or 0) / length:.2%}"
        look = "tm-failed" if span["is_error"] else "tm-parent" if span["descendant_count"] else ""
        return tag("div", tag("i", class_=look, style=place), class_="tm-lane")

    def attributes(span: Row) -> dict[str, str]:
        is_chosen = chosen is not None and span["span_id"] == chosen["span_id"]
        looks = ["tm-origin"] * span["is_error_origin"] + ["tm-chosen"] * is_chosen
        return {"class_": " ".join(looks), "id": f"span-{span['position']}"}

    shown = [
        Column("#", lambda span: muted(span["position"]), "position", "tm-tight"),
        Column("Span", _span, "name", "tm-span"),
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
    )


def span_facts(span: Row) -> Html:
    facts = {
        "Error": span["error_message"] or (span["error_type"] if span["is_error"] else None),
        "Error type": span["error_type"],
        "Under": span["error_location"],
        "Agent": span["agent"],
        "Model": span["llm_model"],
        "Arguments": span["arguments"],
        "Retry": span["is_retry"] and f"number {span['retry_attempt']}, {span['retry_basis']}",
        "Tokens": span["total_tokens"] and number(span["total_tokens"]),
        "Cost": span["cost_usd"] and dollars(span["cost_usd"]),
        "Started": span["started_at"] and f"{span['started_at']} UTC",
        "Notes": span["annotations"],
        "Span id": span["span_id"],
    }
    return fact_list({name: folded(str(fact), 300) for name, fact in facts.items() if fact})


def _span(span: Row) -> Html:
    marks = []
    if span["is_retry"]:
        marks.append(badge(f"↻ retry {span['retry_attempt']}", "warning"))
    if span["is_error"]:
        marks.append(badge("✕ error" if span["is_error_origin"] else "✕ error below", "bad"))
    if span["is_error_origin"] and (message := span["error_message"]):
        marks.append(tag("small", one_line(" ".join(message[:400].split()), 110)))
    depth = span["depth"]
    beyond = muted(f"depth {depth} ") if depth > _DEEPEST_INDENT else None
    name = columns.step(f"{span['kind']}: {one_line(span['name'], 120)}")
    summary = tag("summary", beyond, name, *marks)
    return tag("details", summary, span_facts(span), style=f"--depth:{min(depth, _DEEPEST_INDENT)}")
