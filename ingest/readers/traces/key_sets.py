"""Answer questions about a span's attribute keys, once for all spans that have the same keys."""

from collections import defaultdict
from collections.abc import Collection
from functools import lru_cache

from ..toolkit.fields import is_index

# An item of a flat list: its attributes' keys, and those keys less the prefix and its index.
FlatItem = tuple[tuple[str, ...], tuple[str, ...]]

# A long history has many keys, which seldom come again.
_MOST_KEYS_CACHED = 200


class KeySet:
    def __init__(self, keys: tuple[str, ...]) -> None:
        self._keys = keys
        self._text = "\n".join(keys)
        self._parts: dict[object, bool] = {}
        self._lists: dict[str, list[FlatItem] | None] = {}

    def mention(self, text: str) -> bool:
        """Return whether any key holds the text."""
        if (found := self._parts.get(text)) is None:
            found = self._parts[text] = text in self._text
        return found

    def mention_any(self, texts: tuple[str, ...]) -> bool:
        if (found := self._parts.get(texts)) is None:
            found = self._parts[texts] = any(text in self._text for text in texts)
        return found

    def flat_list(self, prefix: str) -> list[FlatItem] | None:
        """Return the items in order, or None if some key under the prefix is not like `0.role`."""
        if prefix not in self._lists:
            self._lists[prefix] = _flat_list(self._keys, prefix)
        return self._lists[prefix]


def key_set_of(keys: Collection[str]) -> KeySet:
    return (_cached if len(keys) <= _MOST_KEYS_CACHED else KeySet)(tuple(keys))


_cached = lru_cache(maxsize=512)(KeySet)


def _flat_list(keys: tuple[str, ...], prefix: str) -> list[FlatItem] | None:
    items: dict[str, dict[str, str]] = defaultdict(dict)
    for key in keys:
        if key.startswith(prefix):
            index, _, member = key.removeprefix(prefix).partition(".")
            items[index][key] = member
    if not all(is_index(index) and all(members.values()) for index, members in items.items()):
        return None
    return [(tuple(items[n]), tuple(items[n].values())) for n in sorted(items, key=int)]
