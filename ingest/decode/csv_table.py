"""Parse CSV and TSV into records. Every cell stays text."""

import csv
import io
from collections.abc import Iterator
from itertools import islice

from ..limits import MAX_BAD_RECORDS
from ..rows import InputError, Problem
from .holes import NUL, describe_hole
from .record import Record
from .tables import ROWS_SEARCHED_FOR_HEADER, NumberedRow, header_rank, is_task_column, to_records

_DELIMITERS = ",\t;|"


def parse_csv(text: str, problems: list[Problem]) -> list[Record]:
    def rank(delimiter: str) -> tuple[int, int]:
        top = islice(_rows(text, delimiter, []), ROWS_SEARCHED_FOR_HEADER)
        return max((header_rank(cells) for _, cells in top), default=(0, 0))

    if (hole := text.find(NUL)) >= 0 and text.find("\n", 0, hole) < 0:
        raise InputError(describe_hole(1).message, 1)  # no row can be read without the header
    rows = _rows(text, max(_DELIMITERS, key=rank), problems)
    unfenced = [(line, cells) for line, cells in rows if cells != ["```"]]
    return to_records(unfenced, problems, rows_are_whole=True)


def _rows(text: str, delimiter: str, problems: list[Problem]) -> Iterator[NumberedRow]:
    """Yield the rows. After a broken one, skip lines that may be the rest of one of its cells."""
    shapes: set[tuple[int, bool]] = set()
    broken: tuple[int, csv.Error] | None = None
    is_seeking = False
    for line, row in _attempts(text, delimiter):
        if isinstance(row, Problem):
            problems.append(row)
            is_seeking = True
        elif isinstance(row, csv.Error):
            broken, is_seeking = broken or (line, row), True
        elif not is_seeking or not shapes or _fits(row, shapes):
            if broken:
                problems.append(_describe(*broken, line - 1))
            broken, is_seeking = None, False
            if len(row) > 1:
                shapes.add((len(row), _starts_with_prose(row)))
            yield line, row
    if broken:
        problems.append(_describe(*broken, text.rstrip("\n").count("\n") + 1))


def _fits(row: list[str], shapes: set[tuple[int, bool]]) -> bool:
    """Return whether a row is like earlier ones. Prose with a comma has cells too, but no id."""
    return (len(row), True) in shapes or (
        (len(row), False) in shapes and not _starts_with_prose(row)
    )


def _starts_with_prose(row: list[str]) -> bool:
    return " " in row[0].strip() and not is_task_column(row[0])


def _attempts(text: str, delimiter: str) -> Iterator[tuple[int, list[str] | csv.Error | Problem]]:
    """Yield each row or its fault. A broken row costs one line, as an open quote takes in more."""
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    stream = io.StringIO(text)
    reader = csv.reader(stream, delimiter=delimiter, strict=True, skipinitialspace=True)
    line, rewinds = 1, 0
    while (start := stream.tell()) < len(text):
        lines_before = reader.line_num
        try:
            row: list[str] | csv.Error = next(reader)
        except csv.Error as error:
            row = error
        if isinstance(row, list) and text.find(NUL, start, stream.tell()) < 0:
            yield line, row
            line += reader.line_num - lines_before
            continue
        stream.seek(start)
        if NUL in stream.readline():
            yield line, describe_hole(line)
        else:
            yield line, row if isinstance(row, csv.Error) else csv.Error("NUL bytes in a cell")
        rewinds += reader.line_num - lines_before > 1
        if rewinds == MAX_BAD_RECORDS:
            message = "Too many quotes never close. Nothing was read from here on; write it again."
            yield line, Problem(message, line)
            return
        line += 1


def _describe(line: int, error: csv.Error, last_line: int) -> Problem:
    skipped = f"lines {line} to {last_line} were" if last_line > line else "the row was"
    message = (
        f"Broken quoting ({error}); {skipped} skipped. "
        'Close the quote, and write a quote inside a cell as "".'
    )
    return Problem(message, line)
