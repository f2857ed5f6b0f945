"""Read span attributes into one flat dictionary with dotted keys, however they are stored."""

from typing import Any

from ...decode.values import as_int
from ..toolkit.fields import MAX_DEPTH, fields_of, first, flatten, from_json, unpacked
from ..toolkit.placeholders import is_missing
from .key_sets import KeySet, key_set_of
from .raw import Attributes

_METADATA_PREFIXES = (
    *("langfuse.trace.metadata.", "langfuse.observation.metadata.", "langsmith.metadata."),
    *("ai.telemetry.metadata.", "ai.settings.context.", "traceloop.association.properties."),
    "mlflow.traceTag.",
)
_SCALARS = ("stringvalue", "boolvalue", "intvalue", "doublevalue", "bytesvalue")


def attributes_of(value: Any) -> Attributes | None:
    """Return the attributes in an object, a list of pairs, or either as text; or else None."""
    if value is None:
        return {}
    if not isinstance(value, dict):
        value = unpacked(value, is_lenient=True)
        if is_missing(value) or value == "null":
            return {}
        value = _from_pairs(value, 0) if isinstance(value, list) else value
        if not isinstance(value, dict):
            return None
    if "mlflow.spanType" in value:  # MLflow writes every value as JSON text
        value = {key: from_json(member) for key, member in value.items()}
    return flatten(value)


def _from_pairs(pairs: list[Any], depth: int) -> dict[str, Any] | None:
    """Return the members of OTLP's and Jaeger's {key, value} lists, or of a Parquet map."""
    members = {}
    for pair in pairs:
        if isinstance(pair, dict) and (key := first(pair, "key", "Key")) is not None:
            members[str(key)] = any_value(first(pair, "value", "Value"), depth)
        elif isinstance(pair, tuple | list) and len(pair) == 2:
            members[str(pair[0])] = pair[1]
        else:
            return None
    return members


def any_value(value: Any, depth: int = 0) -> Any:
    """Return the value in an OTLP `AnyValue`, an object that names its type."""
    if not isinstance(value, dict) or depth > MAX_DEPTH:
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
        return [any_value(item, depth + 1) for item in _values_of(items)]
    return None if not fields or fields.keys() & _SCALARS else value


def _values_of(holder: Any) -> list[Any]:
    values = fields_of(holder).get("values", holder)
    return values if isinstance(values, list) else []


def complete_keys(attributes: Attributes) -> KeySet:
    """Add the users' metadata to a span's attributes, and return all of their keys."""
    keys = key_set_of(attributes)
    return key_set_of(with_metadata(attributes)) if keys.mention_any(_METADATA_PREFIXES) else keys


def with_metadata(attributes: Attributes) -> Attributes:
    """Add users' metadata, under whichever library's prefix, as `metadata.*`, in place."""
    for key in [key for key in attributes if key.startswith(_METADATA_PREFIXES)]:
        prefix = next(filter(key.startswith, _METADATA_PREFIXES))
        value = attributes[key]
        if prefix.startswith("langfuse") and isinstance(value, str) and value.startswith('"'):
            value = from_json(value)
        attributes.setdefault(f"metadata.{key.removeprefix(prefix)}", value)
    return attributes
