"""Find the span and the message that a link points at, and make such links."""

from dataclasses import dataclass

import streamlit as st

from tracemart.warehouse.reader import Row

from ..layout import notice
from ..markup import Html
from ..marts import Marts
from ..selection import here


@dataclass(frozen=True)
class Place:
    """The span and the message that a session's page highlights.

    `asked` is `span` or `message` if the URL names one, and None if this is just the first failure.
    `messages` has each span's first message, and `message_row` counts the transcript's rows from 0.
    """

    asked: str | None
    span: Row | None
    message_index: int | None
    message_row: int
    messages: dict[str, int]
    has_messages: bool


def find_place(marts: Marts, session: Row) -> Place:
    query = "select message_index, span_id from fct_messages where session_id = $session_id"
    rows = marts.rows(f"{query} order by message_index, part", **session)
    messages = {row["span_id"]: row["message_index"] for row in reversed(rows)}
    span_id, index = st.query_params.get("span"), st.query_params.get("message")
    asked = "message" if index else "span" if span_id else None
    named = [row for row in rows if str(row["message_index"]) == index]
    if index:
        span_id = named[0]["span_id"] if named else None
    spans = marts.rows(
        f"""
        from fct_spans
        where session_id = $session_id and {"span_id = $span" if asked else "is_error_origin"}
        order by position limit 1
        """,
        span=span_id,
        **session,
    )
    if asked and not (named or spans):
        notice(f"This session has no {asked} “{index or span_id}”.", tone="warning")
    named = named or [row for row in rows if spans and row["span_id"] == spans[0]["span_id"]]
    message_index, row = (named[0]["message_index"], rows.index(named[0])) if named else (None, 0)
    return Place(asked, spans[0] if spans else None, message_index, row, messages, bool(rows))


def to_message(index: int) -> Html:
    return here(f"message {index}", message=index, span=None, against=None)


def to_span(content: object, span_id: str) -> Html:
    return here(content, span=span_id, message=None, against=None)


def row_classes(*, is_failed: bool, is_chosen: bool, is_asked_for: bool) -> str:
    """Return the CSS classes of a span's or a message's row. The page scrolls to `tm-target`."""
    classes = {
        "tm-origin": is_failed,
        "tm-chosen": is_chosen,
        "tm-target": is_chosen and is_asked_for,
    }
    return " ".join(name for name, applies in classes.items() if applies)
