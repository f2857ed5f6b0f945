"""Find the holes that a crash leaves in a file: runs of NUL bytes, and cut-off characters."""

import codecs
import re
from contextlib import suppress

from ..rows import Problem

NUL = "\0"

# No encoding has this many zero bytes in a row in its text.
_SURE_HOLE = b"\0" * 8
_CUT_CHARACTER_AT_END = re.compile(rb"[\xc2-\xf4][\x80-\xbf]{0,2}\Z")
_HOLE_AND_CUT_CHARACTER = re.compile(_SURE_HOLE + rb"\0*[\x80-\xbf]{0,3}")
_NOT_UTF_8 = re.compile("[\udc80-\udcff]+")
_MARKS = {
    **dict.fromkeys((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE), "utf-32"),
    **dict.fromkeys((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE), "utf-16"),
}


def blank_cut_characters(data: bytes, encoding: str | None = None) -> bytes:
    """Return the data with NUL bytes in the place of characters that were cut off."""
    # Half of a character would pass the whole file for another encoding.
    data = _widen_holes(data)
    with suppress(UnicodeDecodeError):
        data.decode()
        return data
    text = data.decode(errors="surrogateescape")
    strays = _NOT_UTF_8.findall(text)
    blanked = _NOT_UTF_8.sub(NUL, text)
    is_mostly_utf_8 = len(blanked) - len(blanked.encode("ascii", errors="ignore")) >= len(strays)
    codec = next((name for mark, name in _MARKS.items() if data.startswith(mark)), encoding)
    if codec is None:
        return blanked.encode() if is_mostly_utf_8 else data
    # Text in that encoding can be mostly UTF-8 by chance, but then more than cuts are amiss.
    cuts = (_CUT_CHARACTER_AT_END.match(s.encode(errors="surrogateescape")) for s in strays)
    return blanked.encode() if is_mostly_utf_8 and all(cuts) else _blank_cut_end(data, codec)


def _blank_cut_end(data: bytes, codec: str) -> bytes:
    decoder = codecs.getincrementaldecoder(codec)(errors="ignore")
    decoder.decode(data)
    width = len(NUL.encode(codec)) - len("".encode(codec))
    return data[: -len(cut)] + bytes(width) if (cut := decoder.getstate()[0]) else data


def _widen_holes(data: bytes) -> bytes:
    if _SURE_HOLE not in data:
        return data
    widened = bytearray(data)
    for hole in _HOLE_AND_CUT_CHARACTER.finditer(data):
        cut = _CUT_CHARACTER_AT_END.search(data, max(hole.start() - 3, 0), hole.start())
        start = (cut or hole).start()
        widened[start : hole.end()] = bytes(hole.end() - start)
    return bytes(widened)


def describe_hole(line: int) -> Problem:
    message = (
        "The file has NUL bytes or a broken character here, as a crash leaves them, and what stood "
        "there is lost. Write the file again, or mend the line and run the missing tasks. If the "
        "file isn't UTF-8, set 'encoding' in tracemart.yml: for UTF-16 with no byte order mark, to "
        "utf-16-le or utf-16-be."
    )
    return Problem(message, line)


def first_hole(text: str) -> list[Problem]:
    position = text.find(NUL)
    return [describe_hole(text.count("\n", 0, position) + 1)] if position >= 0 else []
