"""Open a big file as chunks that workers can read by themselves."""

import io
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from ..decode.compression import COMPRESSION_SUFFIXES, unpacking
from ..decode.holes import blank_cut_characters
from ..decode.json_records import parse_json_records
from ..decode.line_chunks import Chunk, NotStreamable, cut_into_chunks
from ..decode.record import Record
from ..decode.strict_json import Decode, decode_strictly, strict_records
from ..decode.text import unix_lines
from ..discovery.inputs import Input
from ..limits import MAX_ARCHIVE_BYTES
from ..options import ReadOptions
from ..source import JSON_SUFFIXES, Source, suffix_of
from .parts import Part

# Like `map`. The results come in order.
MapJobs = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]

_FEWEST_CHUNKS = 4
_USUAL_COMPRESSION = 16
_BUFFER_BYTES = 2**17


def is_big(found: Input, chunk_bytes: int) -> bool:
    """Return whether the file is worth trying to stream."""
    if found.size * _USUAL_COMPRESSION < _FEWEST_CHUNKS * chunk_bytes:
        return False
    is_packed = found.path.lower().endswith(COMPRESSION_SUFFIXES)
    is_large = is_packed or found.size >= _FEWEST_CHUNKS * chunk_bytes
    is_plain_input = not (found.session or found.declared_as or found.problem or found.bundle)
    return is_large and is_plain_input and suffix_of(found.path) in JSON_SUFFIXES


def is_likely_streamed(found: Input, chunk_bytes: int) -> bool:
    """Return whether the file is surely big, and named as one with a record a line."""
    is_large = found.size >= _FEWEST_CHUNKS * chunk_bytes
    return is_large and is_big(found, chunk_bytes) and suffix_of(found.path) != ".json"


@dataclass
class ChunkSource(Source):
    """One chunk of a big file, as readers see it. Its records are never a dataframe's rows."""

    first_line: int = 1
    decode: Decode = decode_strictly

    @cached_property
    def records(self) -> list[Record]:
        if records := strict_records(self.stored_bytes, self.first_line, self.decode):
            return records
        try:
            text = blank_cut_characters(self.stored_bytes).decode()
        except UnicodeDecodeError:
            raise NotStreamable("it is not UTF-8 throughout") from None
        return parse_json_records(unix_lines(text), self.decoding_problems, self.first_line)


@dataclass(frozen=True)
class BigFile:
    """A file being streamed. `plain_file` has its unpacked bytes; `folder` is for scratch files."""

    path: str
    plain_file: str
    options: ReadOptions
    folder: Path
    chunk_bytes: int
    # A format may have a quicker decoder, for records that only its own reader will see.
    decode: Decode | None = None

    def source(self, chunk: Chunk, part: Part, size: int | None = None) -> Source:
        """Return a chunk as a source, or only its first `size` bytes."""
        data = chunk.read(self.plain_file)[:size]
        source = ChunkSource(self.path, data, self.options, part=part, first_line=chunk.first_line)
        source.decode = self.decode or source.decode
        return source

    def start(self, chunks: list[Chunk]) -> Source:
        """Return the first chunks as a source, as if they were the whole file."""
        data = b"".join(chunk.read(self.plain_file) for chunk in chunks)
        return Source(self.path, data, self.options)


def open_big_file(
    found: Input, options: ReadOptions, folder: Path, chunk_bytes: int
) -> tuple[BigFile, list[Chunk]]:
    if "\n".encode(options.encoding or "utf-8") != b"\n":
        raise NotStreamable(f"its lines can't be found in {options.encoding}")
    plain_file = Path(str(found.file))
    with io.BufferedReader(io.FileIO(plain_file), _BUFFER_BYTES) as stored:
        if unpacked := unpacking(stored):
            plain_file = folder / "unpacked"
            chunks = list(_copy_in_chunks(unpacked, plain_file, chunk_bytes))
        else:
            chunks = [chunk for chunk, _ in cut_into_chunks(stored, chunk_bytes)]
    if len(chunks) < 2:
        raise NotStreamable("it has no lines to cut it between")
    return BigFile(found.path, str(plain_file), options, folder, chunk_bytes), chunks


def _copy_in_chunks(unpacked: Any, copy: Path, chunk_bytes: int) -> Iterator[Chunk]:
    with io.BufferedReader(unpacked) as stream, copy.open("wb") as written:
        for chunk, pieces in cut_into_chunks(stream, chunk_bytes):
            if chunk.start + chunk.size > MAX_ARCHIVE_BYTES:
                raise NotStreamable(f"it unpacks to more than {MAX_ARCHIVE_BYTES // 2**30} GiB")
            written.writelines(pieces)
            yield chunk
