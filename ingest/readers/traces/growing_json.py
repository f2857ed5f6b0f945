"""Decode only the new messages of a request that repeats the last one, as JSON text."""

from typing import Any, NamedTuple

import msgspec

from ...decode.strict_json import NOT_STRICT, decode_strictly
from ..toolkit.fields import unpacked

_LIST_KEYS = ("messages", "contents", "input")
# Finding where a list ends takes time, so it is given up after this many misses in a row.
_TRIES = 3
_whole = msgspec.json.Decoder(msgspec.Raw).decode
_split_object = msgspec.json.Decoder(dict[str, msgspec.Raw]).decode


class _ListEnd(NamedTuple):
    """Where a text's list closes, counted from the text's end, and its key if it has one."""

    tail_size: int
    key: str | None


class GrowingJson:
    """A decoder of one trace's requests, in order. Its values share parts, so don't change them."""

    def __init__(self) -> None:
        self._text = ""
        self._value: Any = None
        self._list_end: _ListEnd | None = None
        self._tries_left = _TRIES

    def unpacked(self, text: Any) -> Any:
        """Return just what `unpacked` does."""
        if not isinstance(text, str):
            return text
        value = self._extended(text) if self._text and self._tries_left else None
        if value is None:
            value, self._list_end = unpacked(text), None
        self._text, self._value = text, value
        return value

    def _extended(self, text: str) -> Any:
        """Return the value if the text is the last one with more items in its list, else None."""
        list_end = self._list_end = self._list_end or _list_end_of(self._text, self._value)
        end = len(self._text) - list_end.tail_size if list_end else 0
        head, tail = self._text[:end], self._text[end:]
        if not (list_end and text.startswith(",", end) and text.startswith(head)):
            self._tries_left -= 1
            return None
        try:
            more = text.endswith(tail) and decode_strictly(f"[{text[end + 1 : -len(tail)]}]")
        except NOT_STRICT:
            return None
        if not more:
            return None
        self._tries_left = _TRIES
        if list_end.key is None:
            return self._value + more
        return self._value | {list_end.key: self._value[list_end.key] + more}


def _list_end_of(text: str, value: Any) -> _ListEnd | None:
    """Find the end of the last item in the list of messages. `value` is the text, unpacked."""
    try:
        if isinstance(value, list):
            key, written = None, bytes(_whole(text)).decode()
        elif isinstance(value, dict) and (key := next(filter(value.get, _LIST_KEYS), None)):
            written = bytes(_split_object(text)[key]).decode()
        else:
            return None
    except NOT_STRICT:
        return None
    items = written[:-1].rstrip(" \t\r\n")
    start = text.find(written)
    if not written.startswith("[") or items == "[" or text.find(written, start + 1) >= 0:
        return None
    return _ListEnd(len(text) - start - len(items), key)
