"""The table that aligns a session's path with its reference."""

from tracemart.formatting import decimal, first_few
from tracemart.scoring.reference.arguments import has_clause
from tracemart.warehouse.reader import Row

from .. import columns
from ..columns import Column
from ..markup import Html, badge, join, tag
from ..marts import Marts, Query
from ..paged_table import Table
from .places import to_span
from .waterfall import PAGE_SIZE

_STATUSES = {
    "matched": ("✓ matched", "quiet"),
    "missing": ("− missing", "bad"),
    "extra": ("+ extra", "warning"),
    "out_of_order": ("⇅ out of order", "warning"),
}


def status_badge(status: str) -> Html:
    return badge(*_STATUSES[status])


def alignment_table(session: Row, note: object, findings: list[Row]) -> Table:
    wrong_calls = {row["span_id"] for row in findings if row["cause"] == "wrong_argument"}

    def status(row: Row) -> Html:
        mark = status_badge(row["status"])
        if row["status"] == "matched" and row["has_arguments"]:
            mark = mark if has_clause(row["expected_step"]) else badge("✓ name matched", "quiet")
        is_wrong = row["span_id"] and row["span_id"] in wrong_calls
        return join([mark, " ", columns.cause("wrong_argument")]) if is_wrong else mark

    def span(row: Row) -> Html | None:
        return None if row["position"] is None else to_span(row["position"], row["span_id"])

    return Table(
        "Against the reference",
        "fct_alignments",
        Query(
            """
            select fct_alignments.*, position, arguments is not null as has_arguments
            from fct_alignments
            left join (from fct_spans where session_id = $session_id) using (session_id, span_id)
            where session_id = $session_id order by step_number
            """,
            session,
        ),
        [
            Column("Span", span, style="tm-tight", meaning="The step's number among the spans."),
            Column(
                "Step",
                lambda row: columns.step(row["actual_step"] or row["step"]),
                "step",
                "tm-prose",
            ),
            Column("Status", status, "status", "tm-tight"),
        ],
        note=note,
        empty="The path and the reference are both empty.",
        page_size=PAGE_SIZE,
        style="tm-pane tm-grid",
        row_attributes=lambda row: {"class_": f"tm-step-{row['status']}"},
    )


def describe_score(marts: Marts, score: Row) -> object:
    def part(text: str, column: str) -> object:
        return tag("span", text, title=marts.meaning("fct_trajectory_scores", column))

    matches = {"exact": "Exact match", "in_order": "In order", "any_order": "In any order"}
    best = next((name for name in matches if score[f"{name}_match"]), None)
    parts = [part(matches[best], f"{best}_match") if best else part("No match", "any_order_match")]
    for label in ("precision", "recall", "F1"):
        parts += [" · ", part(f"{label} {decimal(score[label.lower()])}", label.lower())]
    return join(parts)


def why_unscored(marts: Marts, has_trace: bool) -> str:
    """Return sentences on why no reference scores these sessions, and on the remedy."""
    if not has_trace:
        return "There is no trace, and so no path to score. The list of sessions shows the endings."
    files = marts.values(
        "select distinct path from dim_references where path is not null order by 1"
    )
    if files:
        return (
            "No reference applies here. Those found are for other projects or tasks: "
            f"{first_few(files, 3)}."
        )
    return (
        "There is no reference. Draft one from a good session with: tracemart reference from "
        "SESSION. Then run: tracemart build"
    )
