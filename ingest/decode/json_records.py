"""Parse JSON tolerantly: one value, an array, JSON Lines, or pretty-printed values in a row."""

import json
import re
from typing import Any

from ..limits import MAX_BAD_RECORDS
from ..rows import Problem
from .holes import NUL, describe_hole
from .json_recovery import Damage, next_record
from .line_chunks import NotStreamable
from .record import Record
from .values import JSON_DECODER

# Between records: separators, stray byte-order marks, comment lines and Markdown fences.
_FILLER = re.compile(r"(?:[\s,\ufeff\x1a\x1e]+|(?://|#|```)[^\n\0]*)*+")
_AFTER_ITEM = re.compile(r"[ \t]*(?:[,\]\n]|\Z)")


def parse_json_records(
    text: str, problems: list[Problem], chunk_line: int | None = None
) -> list[Record]:
    """Return every record that can be read. A bad one is a problem, and reading resumes after it.

    Where the text is one chunk of a file, `chunk_line` is the number of its first line.
    """
    records: list[Record] = []
    position = counted_to = bad_records = last_start = 0
    line = first_line = chunk_line or 1
    hole = -1
    array_line = None
    holds_objects = False
    while (position := _skip_filler(text, position)) < len(text):
        line += text.count("\n", counted_to, position)
        counted_to = position
        if hole < position and (hole := text.find(NUL, position)) < 0:
            hole = len(text)
        if chunk_line and text[position] in "[]":
            raise NotStreamable(f"the bracket on line {line} may belong to an array")
        if text[position] == "]" and (array_line or bad_records):
            array_line = None
            position += 1
            continue
        # In a file of one array a line, a line that is cut off must not take in the later ones.
        if text[position] == "[" and (
            not array_line or (holds_objects and text[position - 1] == "\n")
        ):
            if array_line:
                problems.append(_describe_open_array(array_line))
            position += 1
            array_line, holds_objects = line, text.startswith("{", position)
            continue
        try:
            value, end = _decode(text, position, hole)
            records.append(Record(line, value))
            last_start, position = position, end
        except (ValueError, RecursionError) as error:
            bad_records += 1
            failed_at = min(getattr(error, "pos", position), hole)
            previous = records[-1].value if records else None
            damage = Damage(position, failed_at, bool(array_line), previous, last_start)
            resume = next_record(text, damage) if bad_records < MAX_BAD_RECORDS else None
            cause, skipped = _cause_of(error, first_line), text[position:resume]
            problems += _describe(cause, line, skipped, skips_rest=resume is None)
            if resume is None:
                return records
            if array_line == line and text[resume - 1] == "\n":
                array_line = None
            position = resume
    if array_line:
        problems.append(_describe_open_array(array_line))
    return records


def _skip_filler(text: str, position: int) -> int:
    filler = _FILLER.match(text, position)
    return filler.end() if filler else position


def _decode(text: str, start: int, hole: int) -> tuple[Any, int]:
    value, end = JSON_DECODER.raw_decode(text, start)
    # A string may take in a hole, and so join the start of one record to the end of another.
    if end > hole:
        raise json.JSONDecodeError("NUL bytes", text, hole)
    # A line of other text, such as a log's, may start with a number or a quotation.
    if not isinstance(value, dict | list) and not _AFTER_ITEM.match(text, end):
        raise json.JSONDecodeError("Extra data", text, end)
    return value, end


def _describe_open_array(line: int) -> Problem:
    return Problem("The JSON array never closes, so it may be cut off. Write it again.", line)


def _cause_of(error: Exception, first_line: int) -> str:
    if isinstance(error, json.JSONDecodeError):
        line = first_line + error.lineno - 1
        return f"{error.msg.removesuffix(' at')} at line {line}, column {error.colno}"
    return "nested too deeply" if isinstance(error, RecursionError) else "a number too long"


def _describe(cause: str, line: int, skipped: str, *, skips_rest: bool) -> list[Problem]:
    before, hole, after = skipped.partition(NUL)
    problems = [describe_hole(line + before.count("\n"))] if hole else []
    if hole and not (skips_rest and "\n" in after.rstrip()):
        return problems
    if skips_rest:
        loss = "Nothing was read from here on"
    elif more_lines := skipped.rstrip().count("\n"):
        loss = f"Lines {line} to {line + more_lines} were skipped"
    else:
        loss = "This record was skipped"
    return [*problems, Problem(f"Not valid JSON ({cause}). {loss}; mend it or remove it.", line)]
