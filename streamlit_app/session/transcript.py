"""The table of a session's messages."""

from tracemart.formatting.calls import NO_AGENT
from tracemart.reports.transcript import speaker_of
from tracemart.warehouse.reader import Row

from .. import columns
from ..columns import Column
from ..markup import Html, badge, collapsible, dotted, join, muted, tag
from ..marts import Query
from ..paged_table import Table
from .places import Place, row_classes, searched_text, to_message, to_span

# The table is paged, so this counts the agents over all messages, as has_several_agents would.
MESSAGES = f"""
    select
        messages.*, position, is_failed,
        count(distinct messages.agent) filter (messages.agent not in ('user', '{NO_AGENT}'))
            over () > 1 as has_agents
    from fct_messages as messages
    left join (from fct_spans where session_id = $session_id) using (span_id)
    where messages.session_id = $session_id
"""
_PAGE_SIZE = 100


def transcript_table(session: Row, place: Place, findings: list[Row]) -> Table:
    def is_chosen(message: Row) -> bool:
        return bool(message["message_index"] == place.message_index)

    def cell(message: Row) -> Html:
        index = message["message_index"]
        marks = [
            columns.cause(finding["cause"])
            for finding in findings
            if finding["message_index"] == index
        ]
        position = message["position"]
        span = position and to_span(f"span {position}", message["span_id"], place.agent)
        links = tag("span", dotted(to_message(index, place.agent), span), class_="tm-jump")
        is_open = is_chosen(message) and place.asked == "message"
        return message_block(message, [*dict.fromkeys(marks), links], is_open=is_open)

    def attributes(message: Row) -> dict[str, str]:
        classes = row_classes(
            is_failed=message["is_failed"],
            is_chosen=is_chosen(message),
            is_asked_for=place.asked == "message" and message["part"] == place.message_part,
        )
        return {"class_": classes, "id": f"message-{message['message_index']}"}

    query = f"from ({MESSAGES}) where agent = $agent" if place.agent else MESSAGES
    return Table(
        "Transcript",
        "fct_messages",
        Query(query, session | {"agent": place.agent}, order_by="message_index, part"),
        [Column("Message", cell, "content")],
        note="What was said, in order. A message leads to the span that wrote it.",
        page_size=_PAGE_SIZE,
        first_page=place.message_row // _PAGE_SIZE + 1,
        row_attributes=attributes,
        style="tm-pane tm-grid",
    )


def message_block(message: Row, marks: list[Html], *, is_open: bool = False) -> Html:
    agent = message["agent"] if message["has_agents"] or message["is_subagent_prompt"] else None
    if agent and message["role"] == "user":
        agent = join(["to ", agent])
    failed = badge("✕ failed", "bad") if message["is_failed"] else None
    speaker = dotted(tag("b", speaker_of(message)), message["tool_name"], agent and muted(agent))
    shown = 200 if message["role"] in ("system", "tool") else 700
    wanted = searched_text()
    content, calls = (
        text and collapsible(text.strip("\r\n"), shown, marking=wanted, is_open=is_open)
        for text in (message["content"], message["tool_calls"])
    )
    is_code = message["role"] == "tool"
    return join(
        [
            tag("div", speaker, failed, *marks, class_="tm-speaker"),
            content and tag("div", content, class_="tm-code" if is_code else None),
            calls and tag("div", calls, class_="tm-code tm-call"),
            None if content or calls else muted("Empty, or its text was not kept."),
        ]
    )
