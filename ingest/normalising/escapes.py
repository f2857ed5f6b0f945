r"""Replace the `\u` escapes of JSON that stands inside other text, so that it can be searched.

Source code has such escapes too, and they must stay. So the JSON has to be valid, and to fill its
lines but for a label or a tag, or else to be a string in an object that Python printed.
"""

import ast
import json
import re
import warnings

from ..readers.toolkit.content import unescaped

# A label is plain words, as in `Error code: 400 - `. Code has an indent, a quote or a `=`.
_START = re.compile(
    r"""^(?:\w[\w .:-]{0,80}(?:: ?| - )|<\w+>)?(?=(?:\[\s*+)?\{\s*+"|\[\s*+")""", re.MULTILINE
)
_END = re.compile(r"(?:</\w+>)?[ \r]*$", re.MULTILINE)
_MOST_FALSE_STARTS = 20
_DECODER = json.JSONDecoder()

_REPR = re.compile(r"\[?(?:\{'|[A-Z]\w*\(\w+=|(?:content|meta)=)")
_JSON_IN_REPR = re.compile(r"""(?:(?<==)|(?<=': ))'\[?\{"(?:[^'\\\n]++|\\.)*+'""")

# What mini-swe-agent and Codex write before a command's output.
_HEADER = re.compile(r"<returncode>-?\d+</returncode>\s*<output>|(?:[A-Z].{0,60}\n){1,6}?Output:\n")


def has_escapes(text: str) -> bool:
    # The search for one character is much the fastest, and rules out most texts.
    return "\\" in text and "\\u" in text


def unescaped_output(text: str) -> str:
    """Return a tool's output or an error with characters for the escapes of the JSON in it."""
    if not has_escapes(text) or not has_escapes(text := unescaped(text)):
        return text
    return _JSON_IN_REPR.sub(_in_literal, text) if _REPR.match(text) else _in_lines(text)


def unescaped_print(text: str) -> str:
    """Return a command's output with characters for its escapes, only if it starts as JSON.

    A program that prints some among other text may do so to show them, as a test of escaping does.
    """
    start = header.end() if has_escapes(text) and (header := _HEADER.match(text)) else 0
    return text[:start] + unescaped(text[start:])


def _in_lines(text: str) -> str:
    parts: list[str] = []
    done = false_starts = 0
    for found in _START.finditer(text):
        if (start := found.end()) < done:
            continue
        try:
            _, end = _DECODER.raw_decode(text, start)
        except (ValueError, RecursionError):
            # Each of these costs a pass over the text.
            if (false_starts := false_starts + 1) > _MOST_FALSE_STARTS:
                break
            continue
        value = text[start:end]
        parts += text[done:start], unescaped(value) if _END.match(text, end) else value
        done = end
    return "".join([*parts, text[done:]])


def _in_literal(found: re.Match[str]) -> str:
    try:
        with warnings.catch_warnings(action="ignore"):
            value = ast.literal_eval(found[0])
    except (ValueError, SyntaxError):
        return found[0]
    readable = unescaped(value)
    return found[0] if readable == value else repr(readable)
