"""Decompress gzip, bzip2, xz and Zstandard files, within the limit on a file's size."""

import bz2
import gzip
import io
import lzma
import re
import zlib
from collections.abc import Callable
from tempfile import SpooledTemporaryFile
from typing import IO, Any

from ..limits import MAX_FILE_BYTES, too_large
from ..rows import InputError

COMPRESSION_SUFFIXES = (".gz", ".bz2", ".xz", ".zst", ".zstd")
DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError)

_CHUNK_BYTES = 2**24
# Beyond this, unpacked bytes wait on disk, so that a small file can't fill the memory.
_MEMORY_BYTES = 2**28


def _open_zstd(packed: IO[bytes]) -> Any:
    import pyarrow as pa

    return pa.CompressedInputStream(packed, "zstd")


# Each method's name, the bytes that its files start with, and how to open one.
_METHODS: tuple[tuple[str, re.Pattern[bytes], Callable[[IO[bytes]], Any]], ...] = (
    ("gzip", re.compile(rb"\x1f\x8b"), gzip.open),
    ("bzip2", re.compile(rb"BZh[1-9](1AY&SY|\x17rE8P)"), bz2.open),
    ("xz", re.compile(rb"\xfd7zXZ\0"), lzma.open),
    ("Zstandard", re.compile(rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18"), _open_zstd),
)


def decompress(data: bytes) -> bytes:
    for name, signature, open_stream in _METHODS:
        if signature.match(data):
            try:
                with open_stream(io.BytesIO(data)) as stream:
                    return read_within_limit(stream)
            except DAMAGE as error:
                message = f"The {name} data is damaged ({error}). Copy the file again."
                raise InputError(message) from error
    return data


def unpacking(stored: "io.BufferedReader[Any]") -> Any:
    """Return a stream of the unpacked bytes, or None if the file is not compressed."""
    start = stored.peek()
    return next(
        (unpack(stored) for _, signature, unpack in _METHODS if signature.match(start)), None
    )


def read_within_limit(stream: Any) -> bytes:
    with SpooledTemporaryFile(_MEMORY_BYTES) as unpacked:
        while chunk := stream.read(_CHUNK_BYTES):
            if unpacked.tell() + len(chunk) > MAX_FILE_BYTES:
                raise too_large("Unpacked, the file")
            unpacked.write(chunk)
        unpacked.seek(0)
        return unpacked.read()
