"""CSV, TSV, Excel and Parquet as records. Cells of text formats stay the text they are."""

import csv
import io
import re
import warnings
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from ..rows import InputError, Problem
from ..values import as_label, squash
from .record import Record

_DELIMITERS = ",\t;|"
_ROWS_SEARCHED_FOR_HEADER = 30
_COLUMN_NAME = re.compile(r"\w{0,24}(id|answer|question|prediction|truth)")

NumberedRow = tuple[int, Sequence[Any]]


def parse_csv(text: str, problems: list[Problem]) -> list[Record]:
    def header_rank(delimiter: str) -> tuple[int, int]:
        top = islice(_csv_rows(text, delimiter, []), _ROWS_SEARCHED_FOR_HEADER)
        return max((_header_rank(cells) for _, cells in top), default=(0, 0))

    delimiter = max(_DELIMITERS, key=header_rank)
    return _records(list(_csv_rows(text, delimiter, problems)), problems)


def parse_excel(data: bytes, problems: list[Problem]) -> list[Record]:
    import openpyxl

    try:
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(io.BytesIO(data), data_only=True)
    except Exception as error:  # a damaged workbook fails in zip, XML or openpyxl's own ways
        raise InputError(f"Not a readable workbook ({error}). Save it again as .xlsx.") from error
    sheets = {
        sheet.title: list(enumerate(sheet.iter_rows(values_only=True), 1))
        for sheet in book.worksheets
        if sheet.sheet_state == "visible"
    }
    tables = [
        title
        for title, rows in sheets.items()
        if any(_header_rank(cells)[0] for _, cells in rows[:_ROWS_SEARCHED_FOR_HEADER])
    ] or list(sheets)[:1]
    if len(tables) > 1:
        message = f"Only the sheet '{tables[0]}' was read. Save each other sheet as its own file."
        problems.append(Problem(message, severity="warning"))
    return _records(sheets[tables[0]], problems) if tables else []


def parse_parquet(data: bytes) -> list[Record]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        table = pq.ParquetFile(pa.BufferReader(data)).read()
        # Python's datetime has no nanoseconds.
        schema = pa.schema(
            field.with_type(pa.timestamp("us", field.type.tz))
            if pa.types.is_timestamp(field.type)
            else field
            for field in table.schema
        )
        rows = table.cast(schema, safe=False).to_pylist()
    except (pa.ArrowException, OSError, ValueError) as error:
        raise InputError(f"Not a readable Parquet file ({error}). Write it again.") from error
    return [Record(number, row) for number, row in enumerate(rows, 1)]


def _csv_rows(text: str, delimiter: str, problems: list[Problem]) -> Iterator[NumberedRow]:
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, strict=True, skipinitialspace=True)
    while True:
        line = reader.line_num + 1
        try:
            yield line, next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            message = (
                f"Broken quoting ({error}); lines {line} to {reader.line_num} were skipped. "
                'Close the quote, and write a quote inside a cell as "".'
            )
            problems.append(Problem(message, line))


def _header_rank(cells: Sequence[Any]) -> tuple[int, int]:
    """How many cells look like column names we know, and how many are filled."""
    names = [name for cell in cells if (name := as_label(cell))]
    if len(names) < 2:
        return 0, 0
    return sum(bool(_COLUMN_NAME.fullmatch(squash(name))) for name in names), len(names)


def _records(rows: Sequence[NumberedRow], problems: list[Problem]) -> list[Record]:
    """Rows below the header, which may stand under a title."""
    ranks = [_header_rank(cells) for _, cells in rows[:_ROWS_SEARCHED_FOR_HEADER]]
    if not ranks:
        return []
    widest = max(filled for _, filled in ranks)
    header_index = max(
        range(len(ranks)), key=lambda index: (min(ranks[index][0], 2), ranks[index][1] * 2 > widest)
    )
    header_line, header = rows[header_index]
    names = [as_label(cell) for cell in header]
    has_repeats = len(set(filter(None, names))) < len(list(filter(None, names)))
    records = []
    for line, cells in rows[header_index + 1 :]:
        if cells == header or not any(map(as_label, cells)):
            continue
        if any(map(as_label, cells[len(names) :])):
            message = (
                f"The row has {len(cells)} cells and the header {len(names)}, so it was skipped. "
                "Put quotes around cells that hold the separator."
            )
            problems.append(Problem(message, line))
        else:
            named = [(name, cell) for name, cell in zip(names, cells, strict=False) if name]
            values = dict(named)
            if has_repeats and (lost := [name for name, cell in named if values[name] != cell]):
                message = f"Two columns are called '{lost[0]}'; the last was read. Rename one."
                problems.append(Problem(message, header_line, "warning"))
                has_repeats = False
            records.append(Record(line, values))
    return records
