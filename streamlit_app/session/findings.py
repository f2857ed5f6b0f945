"""The tables of a session's findings and of its scores."""

import streamlit as st

from tracemart.formatting import amount, plural
from tracemart.formatting.findings import describe_finding
from tracemart.warehouse.reader import Row

from .. import columns
from ..columns import Column
from ..markup import Html, collapsible, dotted, fact_list, join, muted, tag
from ..marts import Marts, Query
from ..paged_table import Table
from ..selection import here
from .differences import diff
from .places import to_message, to_span


def show_findings(marts: Marts, session: Row, explained: Row, findings: list[Row]) -> None:
    note = _method(session, explained)
    if not findings:
        if explained["cause"] == "unexplained":
            st.html(tag("p", note, class_="tm-suggestions"))
        return
    Table(
        "Findings",
        "fct_findings",
        Query("from fct_findings where session_id = $session_id", session, order_by="rank"),
        [
            columns.CAUSE,
            Column("What differed", _difference, "actual"),
            Column("Where", _where, "message_index", "tm-tight").if_any(
                lambda finding: session["has_trace"] and _where(finding)
            ),
        ],
        note=note,
        rows=findings,
        page_size=5,
    ).show(marts)


def show_scores(marts: Marts, session: Row) -> None:
    query = Query(
        "from fct_scores where session_id = $session_id", session, "subject_id, score_number"
    )
    if not (scores := marts.rows(query.ordered_sql, **session)):
        return

    def remarks(score: Row) -> Html:
        texts = filter(None, (score["criterion"], score["explanation"]))
        return join(tag("div", collapsible(text, 200)) for text in texts)

    Table(
        "Scores",
        "fct_scores",
        query,
        [
            columns.text("Score", "name"),
            Column("Value", _value, "value", "tm-prose"),
            Column("Criterion and explanation", remarks, "explanation").if_any(remarks),
        ],
        page_size=5,
        rows=scores,
    ).show(marts)


def _value(score: Row) -> Html:
    value = score["value"]
    figure = None if value is None else f"{value:g}" if value % 1 == 0 else amount(value)
    return dotted(figure, score["label"])


def _method(session: Row, explained: Row) -> Html:
    basis: object = None
    if peer := explained["peer_session_id"]:
        basis = join(["Compared with ", here("the nearest success", against=peer), "."])
    elif explained["compared_with"]:
        basis = "Compared with the expected actions."
    elif session["has_trace"]:
        basis = "It has no expected actions, and no other such session succeeded."
    muted_count = explained["muted_findings"]
    harmless = f" Left out as harmless: {plural(muted_count, 'difference')}." if muted_count else ""
    delay = " A finding may come some turns after the mistake." if explained["findings"] else None
    return join([basis, delay, harmless])


def _difference(finding: Row) -> Html:
    if finding["cause"] != "wrong_argument":
        whole = finding["expected"] or finding["actual"] or ""
        if finding["cause"].endswith("_action") and whole:
            sentence = describe_finding(finding | {"expected": None, "actual": None})
            return join([sentence, tag("div", collapsible(whole, 200), class_="tm-code")])
        return tag("span", describe_finding(finding))
    expected, actual = diff(finding["expected"] or "", finding["actual"] or "")
    sides = {"− expected": expected or muted("left out"), "+ actual": actual or muted("left out")}
    name = dotted(finding["tool"], tag("b", finding["argument"]))
    return join([name, tag("div", fact_list(sides), class_="tm-code")])


def _where(finding: Row) -> Html | None:
    if finding["message_index"] is not None:
        return to_message(finding["message_index"])
    return to_span("its span", finding["span_id"]) if finding["span_id"] else None
