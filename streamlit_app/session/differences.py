"""Mark how two texts differ, word by word, and two calls' arguments, key by key."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Any

from tracemart.formatting.calls import argument_fields, value_text
from tracemart.scoring.findings.arguments import FREE_TEXT, as_json, comparable

from ..markup import Html, collapsible, fact_list, highlighted, muted

# Marking differences costs more than the square of the length.
_LONGEST_MARKED = 2000
_MOST_KEYS, _DEEPEST = 40, 4


def diff(first: str, second: str) -> tuple[Html, Html]:
    """Return both texts as markup, each with the words marked that the other lacks."""
    if max(len(first), len(second)) > _LONGEST_MARKED:
        return collapsible(first, 300), collapsible(second, 300)
    a, b = (re.findall(r"\w+|\W", text) for text in (first, second))
    left: list[tuple[str, bool]] = []
    right: list[tuple[str, bool]] = []
    for change, i, i_end, j, j_end in SequenceMatcher(None, a, b).get_opcodes():
        left.append(("".join(a[i:i_end]), change != "equal"))
        right.append(("".join(b[j:j_end]), change != "equal"))
    return highlighted(left, "del"), highlighted(right, "ins")


def argument_list(arguments: str | None) -> Html:
    """Return a call's arguments with a line for each key, or as they are if they have no keys."""
    fields = argument_fields(arguments)
    if fields is None or len(fields) > _MOST_KEYS:
        return collapsible(arguments or "", 300)
    return fact_list({key: collapsible(_shown(value), 300) for key, value in fields.items()})


def argument_diff(first: str | None, second: str | None) -> tuple[Html, Html]:
    """Return both calls' arguments with their keys in one order, and the differences marked."""
    if first == second:
        return (same := argument_list(first)), same
    a, b = argument_fields(first), argument_fields(second)
    if a is None or b is None or len(a | b) > _MOST_KEYS:
        return diff(first or "", second or "")
    left: dict[str, Html] = {}
    right: dict[str, Html] = {}
    for key in a | b:
        for path, x, y in _values(key, a.get(key), b.get(key), _DEEPEST):
            left[path], right[path] = _value_diff(path, x, y)
    return fact_list(left), fact_list(right)


def _values(path: str, a: Any, b: Any, levels: int) -> Iterator[tuple[str, Any, Any]]:
    """Yield the values to set side by side. Objects and lists that differ are taken apart."""
    inner = []
    if levels and not _mean_the_same(path, a, b):
        if isinstance(a, dict) and isinstance(b, dict):
            inner = [(f"{path}.{key}", a.get(key), b.get(key)) for key in a | b]
        elif isinstance(a, list) and isinstance(b, list) and len(a) == len(b):
            inner = [(f"{path}[{n}]", x, y) for n, (x, y) in enumerate(zip(a, b, strict=True))]
    if not 0 < len(inner) <= _MOST_KEYS:
        yield path, a, b
        return
    for name, x, y in inner:
        yield from _values(name, x, y, levels - 1)


def _value_diff(path: str, a: Any, b: Any) -> tuple[Html, Html]:
    if _mean_the_same(path, a, b):
        return collapsible(_shown(a), 300), collapsible(_shown(b), 300)
    # Only its quotes tell the text "3" from the number.
    write = _shown if type(a) is type(b) or None in (a, b) else _quoted
    left, right = diff(*("" if value is None else write(value) for value in (a, b)))
    return left or muted("left out"), right or muted("left out")


def _mean_the_same(path: str, a: Any, b: Any) -> bool:
    """Return whether two values differ at most in form, as 2 and 2.0 or the orders of a list do."""
    try:
        x, y = (as_json(comparable({path: value})) for value in (a, b))
    except TypeError:  # Python's own notation has values that JSON lacks, such as sets.
        return bool(a == b)
    return x == y and (FREE_TEXT not in x or a == b)


def _shown(value: object) -> str:
    return value_text(value) or '""'


def _quoted(value: object) -> str:
    return f'"{value}"' if isinstance(value, str) else value_text(value)
