"""Cut a JSON Lines file into chunks that decode separately just as they would together.

A broken record may reach into the next lines, but never past two whole objects that each start a
line. Outside a string, the second is an error. Inside one, the first key's name is. So a cut is
safe between two such pairs of lines, and it leaves every chunk with at least two records.
"""

import io
import re
import zlib
from collections.abc import Iterator
from typing import IO, NamedTuple

from ..limits import MAX_CHUNK_BYTES
from .strict_json import is_json

_OBJECT_START = re.compile(rb'\{ *"[\w@$]')
_LINES_AT_CUT = 4


class NotStreamable(Exception):
    """A file can't be streamed, since its rows might then differ. The message says why."""


class Chunk(NamedTuple):
    start: int
    size: int
    first_line: int
    checksum: int

    def read_unchecked(self, file: str) -> bytes:
        with open(file, "rb") as stream:  # noqa: PTH123
            stream.seek(self.start)
            return stream.read(self.size)

    def read(self, file: str) -> bytes:
        data = self.read_unchecked(file)
        if zlib.crc32(data) != self.checksum:
            raise OSError("it changed while it was being read")
        return data


def cut_into_chunks(stream: IO[bytes], size: int) -> Iterator[tuple[Chunk, list[bytes]]]:
    """Yield each chunk with its bytes, in pieces. All but the last have at least `size` bytes."""
    start, line = 0, 1
    carried: list[bytes] = []
    while (block := stream.read(size)) or carried:
        rest_of_line = stream.readline(MAX_CHUNK_BYTES)
        room = MAX_CHUNK_BYTES - len(rest_of_line)
        if block.endswith(b"\r"):  # both bytes of a line's end must be in one piece
            block, rest_of_line = block + rest_of_line, b""
        lines, beyond = _up_to_cut(stream, room)
        pieces, carried = [*carried, block, rest_of_line, *lines], beyond
        checksum = 0
        for piece in pieces:
            checksum = zlib.crc32(piece, checksum)
        chunk = Chunk(start, sum(map(len, pieces)), line, checksum)
        yield chunk, pieces
        start += chunk.size
        line += sum(map(_line_ends, pieces))


def _line_ends(data: bytes) -> int:
    # On long lines, this is ten times as fast as `count`.
    feeds = sum(1 for line in io.BytesIO(data) if line.endswith(b"\n"))
    return feeds + data.count(b"\r") - data.count(b"\r\n") if b"\r" in data else feeds


def _up_to_cut(stream: IO[bytes], room: int) -> tuple[list[bytes], list[bytes]]:
    """Return the lines before the next safe cut, and those that were read beyond it."""
    lines: list[bytes] = []
    size = whole_in_a_row = 0
    while size < room:
        if not (line := stream.readline(MAX_CHUNK_BYTES)):
            return lines, []
        lines.append(line)
        size += len(line)
        if _is_whole_object(line):
            whole_in_a_row += 1
        elif not line.isspace():
            whole_in_a_row = 0
        if whole_in_a_row == _LINES_AT_CUT // 2 and not line.isspace():
            cut = len(lines)
        elif whole_in_a_row == _LINES_AT_CUT:
            return lines[:cut], lines[cut:]
    raise NotStreamable("its lines are too long, or are not one JSON object each")


def _is_whole_object(line: bytes) -> bool:
    return bool(_OBJECT_START.match(line)) and b"\0" not in line and is_json(line)
