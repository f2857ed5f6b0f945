"""Helpers that spans, annotations and experiments share: digests, storable JSON and batches."""

import hashlib
import json
import math
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

Json = dict[str, Any]
# Is called with the number of items just finished.
OnProgress = Callable[[int], object]
Item = TypeVar("Item")

# PostgreSQL stores no NUL, and UTF-8 has no lone surrogates.
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def digest(*parts: object, length: int) -> str:
    text = json.dumps(parts, sort_keys=True, default=str)
    return hashlib.sha256(text.encode()).hexdigest()[:length]


def storable(value: Any) -> Any:
    """Return a value as Phoenix will give it back, without NaN or members that are None."""
    if isinstance(value, str):
        return _UNSTORABLE.sub("\ufffd", value)
    if isinstance(value, float) and not math.isfinite(value):
        return None
    if isinstance(value, dict):
        members = ((key, storable(member)) for key, member in value.items())
        return {key: member for key, member in members if member is not None}
    return [storable(item) for item in value] if isinstance(value, list | tuple) else value


def batches(items: Sequence[Item], size: int) -> Iterator[Sequence[Item]]:
    return (items[start : start + size] for start in range(0, len(items), size))
