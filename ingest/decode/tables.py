"""CSV, TSV, Excel and Parquet as records. Cells of text formats stay the text they are."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from ..limits import MAX_FILE_BYTES, MAX_TABLE_CELLS, TOO_LARGE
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
    rows = _csv_rows(text, delimiter, problems)
    unfenced = [(line, cells) for line, cells in rows if cells != ["```"]]
    return _records(unfenced, problems, rows_are_whole=True)


def parse_excel(data: bytes, problems: list[Problem]) -> list[Record]:
    try:
        with warnings.catch_warnings(action="ignore"):
            sheets = _visible_sheets(data)
    except InputError:
        raise
    except Exception as error:  # a damaged workbook fails in zip, XML or openpyxl's own ways
        raise InputError(f"Not a readable workbook ({error}). Save it again as .xlsx.") from error
    tables = [
        title
        for title, rows in sheets.items()
        if any(_header_rank(cells)[0] for _, cells in rows[:_ROWS_SEARCHED_FOR_HEADER])
    ] or list(sheets)[:1]
    if len(tables) > 1:
        message = f"Only the sheet '{tables[0]}' was read. Save each other sheet as its own file."
        problems.append(Problem(message, severity="warning"))
    return _records(sheets[tables[0]], problems) if tables else []


def _visible_sheets(data: bytes) -> dict[str, list[NumberedRow]]:
    import openpyxl

    _require_size(sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist()), 0)
    book: Any = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
    sheets: dict[str, list[NumberedRow]] = {}
    cells = 0
    for sheet in (sheet for sheet in book.worksheets if sheet.sheet_state == "visible"):
        sheet.reset_dimensions()  # some programs state a size that leaves rows out
        sheets[sheet.title] = []
        for number, row in enumerate(sheet.iter_rows(values_only=True), 1):
            _require_size(0, cells := cells + len(row))
            if row:
                sheets[sheet.title].append((number, row))
    return sheets


def _require_size(unpacked_bytes: int, cells: int) -> None:
    if unpacked_bytes > MAX_FILE_BYTES:
        raise InputError(f"Unpacked, the file {TOO_LARGE}")
    if cells > MAX_TABLE_CELLS:
        raise InputError(f"The table has more than {MAX_TABLE_CELLS:,} cells. Split it.")


def parse_parquet(data: bytes) -> list[Record]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        file = pq.ParquetFile(pa.BufferReader(data))
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        cells = file.metadata.num_rows * file.metadata.num_columns
        _require_size(sum(group.total_byte_size for group in groups), cells)
        table = file.read()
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


def _records(
    rows: Sequence[NumberedRow], problems: list[Problem], *, rows_are_whole: bool = False
) -> list[Record]:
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
            if rows_are_whole and any(names[len(cells) :]):
                message = "The row has fewer cells than the header. Check that it isn't cut off."
                problems.append(Problem(message, line, "warning"))
                rows_are_whole = False
            named = [(name, cell) for name, cell in zip(names, cells, strict=False) if name]
            values = dict(named)
            if has_repeats and (lost := [name for name, cell in named if values[name] != cell]):
                message = f"Two columns are called '{lost[0]}'; the last was read. Rename one."
                problems.append(Problem(message, header_line, "warning"))
                has_repeats = False
            records.append(Record(line, values))
    return records
