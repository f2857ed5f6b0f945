"""Resolve an Inspect log's attachments and pooled messages, which it stores once and refers to."""

from typing import Any

from ....decode.values import as_int
from ...toolkit.fields import Object, as_list, as_object, find

_ATTACHMENT_SCHEMES = ("attachment", "tc")


def resolve(value: Any, sample: Object) -> Any:
    """Put back the long texts that Inspect stores once, as the sample's attachments."""
    if isinstance(value, dict):
        return {key: resolve(item, sample) for key, item in value.items()}
    if isinstance(value, list):
        return [resolve(item, sample) for item in value]
    if isinstance(value, str) and "://" in value[:13]:
        scheme, _, name = value.partition("://")
        if scheme in _ATTACHMENT_SCHEMES:
            return as_object(find(sample, "attachments", "transcript.content")).get(name, value)
    return value


def in_ranges(pool: list[Any], ranges: object) -> list[Any]:
    """Return the pooled messages in these ranges, each without its end, as newer logs name them."""
    slices = (slice(*map(as_int, as_list(bounds)[:2] or [0])) for bounds in as_list(ranges))
    return [message for part in slices for message in pool[part]]
