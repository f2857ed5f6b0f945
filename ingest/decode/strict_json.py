"""Decode valid JSON quickly, with msgspec. What it refuses is left to the tolerant decoder."""

import re
from collections.abc import Callable, Iterator
from typing import Any

import msgspec

from .record import Record
from .values import JSON_DECODER, WrittenFloat

Decode = Callable[[Any], Any]

NOT_STRICT = (msgspec.DecodeError, ValueError, RecursionError)

decode_strictly = msgspec.json.Decoder(float_hook=WrittenFloat).decode
_validate = msgspec.json.Decoder(msgspec.Raw).decode
_split_array = msgspec.json.Decoder(list[msgspec.Raw]).decode
_SPACE = re.compile(rb"[ \t\r\n]*")
_SEPARATOR = re.compile(rb"[ \t\r\n,]*")
_LONE_RETURN = re.compile(rb"\r(?!\n)")


def decode_json(text: str) -> Any:
    """Return the value of JSON text, which may hold NaN, raw line breaks and lone surrogates."""
    try:
        return decode_strictly(text)
    except NOT_STRICT:
        # For text that is no JSON, this raises ValueError or RecursionError.
        return JSON_DECODER.decode(text)


def is_json(data: bytes) -> bool:
    """Return whether the bytes have the syntax of one value, without building it if possible."""
    try:
        _validate(data)
    except NOT_STRICT:
        try:
            JSON_DECODER.decode(data.decode())
        except (ValueError, RecursionError):
            return False
    return True


def strict_records(
    data: bytes, first_line: int = 1, decode: Decode = decode_strictly
) -> list[Record] | None:
    """Return the records of one object, an array of objects or an object a line, or else None."""
    if b"\r" in data and _LONE_RETURN.search(data):
        return None
    start = _skip(_SPACE, data, 0)
    layouts = {b"{": (_object_lines, _one_object), b"[": (_array_items,)}
    for layout in layouts.get(data[start : start + 1], ()):
        try:
            records = list(layout(data, start, data.count(b"\n", 0, start) + first_line, decode))
        except NOT_STRICT:
            continue
        return records if all(isinstance(value, dict) for _, value in records) else None
    return None


def _one_object(data: bytes, start: int, line: int, decode: Decode) -> Iterator[Record]:
    yield Record(line, decode(data))


def _object_lines(data: bytes, start: int, line: int, decode: Decode) -> Iterator[Record]:
    view = memoryview(data)
    while start < len(data):
        end = data.find(b"\n", start) + 1 or len(data)
        if _skip(_SPACE, data, start, end) < end:
            yield Record(line, decode(view[start:end]))
        start, line = end, line + 1


def _array_items(data: bytes, start: int, line: int, decode: Decode) -> Iterator[Record]:
    end = start + 1
    for item in _split_array(data):
        counted_to, start = start, _skip(_SEPARATOR, data, end)
        line += data.count(b"\n", counted_to, start)
        end = start + len(item)
        yield Record(line, decode(item))


def _skip(filler: re.Pattern[bytes], data: bytes, start: int, end: int | None = None) -> int:
    found = filler.match(data, start, len(data) if end is None else end)
    return found.end() if found else start
