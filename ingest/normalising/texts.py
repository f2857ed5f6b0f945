"""Shorten or remove the text of messages, spans, scores, patches and tests before it is stored."""

import re
from collections.abc import Callable, Iterable
from itertools import repeat

from ..limits import MAX_TEXT_CHARACTERS
from ..readers.toolkit.content import unescaped
from ..rows import Answer, Row, Score, Session, Task
from .escapes import has_escapes, unescaped_output, unescaped_print

_KEPT_AT_END = MAX_TEXT_CHARACTERS // 5
_SHORTEST_BINARY = 1000
_BASE64_CHARACTER = "[A-Za-z0-9+/]"
_BASE64 = re.compile(
    rf"data:([\w.+/-]+);base64,{_BASE64_CHARACTER}+={{0,2}}"
    rf"|(?<!{_BASE64_CHARACTER}){_BASE64_CHARACTER}{{{_SHORTEST_BINARY},}}={{0,2}}"
)
_QUOTATION = re.compile(r': ".*', re.DOTALL)
_CALL = re.compile(r"^([^(\n]*)\((.*)\)$", re.MULTILINE)
_HALF_A_RUN = re.compile(f"{_BASE64_CHARACTER}{{{_SHORTEST_BINARY // 2}}}")


def prepare_texts(rows: Iterable[Row], *, keep_content: bool) -> None:
    """Shorten every text, or without `keep_content` remove it. No figure depends on these."""
    prepare: Callable[[str | None], str | None] = shortened if keep_content else lambda _: None
    for row in rows:
        scores = row.scores if isinstance(row, Session | Answer) else []
        for score in [row] if isinstance(row, Score) else scores:
            score.explanation = prepare(score.explanation)
            score.criterion = prepare(score.criterion)
        if isinstance(row, Session):
            if keep_content:
                _unescape(row)
            for message in row.messages:
                message.content = prepare(message.content)
                message.tool_calls = prepare(message.tool_calls)
            for span in row.spans:
                if span.input or span.output:
                    span.input, span.output = prepare(span.input), prepare(span.output)
            for file in row.patch_files or ():
                file.diff = prepare(file.diff)
            for test in row.tests:
                test.name, test.message = prepare(test.name), prepare(test.message)
        if not keep_content:
            _remove_quotations(row)


def _unescape(session: Session) -> None:
    """Replace the escapes that the reader left. Secrets are masked later, in the readable text."""
    commands = {span.span_id for span in session.spans if span.program}
    for message in session.messages:
        if message.content and has_escapes(message.content):
            of_result = unescaped_print if message.span_id in commands else unescaped_output
            decode = of_result if message.role == "tool" else unescaped
            message.content = decode(message.content)
        if message.tool_calls and has_escapes(message.tool_calls):
            message.tool_calls = _CALL.sub(_unescaped_call, message.tool_calls)
    # Arguments are compared with expected ones, so JSON inside their strings stays as it is.
    for span in session.spans:
        if span.input or span.output or span.error_message:
            of_result = unescaped_print if span.program else unescaped_output
            span.input = span.input and unescaped(span.input)
            span.output = span.output and of_result(span.output)
            span.error_message = span.error_message and of_result(span.error_message)
    session.end_error = session.end_error and unescaped_output(session.end_error)


def _unescaped_call(call: re.Match[str]) -> str:
    return f"{call[1]}({unescaped(call[2])})"


def _remove_quotations(row: Row) -> None:
    """Remove error messages and logs' questions, which quote tools' results and users' messages."""
    if isinstance(row, Session) or (isinstance(row, Task) and not row.is_truth):
        row.question = None
    if isinstance(row, Session):
        row.end_error = None
        for span in row.spans:
            span.error_message = span.annotations = None
        for flag, sentence in row.evidence.items():
            row.evidence[flag] = _QUOTATION.sub(".", sentence)


def shortened(text: str | None) -> str | None:
    """Return the text with notes for binary data, and its middle cut out if it is too long."""
    if not text:
        return None
    if _may_hold_binary(text):
        text = _BASE64.sub(_binary_note, text)
    if len(text) <= MAX_TEXT_CHARACTERS:
        return text
    # The note itself fits within the limit, so a second pass changes nothing.
    start = MAX_TEXT_CHARACTERS - _KEPT_AT_END - 50
    note = f"\n[… {len(text) - start - _KEPT_AT_END:,} characters cut …]\n"
    return text[:start] + note + text[-_KEPT_AT_END:]


def _may_hold_binary(text: str) -> bool:
    if ";" in text and ";base64," in text:  # the search for one character is much the quicker
        return True
    # Searching every text would be slow, and a long run must cover one of these places.
    places = range(0, len(text) - _SHORTEST_BINARY // 2 + 1, _SHORTEST_BINARY // 2)
    return bool(places) and any(map(_HALF_A_RUN.match, repeat(text), places))


def _binary_note(found: re.Match[str]) -> str:
    run, media_type = found[0], found[1]
    # A long number or a DNA sequence is a run of these characters too, but not of mixed case.
    if not media_type and (run == run.upper() or run == run.lower()):
        return run
    return f"[{media_type or 'binary data'}, {len(run.rpartition(',')[2]) * 3 // 4:,} bytes]"
