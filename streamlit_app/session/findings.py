"""The tables of a session's findings and of its scores."""

import re
from difflib import SequenceMatcher

import streamlit as st

from tracemart.formatting import amount, plural
from tracemart.formatting.findings import describe_finding
from tracemart.warehouse.reader import Row

from .. import columns
from ..columns import Column
from ..layout import heading, notice
from ..markup import Html, collapsible, dotted, fact_list, join, muted, tag
from ..marts import Marts, Query
from ..paged_table import Table
from ..selection import here
from .places import to_message, to_span

# Marking differences costs more than the square of the length.
_LONGEST_MARKED = 2000


def show_findings(marts: Marts, session: Row, explained: Row) -> None:
    note = _method(session, explained)
    if not explained["findings"]:
        if explained["cause"] == "unexplained":
            st.html(heading("Findings", note))
            notice("Nothing was found that explains this failure.", tone="quiet")
        return
    Table(
        "Findings",
        "fct_findings",
        Query("from fct_findings where session_id = $session_id", session, order_by="rank"),
        [
            Column(
                "Cause",
                lambda row: columns.cause(row["cause"]),
                "cause",
                "tm-tight",
            ),
            Column("What differed", _difference, "actual"),
            Column("Where", _where, "message_index", "tm-tight"),
        ],
        note=note,
        page_size=5,
    ).show(marts)


def scores_table(session: Row) -> Table:
    def remarks(score: Row) -> Html:
        texts = filter(None, (score["criterion"], score["explanation"]))
        return join(tag("div", collapsible(text, 200)) for text in texts)

    return Table(
        "Scores",
        "fct_scores",
        Query(
            "from fct_scores where session_id = $session_id", session, "subject_id, score_number"
        ),
        [
            columns.text("Score", "name"),
            Column("Value", _value, "value", "tm-prose"),
            Column("Criterion and explanation", remarks, "explanation"),
        ],
        page_size=5,
    )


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
    return join([basis, " A finding may come some turns after the mistake.", harmless])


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


def diff(first: str, second: str) -> tuple[Html, Html]:
    """Return both texts as markup, each with the words marked that the other lacks."""
    if max(len(first), len(second)) > _LONGEST_MARKED:
        return collapsible(first, 300), collapsible(second, 300)
    a, b = (re.findall(r"\w+|\W", text) for text in (first, second))
    left: list[object] = []
    right: list[object] = []
    for change, i, i_end, j, j_end in SequenceMatcher(None, a, b).get_opcodes():
        for side, mark, words in ((left, "del", a[i:i_end]), (right, "ins", b[j:j_end])):
            text = "".join(words)
            side.append(text if change == "equal" or not text else tag(mark, text))
    return join(left), join(right)


def _where(finding: Row) -> Html | None:
    if finding["message_index"] is not None:
        return to_message(finding["message_index"])
    return to_span("its span", finding["span_id"]) if finding["span_id"] else None
