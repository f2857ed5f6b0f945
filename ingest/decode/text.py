"""Bytes to text, whatever editor saved them."""

import codecs
import gzip
import io
import re
import zlib

from ..limits import MAX_FILE_BYTES, TOO_LARGE
from ..rows import InputError, Problem

_CHUNK_BYTES = 2**24

# UTF-32's little-endian mark starts with UTF-16's, so it comes first.
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_WINDOWS_1252 = {
    0xDC00 + byte: bytes([byte]).decode("cp1252", errors="replace") for byte in range(128, 256)
}
_STRAY_BYTE = re.compile("[\udc80-\udcff]")
_VALID_NON_ASCII = re.compile("[^\x00-\x7f\udc80-\udcff]")


def decompress(data: bytes) -> bytes:
    if not data.startswith(b"\x1f\x8b"):
        return data
    try:
        # Measured before it is kept, so that a small file can't fill the memory.
        stream = gzip.GzipFile(fileobj=io.BytesIO(data))
        while stream.read(_CHUNK_BYTES):
            if stream.tell() > MAX_FILE_BYTES:
                raise InputError(f"Unpacked, the file {TOO_LARGE}")
        return gzip.decompress(data)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"The gzip data is damaged ({error}). Copy the file again.") from error


def decode_text(data: bytes, problems: list[Problem]) -> str:
    """Decode UTF-8, UTF-16, UTF-32 or Windows-1252, with every line end as a line feed."""
    if encoding := _wide_encoding(data):
        try:
            text = data.decode(encoding)
        except UnicodeError as error:
            raise InputError(f"The {encoding} text is damaged. Save it as UTF-8.") from error
    else:
        try:
            text = data.removeprefix(codecs.BOM_UTF8).decode()
        except UnicodeDecodeError:
            text = _decode_legacy(data, problems)
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _wide_encoding(data: bytes) -> str | None:
    for mark, encoding in _BYTE_ORDER_MARKS:
        if data.startswith(mark):
            return encoding
    start = data[:200]
    if start[1::2].count(0) > len(start) / 4:
        return "utf-16-le"
    return "utf-16-be" if start[::2].count(0) > len(start) / 4 else None


def _decode_legacy(data: bytes, problems: list[Problem]) -> str:
    text = data.decode("utf-8-sig", errors="surrogateescape")
    line = _STRAY_BYTE.split(text, maxsplit=1)[0].count("\n") + 1
    problems.append(
        Problem(
            "Some bytes aren't UTF-8 and were read as Windows-1252. If the text looks wrong, "
            "save the file as UTF-8.",
            line,
            "warning" if _VALID_NON_ASCII.search(text) else "info",
        )
    )
    # Only the stray bytes are re-read, so that one bad byte can't garble a UTF-8 file.
    return text.translate(_WINDOWS_1252)
