"""Rebuild the lists of messages that conventions spread over keys such as `prompt.0.role`."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

from ..toolkit.fields import Object, below, nested, objects_in
from .raw import RawSpan

Convert = Callable[[Object], Object]


class FlatLists:
    """A reader of one trace's lists. Each call repeats the history, which is rebuilt only once."""

    def __init__(self) -> None:
        self._known: dict[tuple[str, ...], tuple[list[str], Object]] = {}

    def read(self, span: RawSpan, prefix: str, convert: Convert, depth: int) -> list[Object]:
        """Return the objects under the prefix, each nested from `depth` on and then converted."""
        if (items := span.keys.flat_list(prefix)) is None:
            whole = nested(below(span.attributes, prefix), depth - 1)
            return list(map(convert, objects_in(whole)))
        entries, value_of = [], span.attributes.__getitem__
        for keys, members in items:
            values = list(map(value_of, keys))
            if (known := self._known.get(keys)) and known[0] == values:
                entries.append(known[1])
            # Other values may be nested themselves, or be equal though unlike, as 1 and true are.
            elif set(map(type, values)) != {str}:
                entry = nested(dict(zip(members, values, strict=True)), depth)
                entries += map(convert, objects_in([entry]))
            elif isinstance(layout := _layout(members, depth), dict):
                entries.append(convert(_filled(layout, values)))
                self._known[keys] = values, entries[-1]
        return entries


@lru_cache(maxsize=256)  # Messages repeat a few sets of keys.
def _layout(keys: tuple[str, ...], depth: int) -> Any:
    """Return what these keys nest to, with each key's place for its value."""
    return nested({key: place for place, key in enumerate(keys)}, depth)


def _filled(layout: Any, values: list[str]) -> Any:
    filled = layout.copy()
    for key, part in layout.items() if type(layout) is dict else enumerate(layout):
        filled[key] = values[part] if type(part) is int else _filled(part, values)
    return filled
