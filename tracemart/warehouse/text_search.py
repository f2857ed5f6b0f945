"""Find a text in what sessions said, ignoring letter case and with no wildcards."""

import re
import unicodedata

from .reader import Connection

NO_TEXT = "The warehouse holds no text, as under the setting 'content: false'."
# This stands in place of the role of a message that one agent gave to another.
SUBAGENT_PROMPT = "subagent prompt"


def _holds_text(*columns: str) -> str:
    wanted = "lower(nfc_normalize($text))"
    return " or ".join(f"contains(lower(nfc_normalize({name})), {wanted})" for name in columns)


# Both take $text and $runs. `place` is a message's index, and NULL for another span's text.
PLACES = f"""
    select
        run,
        session_id,
        span_id,
        message_index as place,
        if(is_subagent_prompt, '{SUBAGENT_PROMPT}', role) as speaker,
        'message ' || message_index || ', ' || concat_ws(' ', speaker, tool_name) as label,
        concat_ws(chr(10), content, tool_calls) as text
    from fct_messages
    where run in $runs and ({_holds_text("content", "tool_calls")})
    union all
    select
        run, session_id, span_id, null, null, kind || ': ' || name,
        concat_ws(chr(10), input, output)
    from fct_spans
    where run in $runs and (input is not null or output is not null)
        and ({_holds_text("input", "output")})
"""
MATCHES = f"""
    select places.run, session, is_success, counted_success, places.* exclude (run)
    from ({PLACES}) as places
    join (from fct_sessions where run in $runs) using (session_id)
"""
# Spans may share a label, and so may the parts of one message.
MATCH_ORDER = "run, session, session_id, place nulls last, label, span_id, text"


def why_not_found(connection: Connection) -> str:
    query = """
        select
            exists (from fct_messages),
            exists (from fct_messages where content is not null or tool_calls is not null)
    """
    [(has_messages, has_text)] = connection.execute(query).fetchall()
    return NO_TEXT if has_messages and not has_text else "No message holds that text."


def excerpt(text: str, wanted: str, context: int = 50) -> str:
    """Return the first match on one line, with `context` characters on each side."""
    text, wanted = (unicodedata.normalize("NFC", each) for each in (text, wanted))
    found = re.search(re.escape(wanted), text, re.IGNORECASE)
    start, end = found.span() if found else (0, 0)
    start, end = max(start - context, 0), end + context
    before, after = "…" if start > 0 else "", "…" if end < len(text) else ""
    return before + " ".join(text[start:end].split()) + after
