"""Runs of NUL bytes, which a crash leaves where data never reached the disk."""

import re

from ..rows import Problem

NUL = "\0"

# No encoding has this many zero bytes in a row in its text.
_SURE_HOLE = b"\0" * 8
_CUT_CHARACTER_AT_END = re.compile(rb"[\xc2-\xf4][\x80-\xbf]{0,2}\Z")
_HOLE_AND_CUT_CHARACTER = re.compile(_SURE_HOLE + rb"\0*[\x80-\xbf]{0,3}")


def widen_holes(data: bytes) -> bytes:
    """Blank the characters at a hole's edges: half of one would make the whole file not UTF-8."""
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
        "The file has NUL bytes here, as a crash leaves them, and what they replaced is lost. "
        "Write the file again, or remove them and run the missing tasks. If it is UTF-16 with no "
        "byte order mark, set 'encoding' to utf-16-le or utf-16-be in tracemart.yml."
    )
    return Problem(message, line)


def first_hole(text: str) -> list[Problem]:
    position = text.find(NUL)
    return [describe_hole(text.count("\n", 0, position) + 1)] if position >= 0 else []
