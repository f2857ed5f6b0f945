"""Read Arize Phoenix's spans: from its client and REST API, or its dataframe in any format."""

import re
from collections.abc import Iterator
from typing import Any

from ...decode.record import Record
from ...source import RECORD_SUFFIXES, Source
from ..toolkit.fields import unpacked
from .raw import Item
from .sessions import format_of_spans
from .span_lists import read_spans, sample_spans

_FREE_TEXT = ("attributes.input.value", "attributes.output.value")
_WHOLE_FLOAT = re.compile(r"\d{1,15}\.0")


def recognises(source: Source) -> bool:
    return any(
        "spankind" in span and ("context" in span or "contextspanid" in span)
        for span in sample_spans(source.records)
    )


def items(source: Source) -> Iterator[Item]:
    return read_spans(source, (Record(line, _restore(row)) for line, row in source.records))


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
    """Restore a cell: pandas writes objects as reprs, and 17 as 17.0 in a column with gaps."""
    if isinstance(cell, str | float) and _WHOLE_FLOAT.fullmatch(str(cell)):
        return int(float(cell))
    if isinstance(cell, str) and cell.startswith(("{", "['")):
        return unpacked(cell, is_lenient=True)
    return cell


FORMAT = format_of_spans("phoenix", recognises, items, RECORD_SUFFIXES)
