"""A session's span tree against time, and its alignment to the reference."""

from tracemart.terminal import one_line
from tracemart.warehouse.reader import Row

from . import columns
from .columns import Column
from .markup import Html, badge, folded, join, link, muted, tag
from .marts import Marts, Query
from .paged_table import Table
from .span_starts import assumed_starts, clock_starts
from .units import dollars, duration, number

NO_REFERENCE = (
    "Draft one from a good session with: tracemart reference from SESSION. "
    "Then run: tracemart build"
)
_PAGE_SIZE = 150
_DEEPEST_INDENT = 12
_STATUSES = {
    "matched": ("✓ matched", "quiet"),
    "missing": ("− missing", "bad"),
    "extra": ("+ extra", "warning"),
    "out_of_order": ("⇅ out of order", "warning"),
}


def status_badge(status: str) -> Html:
    return badge(*_STATUSES[status])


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
        page_size=_PAGE_SIZE,
        first_page=(chosen["position"] - 1) // _PAGE_SIZE + 1 if chosen else 1,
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
    pairs = (join([tag("dt", k), tag("dd", folded(str(v), 300))]) for k, v in facts.items() if v)
    return tag("dl", *pairs, class_="tm-facts")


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


def alignment_table(session: Row, note: object) -> Table:
    def span(row: Row) -> Html | None:
        if row["position"] is None:
            return None
        if session["span_count"] <= _PAGE_SIZE:
            return tag("a", row["position"], href=f"#span-{row['position']}")
        return link(row["position"], "session", id=session["session_id"], span=row["span_id"])

    return Table(
        "Against the reference",
        "fct_alignments",
        Query(
            """
            select fct_alignments.*, position
            from fct_alignments
            left join (from fct_spans where session_id = $session_id) using (session_id, span_id)
            where session_id = $session_id order by step_number
            """,
            session,
        ),
        [
            Column("Span", span, style="tm-tight", meaning="The step's number among the spans."),
            Column("Step", lambda row: columns.step(row["actual_step"] or row["step"]), "step"),
            Column("Status", lambda row: status_badge(row["status"]), "status", "tm-tight"),
        ],
        note=note,
        empty="The path and the reference are both empty.",
        page_size=_PAGE_SIZE,
        row_attributes=lambda row: {"class_": f"tm-step-{row['status']}"},
    )
