"""A session's path beside its reference."""

from tracemart.warehouse.reader import Row

from . import columns
from .columns import Column
from .markup import Html, badge, link, tag
from .marts import Query
from .paged_table import Table
from .waterfall import PAGE_SIZE

NO_REFERENCE = (
    "Draft one from a good session with: tracemart reference from SESSION. "
    "Then run: tracemart build"
)
_STATUSES = {
    "matched": ("✓ matched", "quiet"),
    "missing": ("− missing", "bad"),
    "extra": ("+ extra", "warning"),
    "out_of_order": ("⇅ out of order", "warning"),
}


def status_badge(status: str) -> Html:
    return badge(*_STATUSES[status])


def alignment_table(session: Row, note: object) -> Table:
    def span(row: Row) -> Html | None:
        if row["position"] is None:
            return None
        if session["span_count"] <= PAGE_SIZE:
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
        page_size=PAGE_SIZE,
        row_attributes=lambda row: {"class_": f"tm-step-{row['status']}"},
    )
