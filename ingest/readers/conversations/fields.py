"""Reaching into JSON whose shape can't be trusted."""

import json
from typing import Any

Object = dict[str, Any]


def as_object(value: object) -> Object:
    return value if isinstance(value, dict) else {}


def as_list(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def objects_in(value: object) -> list[Object]:
    return [item for item in as_list(value) if isinstance(item, dict)]


def dig(value: Any, dotted_key: str) -> Any:
    """Follow `a.b.0`. A key may itself hold dots, and a number indexes a list."""
    if isinstance(value, list):
        index, _, rest = dotted_key.partition(".")
        try:
            item = value[int(index)]
        except (ValueError, IndexError):
            return None
        return dig(item, rest) if rest else item
    if not isinstance(value, dict):
        return None
    if dotted_key in value:
        return value[dotted_key]
    dot = -1
    while (dot := dotted_key.find(".", dot + 1)) >= 0:
        if (found := dig(value.get(dotted_key[:dot]), dotted_key[dot + 1 :])) is not None:
            return found
    return None


def first(value: object, *dotted_keys: str) -> Any:
    """The first value that is neither null nor an empty cell."""
    for key in dotted_keys:
        if (found := dig(value, key)) is not None and found != "":
            return found
    return None


def unpacked(value: object) -> Any:
    """Tables store lists and objects as JSON text."""
    if isinstance(value, str) and value.lstrip().startswith(("[", "{")):
        try:
            return json.loads(value, strict=False)
        except (ValueError, RecursionError):
            pass
    return value


def text_of(content: object) -> str:
    """The text of a message's content: a string, or a list of strings and text blocks."""
    if isinstance(content, str):
        return content
    parts = (
        part.get("text") if isinstance(part, dict) else part
        for part in (content if isinstance(content, list) else [content])
    )
    return "\n".join(part for part in parts if isinstance(part, str))
