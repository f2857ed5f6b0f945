"""Look up values in JSON of any shape, whose parts may be packed into text."""

import ast
import json
import warnings
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from ...decode.strict_json import decode_json
from ...decode.values import JSON_DECODER, squash
from .placeholders import is_blank, is_missing

Object = dict[str, Any]

MAX_DEPTH = 12
# Checking that an object is flat pays only above the first size. Keys are cached up to the second.
_FEW_FIELDS, _MOST_FIELDS = 8, 100
# Values of these types hold no others, and none of them is NaN.
SCALAR_TYPES = frozenset({str, int, bool, type(None)})


def as_object(value: object) -> Object:
    return value if isinstance(value, dict) else {}


def as_list(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def objects_in(value: object) -> list[Object]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def fields_of(value: object) -> dict[str, Any]:
    """Return an object's members under squashed keys: `traceID` and `trace_id` are `traceid`."""
    if not isinstance(value, dict):
        return {}
    if len(value) <= _MOST_FIELDS and (names := _distinct_names(*value)):
        return dict(zip(names, value.values(), strict=True))
    fields: dict[str, Any] = {}
    for key, member in value.items():
        name = squash(str(key))
        if name not in fields or is_missing(fields[name]):
            fields[name] = member
    return fields


@lru_cache(maxsize=1024)  # A file's objects repeat a few sets of keys.
def _distinct_names(*keys: object) -> list[str] | None:
    names = [squash(key) for key in keys if isinstance(key, str)]
    return names if len(set(names)) == len(keys) else None


def first(fields: Mapping[str, Any], *keys: str) -> Any:
    """Return the value of the first of these keys that has one."""
    for key in keys:
        if key in fields and (value := fields[key]) is not None and not is_missing(value):
            return value
    return None


def find(value: object, *paths: str) -> Any:
    """Return the value at the first of these paths, such as `a.b.0`, that has one."""
    for path in paths:
        if isinstance(value, dict) and path not in value and "." not in path:
            continue
        if (found := dig(value, path)) is not None and not is_missing(found):
            return found
    return None


def dig(value: Any, path: str) -> Any:
    """Return the value at a path such as `a.b.0`. A key may hold dots; a number indexes a list."""
    if value is None:
        return None
    if isinstance(value, list):
        index, _, rest = path.partition(".")
        try:
            item = value[int(index)]
        except (ValueError, IndexError):
            return None
        return dig(item, rest) if rest else item
    if not isinstance(value, dict):
        return None
    if path in value:
        return value[path]
    for key, rest in _splits_of(path):
        if key in value and (found := dig(value[key], rest)) is not None:
            return found
    return None


@lru_cache(maxsize=4096)
def _splits_of(path: str) -> tuple[tuple[str, str], ...]:
    dots = (place for place, character in enumerate(path) if character == ".")
    return tuple((path[:dot], path[dot + 1 :]) for dot in dots)


def flatten(nested: dict[str, Any]) -> Object:
    """Return the object with a key `a.b` for each member `b` of an object `a`, which stays too."""
    if len(nested) > _FEW_FIELDS and _is_flat(nested):
        return nested.copy()
    flat: Object = {}
    pending = [("", nested, 0)]
    for prefix, members, depth in pending:
        for name, value in members.items():
            key = f"{prefix}{name}"
            if key == "metadata":
                value = unpacked(value)
            if isinstance(value, str):
                if value and key not in flat:
                    flat[key] = value
            elif not is_blank(value):
                flat.setdefault(key, value)
                if isinstance(value, dict) and depth < MAX_DEPTH:
                    pending.append((f"{key}.", value, depth + 1))
    return flat


def _is_flat(members: Object) -> bool:
    values = members.values()
    is_plain = all(values) and SCALAR_TYPES.issuperset(map(type, values))
    return is_plain and "metadata" not in members and set(map(type, members)) == {str}


def nested(flat: Any, depth: int = 0) -> Any:
    """Undo flattening: dotted keys become objects, and objects keyed by numbers become lists."""
    if isinstance(flat, list) and depth < MAX_DEPTH:
        return [nested(item, depth + 1) for item in flat]
    if not isinstance(flat, dict) or depth >= MAX_DEPTH:
        return flat
    members: Object = {}
    for key, value in flat.items():
        name, _, rest = key.partition(".")
        if not rest:
            members.setdefault(name, dict(value) if isinstance(value, dict) else value)
        elif isinstance(inner := members.setdefault(name, {}), dict):
            inner[rest] = value
    if members and all(map(is_index, members)):
        return [nested(members[name], depth + 1) for name in sorted(members, key=int)]
    for name, value in members.items():
        # A call's arguments are the user's own data, whose keys may hold dots.
        if not isinstance(value, str) and name != "arguments":
            members[name] = nested(value, depth + 1)
    return members


@lru_cache(maxsize=1024)
def is_index(name: str) -> bool:
    return name.isdecimal() and len(name) < 10


def below(attributes: Object, prefix: str) -> Object:
    """Return the attributes whose keys start with `prefix`, without it."""
    size = len(prefix)
    return {key[size:]: value for key, value in attributes.items() if key.startswith(prefix)}


def is_true(value: object) -> bool:
    return value is True or (isinstance(value, str) and value.strip().lower() == "true")


def from_json(value: Any) -> Any:
    """Return the value of JSON text, and anything else as it is."""
    if not isinstance(value, str):
        return value
    try:
        return decode_json(value)
    except (ValueError, RecursionError):
        return value


def unpacked(value: Any, *, is_lenient: bool = False) -> Any:
    """Return the object or list in JSON, doubly encoded JSON or a Python repr; else the value.

    With `is_lenient`, a repr may hold things that are not literals, such as `Timestamp('...')`.
    """
    if not isinstance(value, str) or not value.lstrip().startswith(("{", "[", '"{', '"[')):
        return value
    inner = from_json(value)
    if isinstance(inner, str) and isinstance(inner := from_json(inner), str):
        inner = _from_repr(inner.strip(), is_lenient)
    return inner if isinstance(inner, (dict, list)) else value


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
