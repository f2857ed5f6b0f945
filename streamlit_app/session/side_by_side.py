"""Show two sessions side by side, with their matching steps and messages on one line."""

from collections.abc import Callable, Hashable, Iterator
from itertools import zip_longest

import streamlit as st

from tracemart.formatting import one_line
from tracemart.reports.session_pair import COMPARED_STEPS, line_up
from tracemart.warehouse.reader import Row

from .. import columns
from ..layout import heading, notice
from ..lists.sessions import outcome
from ..markup import Html, collapsible, join, link, muted, tag
from ..marts import Marts
from .findings import diff
from .transcript import MESSAGES, message_block
from .waterfall import span_marks

# Lining up costs more than the square of this.
_MOST_ROWS = 400

Pair = tuple[Row | None, Row | None]


def show_side_by_side(marts: Marts, first: Row, second: Row) -> None:
    def both(query: str) -> list[list[Row]]:
        return [marts.rows(f"{query} limit {_MOST_ROWS + 1}", **row) for row in (first, second)]

    if first["task_id"] != second["task_id"]:
        notice("These two sessions are not of the same task.", tone="warning")
    header = tag("tr", *(tag("th", _name(marts, row), scope="col") for row in (first, second)))
    steps = both(COMPARED_STEPS)
    said = both(f"{MESSAGES} order by message_index, part")
    if not any(steps) and not any(said):
        notice("Neither session has steps or messages to compare.")
    if any(steps):
        note = "Calls of tools and agents. Tinted lines differ."
        pairs = _lined_up(steps, lambda s: (s["kind"], s["name"]), lambda s: s["arguments"])
        _show("Steps side by side", note, "steps", header, list(map(_step_row, pairs)), steps)
    if any(said):
        pairs = _lined_up(said, lambda m: (m["role"], m["tool_name"]), _said)
        note = "Tinted lines differ."
        _show(
            "Messages side by side", note, "messages", header, list(map(_message_row, pairs)), said
        )


def _show(
    title: str, note: str, key: str, header: Html, rows: list[Html], sides: list[list[Row]]
) -> None:
    if max(map(len, sides)) > _MOST_ROWS:
        note += f" Only the first {_MOST_ROWS} of each session are shown."
    table = tag("table", tag("thead", header), tag("tbody", *rows), id=f"table-pair-{key}")
    st.html(
        join([heading(title, note), tag("div", table, class_="tm-table tm-pane tm-grid tm-pair")])
    )


def _name(marts: Marts, session: Row) -> Html:
    name = link(one_line(session["session"], 48), "session", id=session["session_id"])
    return tag(
        "span",
        name,
        " ",
        outcome(session),
        tag("div", columns.run_name(marts.runs[session["run"]])),
    )


def _lined_up(
    sides: list[list[Row]], kind: Callable[[Row], Hashable], content: Callable[[Row], Hashable]
) -> Iterator[Pair]:
    first, second = (side[:_MOST_ROWS] for side in sides)
    for left, right, _ in line_up(first, second, lambda row: (kind(row), content(row)), kind):
        yield from zip_longest(left, right)


def _said(message: Row) -> Hashable:
    return message["role"], message["content"], message["tool_calls"]


def _step_row(pair: Pair) -> Html:
    a, b = pair
    texts = [(span or {}).get("arguments") or "" for span in pair]
    is_one_call = a and b and a["name"] == b["name"]
    arguments = diff(*texts) if is_one_call and texts[0] != texts[1] else map(collapsible, texts)
    cells = (
        span
        and join(
            [
                columns.step(f"{span['kind']}: {span['name']}"),
                *span_marks(span),
                tag("div", text, class_="tm-code"),
            ]
        )
        for span, text in zip(pair, arguments, strict=True)
    )
    is_same = bool(a and b and is_one_call and a["is_failed"] == b["is_failed"])
    return _row(list(cells), is_same and texts[0] == texts[1])


def _message_row(pair: Pair) -> Html:
    a, b = pair
    cells = [m and message_block(m, [muted(f" · message {m['message_index']}")]) for m in pair]
    return _row(list(cells), bool(a and b and _said(a) == _said(b)))


def _row(cells: list[object], is_same: bool) -> Html:
    return tag("tr", *(tag("td", cell) for cell in cells), class_=None if is_same else "tm-differs")
