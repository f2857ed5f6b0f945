"""Cut a JSON Lines file into chunks that decode separately just as they would together.

A broken record may reach into the next lines, but never past two whole objects that each start a
line. Outside a string, the second is an error. Inside one, the first key's name is. So a cut is
safe between two such pairs of lines, and it leaves every chunk with at least two records.
"""

import re
import zlib
from collections.abc import Iterator
from typing import IO, NamedTuple

from ..limits import MAX_CHUNK_BYTES
from .strict_json import decode_json

_OBJECT_START = re.compile(rb'\{ *"[\w@$]')
_LINES_AT_CUT = 4


class NotStreamable(Exception):
    """A file can't be streamed, since its rows might then differ. The message says why."""


class Chunk(NamedTuple):
    start: int
    size: int
    first_line: int
    checksum: int

    def read(self, file: str) -> bytes:
        with open(file, "rb") as stream:  # noqa: PTH123
            stream.seek(self.start)
            data = stream.read(self.size)
        if zlib.crc32(data) != self.checksum:
            raise OSError("it changed while it was being read")
        return data


def cut_into_chunks(stream: IO[bytes], size: int) -> Iterator[tuple[Chunk, bytes]]:
    """Yield each chunk with its bytes. All but the last have at least `size` bytes."""
    start, line, carried = 0, 1, b""
    while data := carried + stream.read(size):
        rest, carried = _up_to_cut(stream)
        data += rest
        yield Chunk(start, len(data), line, zlib.crc32(data)), data
        start += len(data)
        line += data.count(b"\n")
        if b"\r" in data:
            line += data.count(b"\r") - data.count(b"\r\n")


def _up_to_cut(stream: IO[bytes]) -> tuple[bytes, bytes]:
    """Return the bytes before the next safe cut, and the lines that were read beyond it."""
    lines = [stream.readline(MAX_CHUNK_BYTES)]
    size, whole_in_a_row = len(lines[0]), 0
    while size < MAX_CHUNK_BYTES:
        if not (line := stream.readline(MAX_CHUNK_BYTES)):
            return b"".join(lines), b""
        lines.append(line)
        size += len(line)
        if _is_whole_object(line):
            whole_in_a_row += 1
        elif not line.isspace():
            whole_in_a_row = 0
        if whole_in_a_row == _LINES_AT_CUT // 2 and not line.isspace():
            cut = len(lines)
        elif whole_in_a_row == _LINES_AT_CUT:
            return b"".join(lines[:cut]), b"".join(lines[cut:])
    raise NotStreamable("its lines are too long, or are not one JSON object each")


def _is_whole_object(line: bytes) -> bool:
    if not _OBJECT_START.match(line):
        return False
    try:
        return isinstance(decode_json(line.decode()), dict) and b"\0" not in line
    except (ValueError, RecursionError):
        return False
