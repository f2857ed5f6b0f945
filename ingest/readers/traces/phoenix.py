"""Arize Phoenix: spans from its client and REST API, and its dataframe in any file format."""

import re
from collections.abc import Iterator
from typing import Any

from ...decode.record import Record
from ...rows import Row
from ...source import RECORD_SUFFIXES, Format, Source
from .fields import unpacked
from .sessions import to_sessions
from .span_lists import read_spans, sample_spans

_ID_COLUMN = "context.span_id"
_FREE_TEXT = ("attributes.input.value", "attributes.output.value")
_WHOLE_FLOAT = re.compile(r"\d{1,15}\.0")


def recognises(source: Source) -> bool:
    return any(
        "spankind" in span and ("context" in span or "contextspanid" in span)
        for span in sample_spans(_rows(source.records))
    )


def read(source: Source) -> Iterator[Row]:
    rows = (Record(line, _restore(row)) for line, row in _rows(source.records))
    return to_sessions(source, read_spans(source, rows))


def _rows(records: list[Record]) -> list[Record]:
    """The records, or the rows of a dataframe that `to_json` wrote as one object."""
    if len(records) != 1 or not isinstance(records[0].value, dict):
        return records
    line, table = records[0]
    columns, data = table.get("columns"), table.get("data")
    if isinstance(columns, list) and _ID_COLUMN in columns and isinstance(data, list):
        names = [str(column) for column in columns]
        rows = [
            dict(zip(names, row, strict=False)) if isinstance(row, list) else row for row in data
        ]
    elif not table or not all(isinstance(member, dict) for member in table.values()):
        return records
    elif _ID_COLUMN in table:
        rows = [{name: table[name].get(index) for name in table} for index in table[_ID_COLUMN]]
    elif all(_ID_COLUMN in row for row in table.values()):
        rows = list(table.values())
    else:
        return records
    return [Record(line, row) for row in rows]


def _restore(row: Any) -> Any:
    if not isinstance(row, dict):
        return row
    return {
        column: _restore_cell(cell)
        if column.startswith("attributes.") and column not in _FREE_TEXT
        else cell
        for column, cell in row.items()
    }


def _restore_cell(cell: Any) -> Any:
    """Undo pandas, which writes objects as reprs, and 17 as 17.0 in a column with gaps."""
    if isinstance(cell, str | float) and _WHOLE_FLOAT.fullmatch(str(cell)):
        return int(float(cell))
    if isinstance(cell, str) and cell.startswith(("{", "['")):
        return unpacked(cell, is_lenient=True)
    return cell


FORMAT = Format("phoenix", recognises, read, RECORD_SUFFIXES)
