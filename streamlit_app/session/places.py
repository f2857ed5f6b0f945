"""Find the span and the message that a link points at, and make such links."""

from dataclasses import dataclass

import streamlit as st

from tracemart.warehouse.reader import Row

from ..layout import notice
from ..markup import Html, holds
from ..marts import Marts
from ..selection import here


@dataclass(frozen=True)
class Place:
    """The span and the message that a session's page highlights.

    `asked` is `span` or `message` if the URL names one, and None if this is just the first failure.
    `agent` is the one whose part of the session is shown alone, if any.
    `messages` has each span's first message, and `message_row` counts the transcript's rows from 0.
    """

    asked: str | None
    span: Row | None
    message_index: int | None
    message_part: int
    message_row: int
    messages: dict[str, int]
    has_messages: bool
    agent: str | None


def find_place(marts: Marts, session: Row, agent: str | None) -> Place:
    query = f"select message_index, part, span_id from fct_messages where {in_view(agent)}"
    rows = marts.rows(f"{query} order by message_index, part", agent=agent, **session)
    messages = {row["span_id"]: row["message_index"] for row in reversed(rows)}
    span_id, index = st.query_params.get("span"), st.query_params.get("message")
    asked = "message" if index else "span" if span_id else None
    named = [row for row in rows if str(row["message_index"]) == index]
    if len(named) > 1 and (wanted := searched_text()):
        named = _parts_that_hold(marts, session, named, wanted) or named
    if index:
        span_id = named[0]["span_id"] if named else None
    spans = marts.rows(
        f"""
        from fct_spans
        where {in_view(agent)} and {"span_id = $span" if asked else "is_error_origin"}
        order by position limit 1
        """,
        span=span_id,
        agent=agent,
        **session,
    )
    if asked and not (named or spans):
        owner = "agent" if agent else "session"
        notice(f"This {owner} has no {asked} “{index or span_id}”.", tone="warning")
    named = named or [row for row in rows if spans and row["span_id"] == spans[0]["span_id"]]
    message_index, row = (named[0]["message_index"], rows.index(named[0])) if named else (None, 0)
    span, part = next(iter(spans), None), named[0]["part"] if named else 0
    return Place(asked, span, message_index, part, row, messages, bool(rows), agent)


def _parts_that_hold(marts: Marts, session: Row, parts: list[Row], wanted: str) -> list[Row]:
    query = "from fct_messages where session_id = $session_id and message_index = $index"
    holding = {
        row["part"]
        for row in marts.rows(query, index=parts[0]["message_index"], **session)
        if holds(row["content"], wanted) or holds(row["tool_calls"], wanted)
    }
    return [row for row in parts if row["part"] in holding]


def in_view(agent: str | None) -> str:
    """Return the condition on the spans and messages to show. It takes $session_id and $agent."""
    return "session_id = $session_id and agent = $agent" if agent else "session_id = $session_id"


def searched_text() -> str:
    return st.query_params.get("search", "").strip()


def to_message(index: int, agent: str | None = None) -> Html:
    """Return a link to a message, among those of all agents unless its own `agent` is given."""
    return here(f"message {index}", message=index, span=None, against=None, agent=agent)


def to_span(content: object, span_id: str, agent: str | None = None) -> Html:
    return here(content, span=span_id, message=None, against=None, agent=agent)


def row_classes(*, is_failed: bool, is_chosen: bool, is_asked_for: bool) -> str:
    """Return the CSS classes of a span's or a message's row. The page scrolls to `tm-target`."""
    classes = {
        "tm-origin": is_failed,
        "tm-chosen": is_chosen,
        "tm-target": is_chosen and is_asked_for,
    }
    return " ".join(name for name, applies in classes.items() if applies)
