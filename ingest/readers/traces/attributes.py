"""Attributes as one flat dictionary with dotted keys, however a format stores them."""

from collections import deque
from typing import Any

from ...values import as_int
from .fields import fields_of, first, from_json, is_missing, unpacked
from .raw import Attributes

_MAX_DEPTH = 12
_SCALARS = ("stringvalue", "boolvalue", "intvalue", "doublevalue", "bytesvalue")


def attributes_of(value: Any) -> Attributes | None:
    """From an object, a list of keys and values, or either as text. None if it is none of them."""
    value = unpacked(value, is_lenient=True)
    if isinstance(value, list):
        value = _from_pairs(value, 0)
    elif is_missing(value) or value == "null":
        return {}
    if not isinstance(value, dict):
        return None
    if "mlflow.spanType" in value:  # MLflow writes every value as JSON text
        value = {key: from_json(member) for key, member in value.items()}
    return flatten(value)


def flatten(nested: dict[str, Any]) -> Attributes:
    """Add `a.b` for each member `b` of an object `a`, and keep the object too."""
    flat: Attributes = {}
    pending = deque([("", nested, 0)])
    while pending:
        prefix, members, depth = pending.popleft()
        for name, value in members.items():
            key = f"{prefix}{name}"
            if key == "metadata":
                value = unpacked(value)
            if not is_missing(value):
                flat.setdefault(key, value)
            if isinstance(value, dict) and depth < _MAX_DEPTH:
                pending.append((f"{key}.", value, depth + 1))
    return flat


def below(attributes: Attributes, prefix: str) -> Attributes:
    """The attributes whose keys start with `prefix`, without it."""
    size = len(prefix)
    return {key[size:]: value for key, value in attributes.items() if key.startswith(prefix)}


def _from_pairs(pairs: list[Any], depth: int) -> dict[str, Any] | None:
    """OTLP's and Jaeger's {key, value} objects, or the tuples of a Parquet map."""
    members = {}
    for pair in pairs:
        if isinstance(pair, tuple | list) and len(pair) == 2:
            members[str(pair[0])] = pair[1]
        elif isinstance(pair, dict) and (key := first(pair, "key", "Key")) is not None:
            members[str(key)] = _any_value(first(pair, "value", "Value"), depth)
        else:
            return None
    return members


def _any_value(value: Any, depth: int) -> Any:
    if not isinstance(value, dict) or depth > _MAX_DEPTH:
        return value
    if type(text := value.get("stringValue")) is str:  # most values, so worth a short cut
        return text
    fields = fields_of(value)
    # JSON holds 64-bit integers as text.
    if (number := as_int(fields.get("intvalue"))) is not None and abs(number) < 2**53:
        return number
    for key in (*_SCALARS, "value"):
        if fields.get(key) is not None:
            return fields[key]
    if (members := fields.get("kvlistvalue")) is not None:
        return _from_pairs(_values_of(members), depth + 1)
    if (items := fields.get("arrayvalue")) is not None:
        return [_any_value(item, depth + 1) for item in _values_of(items)]
    return None if not fields or fields.keys() & _SCALARS else value


def _values_of(holder: Any) -> list[Any]:
    values = fields_of(holder).get("values", holder)
    return values if isinstance(values, list) else []
