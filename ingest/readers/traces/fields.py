"""Reading objects whose keys come in any spelling, and whose parts may be packed into text."""

import ast
import json
import math
import warnings
from collections.abc import Mapping
from typing import Any

from ...values import JSON_DECODER, squash
from ..answer_layout import ANSWER_KEYS, TRUTH_KEYS

_KEYS_OF_OTHER_FILES = frozenset(
    map(squash, (*ANSWER_KEYS, *TRUTH_KEYS, "answer", "final_answer", "messages", "role"))
)


def fields_of(value: object) -> dict[str, Any]:
    """An object's members under squashed keys: `traceID` and `trace_id` are both `traceid`."""
    if not isinstance(value, dict):
        return {}
    fields: dict[str, Any] = {}
    for key, member in value.items():
        name = squash(str(key))
        if name not in fields or is_missing(fields[name]):
            fields[name] = member
    return fields


def belongs_elsewhere(fields: Mapping[str, Any]) -> bool:
    """Whether this is an answer, a truth or a chat, which may carry a span's fields as well."""
    return not _KEYS_OF_OTHER_FILES.isdisjoint(fields)


def is_missing(value: object) -> bool:
    return value is None or value == "" or (isinstance(value, float) and math.isnan(value))


def first(fields: Mapping[str, Any], *keys: str) -> Any:
    for key in keys:
        if key in fields and not is_missing(fields[key]):
            return fields[key]
    return None


def is_true(value: object) -> bool:
    return value is True or (isinstance(value, str) and value.strip().lower() == "true")


def from_json(value: Any) -> Any:
    """The value that JSON text stands for; anything else as it is."""
    if not isinstance(value, str):
        return value
    try:
        return JSON_DECODER.decode(value)
    except (ValueError, RecursionError):
        return value


def unpacked(value: Any, *, is_lenient: bool = False) -> Any:
    """The object or list in text that is JSON, JSON twice over or a Python repr; else the value.

    With `is_lenient`, a repr may hold things that are not literals, such as `Timestamp('...')`.
    """
    if not isinstance(value, str) or not value.lstrip().startswith(("{", "[", '"{', '"[')):
        return value
    inner = from_json(from_json(value))
    if isinstance(inner, str):
        inner = _from_repr(inner.strip(), is_lenient)
    return inner if isinstance(inner, dict | list) else value


class _Literals(ast.NodeTransformer):
    def visit_Call(self, node: ast.Call) -> Any:
        return self.visit(node.args[0]) if len(node.args) == 1 else ast.Constant(None)

    def visit_Name(self, node: ast.Name) -> Any:
        return ast.Constant(None)


def _from_repr(text: str, is_lenient: bool) -> Any:
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text, mode="eval")
        value = ast.literal_eval(_Literals().visit(tree) if is_lenient else tree)
        # The round trip leaves only what JSON could have held.
        return JSON_DECODER.decode(json.dumps(value))
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        return None
