"""Show two sessions side by side, with their matching steps and messages on one line."""

from collections.abc import Iterator, Sequence
from itertools import takewhile

import streamlit as st

from tracemart.formatting import one_line, plural
from tracemart.reports.step_pairs import COMPARED_STEPS, Step, length_alike, line_up, step_of
from tracemart.warehouse.reader import Row

from .. import columns
from ..layout import heading, notice
from ..lists.sessions import outcome
from ..markup import Html, join, link, muted, tag
from ..marts import Marts
from .differences import argument_diff, argument_list
from .transcript import MESSAGES, message_block
from .waterfall import span_marks

# Lining up costs more than the square of this.
_MOST_ROWS = 400


def show_side_by_side(marts: Marts, first: Row, second: Row) -> None:
    def both(query: str) -> tuple[list[Row], list[Row], str]:
        a, b = (marts.rows(f"{query} limit {_MOST_ROWS + 1}", **row) for row in (first, second))
        is_cut = max(len(a), len(b)) > _MOST_ROWS
        cut = f" Only the first {_MOST_ROWS} of each session are compared." if is_cut else ""
        return a[:_MOST_ROWS], b[:_MOST_ROWS], cut

    if first["task_id"] != second["task_id"]:
        notice("These two sessions are not of the same task.", tone="warning")
    header = tag("tr", *(tag("th", _name(marts, row), scope="col") for row in (first, second)))
    a, b, cut = both(COMPARED_STEPS)
    if has_steps := bool(a or b):
        steps = [list(map(step_of, side)) for side in (a, b)]
        note = join([_parting(*steps), " Tinted lines differ.", cut])
        _show("steps", note, header, list(_step_rows(a, b, *steps)))
    a, b, cut = both(f"{MESSAGES} order by message_index, part")
    if a or b:
        _show("messages", f"Tinted lines differ.{cut}", header, list(_message_rows(a, b)))
    elif not has_steps:
        notice("Neither session has steps or messages to compare.")


def _show(what: str, note: object, header: Html, rows: list[Html]) -> None:
    table = tag("table", tag("thead", header), tag("tbody", *rows), id=f"table-pair-{what}")
    title = heading(f"{what.title()} side by side", note)
    st.html(join([title, tag("div", table, class_="tm-table tm-pane tm-grid tm-pair")]))


def _name(marts: Marts, session: Row) -> Html:
    name = link(one_line(session["session"], 48), "session", id=session["session_id"])
    return tag(
        "span",
        name,
        " ",
        outcome(session),
        tag("div", columns.run_name(marts.runs[session["run"]])),
    )


def _parting(a: list[Step], b: list[Step]) -> Html:
    aside = ", model calls and free text aside."
    if a == b:
        return join([tag("b", f"They take the same {plural(len(a), 'step')}"), aside])
    return join([tag("b", f"They part at step {length_alike(a, b) + 1}"), aside])


def _step_rows(a: list[Row], b: list[Row], left: list[Step], right: list[Step]) -> Iterator[Html]:
    parting = length_alike(left, right)
    for line, (i, j) in enumerate(line_up(left, right)):
        if i is not None and j is not None:
            x, y = argument_diff(a[i]["arguments"], b[j]["arguments"])
            cells = [_step(a[i], i, x), _step(b[j], j, y)]
            yield _row(cells, is_same=left[i] == right[j], is_parting=line == parting)
        else:
            alone = [
                None if n is None else _step(side[n], n, argument_list(side[n]["arguments"]))
                for side, n in ((a, i), (b, j))
            ]
            yield _row(alone, is_same=False, is_parting=line == parting)


def _step(span: Row, place: int, arguments: Html) -> Html:
    name = columns.span_name(span)
    below = tag("div", arguments, class_="tm-code")
    return join([muted(place + 1), " ", name, *span_marks(span), below])


def _message_rows(a: list[Row], b: list[Row]) -> Iterator[Html]:
    left, right = ([_as_step(side, place) for place in range(len(side))] for side in (a, b))
    for i, j in line_up(left, right):
        cells = [
            None if n is None else message_block(side[n], [_number(side[n])])
            for side, n in ((a, i), (b, j))
        ]
        yield _row(cells, is_same=i is not None and j is not None and left[i] == right[j])


def _as_step(messages: list[Row], place: int) -> Step:
    """Return what is compared of a message. One that asks for calls fails with their results."""
    message = messages[place]
    calls = message["tool_calls"] or ""
    results = takewhile(lambda row: row["role"] == "tool", messages[place + 1 :] if calls else ())
    is_failed = any(row["is_failed"] for row in (message, *results))
    tool = message["tool_name"] or calls.partition("(")[0]
    return Step(message["role"], tool, f"{message['content'] or ''}\n{calls}", is_failed)


def _number(message: Row) -> Html:
    return muted(f" · message {message['message_index']}")


def _row(cells: Sequence[object], *, is_same: bool, is_parting: bool = False) -> Html:
    classes = "tm-differs tm-chosen" if is_parting else None if is_same else "tm-differs"
    return tag("tr", *(tag("td", cell) for cell in cells), class_=classes)
