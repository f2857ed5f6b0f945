"""Write a session's transcript, and the results of `tracemart search`."""

from collections.abc import Iterator
from textwrap import indent

from tracemart.formatting import one_line, plural, printable
from tracemart.formatting.calls import has_several_agents
from tracemart.warehouse.reader import Connection, Row, fetch_rows
from tracemart.warehouse.text_search import (
    MATCH_ORDER,
    MATCHES,
    NO_TEXT,
    SUBAGENT_PROMPT,
    excerpt,
    why_not_found,
)

_MATCHES = f"""
    select *, count(*) over () as matches, count(distinct session_id) over () as sessions
    from ({MATCHES})
    order by {MATCH_ORDER}
    limit $limit
"""


def transcript(connection: Connection, session: Row) -> str:
    query = """
        select messages.*, spans.is_failed
        from fct_messages as messages
        left join (from fct_spans where session_id = $id) as spans using (span_id)
        where messages.session_id = $id
        order by message_index, part
    """
    messages = fetch_rows(connection, query, {"id": session["session_id"]})
    if not messages:
        return "The session's files hold no messages."
    if not any(message["content"] or message["tool_calls"] for message in messages):
        return NO_TEXT
    has_agents = has_several_agents(messages)
    return "\n\n".join("\n".join(_message_lines(message, has_agents)) for message in messages)


def speaker_of(message: Row) -> str:
    return SUBAGENT_PROMPT if message["is_subagent_prompt"] else str(message["role"])


def _message_lines(message: Row, has_agents: bool) -> Iterator[str]:
    """Yield a message's heading and its text, indented so that it can't pass for a heading."""
    remarks = (
        message["tool_name"],
        "FAILED" if message["is_failed"] else None,
        f"(agent {message['agent']})" if has_agents and message["agent"] else None,
    )
    heading = [f"[{message['message_index']}]", speaker_of(message), *filter(None, remarks)]
    yield one_line(" ".join(heading))
    for text, mark in ((message["content"], "    "), (message["tool_calls"], "    → ")):
        if text:
            yield indent(printable(text.strip("\r\n").replace("\r\n", "\n").expandtabs(4)), mark)


def search(connection: Connection, text: str, runs: list[str], limit: int) -> str:
    rows = fetch_rows(connection, _MATCHES, {"text": text, "runs": runs, "limit": limit})
    if not rows:
        return why_not_found(connection)
    lines, last_session = [], None
    for row in rows:
        if row["session_id"] != last_session:
            lines.append(one_line(f"{row['run']}/{row['session']}  ({row['session_id']})"))
        lines.append(one_line(f"  {row['label']}: {excerpt(row['text'], text)}"))
        last_session = row["session_id"]
    matches, sessions = rows[0]["matches"], rows[0]["sessions"]
    shown = f" The first {limit:,} are shown: see --limit and --run." if matches > limit else ""
    total = f"Found in {plural(matches, 'place')} of {plural(sessions, 'session')}.{shown}"
    return "\n".join([*lines, "", total, "To read one: tracemart explain ID --transcript"])
