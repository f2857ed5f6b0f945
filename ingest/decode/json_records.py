"""JSON in any layout: one value, an array, lines, or pretty-printed values one after another."""

import json
import re

from ..limits import MAX_BAD_RECORDS
from ..rows import Problem
from ..values import JSON_DECODER
from .record import Record

# Between records: separators, stray byte-order marks, comment lines and Markdown fences.
_FILLER = re.compile(r"(?:[\s,\ufeff\x1a\x1e]+|(?://|#|```).*)*+")


def parse_json_records(text: str, problems: list[Problem]) -> list[Record]:
    """Read every record that can be read. A bad one is a problem, and reading resumes after it."""
    records: list[Record] = []
    position = counted_to = bad_records = 0
    line = 1
    in_array = False
    while (position := _skip_filler(text, position)) < len(text):
        line += text.count("\n", counted_to, position)
        counted_to = position
        if text[position] == ("]" if in_array else "["):
            in_array = not in_array
            position += 1
            continue
        try:
            value, end = JSON_DECODER.raw_decode(text, position)
            records.append(Record(line, value))
            position = end
        except (ValueError, RecursionError) as error:
            bad_records += 1
            resume = _next_record(text, position) if bad_records < MAX_BAD_RECORDS else None
            problems.append(_describe(error, line, skips_rest=resume is None))
            if resume is None:
                return records
            position = resume
    if in_array:
        message = "The JSON array never closes, so the file may be cut off. Write it again."
        problems.append(Problem(message, line))
    return records


def _skip_filler(text: str, position: int) -> int:
    filler = _FILLER.match(text, position)
    return filler.end() if filler else position


def _next_record(text: str, start: int) -> int | None:
    """The next line that opens an object or array no deeper than the broken one did."""
    indent = start - text.rfind("\n", 0, start) - 1
    found = re.compile(rf"\n[ \t]{{0,{indent}}}(?=[{{\[])").search(text, start)
    return found.end() if found else None


def _describe(error: Exception, line: int, *, skips_rest: bool) -> Problem:
    if isinstance(error, json.JSONDecodeError):
        cause = f"{error.msg.removesuffix(' at')} at line {error.lineno}, column {error.colno}"
    else:
        cause = "nested too deeply" if isinstance(error, RecursionError) else "a number too long"
    skipped = "Nothing was read from here on" if skips_rest else "This record was skipped"
    return Problem(f"Not valid JSON ({cause}). {skipped}; mend it or remove it.", line)
