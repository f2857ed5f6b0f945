"""Parse one sheet of an Excel workbook into records."""

import io
import warnings
import zipfile
from dataclasses import dataclass, field
from typing import Any

from ..limits import require_table_size
from ..rows import InputError, Problem
from .cell_formats import Shown, shown
from .column_names import has_role
from .record import Record
from .tables import (
    NumberedRow,
    find_header,
    is_content_column,
    is_known_column,
    is_task_column,
    to_records,
)
from .values import as_label


class SheetRow(dict[str, Any]):
    """A row's stored values. `shown` has the address and text of cells that display otherwise."""

    shown: dict[str, tuple[str, Shown]]


@dataclass
class _Sheet:
    title: str
    is_visible: bool
    rows: list[NumberedRow] = field(default_factory=list)
    # By row, then by the column's index.
    shown: dict[int, dict[int, tuple[str, Shown]]] = field(default_factory=dict)

    def columns(self) -> list[str]:
        """Return the header's names, or none if no row stands below it."""
        below = self.rows[find_header(self.rows) :]
        return [as_label(cell) or "" for cell in below[0][1]] if len(below) > 1 else []

    def rank(self) -> tuple[bool, bool, bool]:
        names = self.columns()
        has_task = any(map(is_task_column, names))
        has_results = any(has_role(name, "answer", "verdict", "score") for name in names)
        has_content = any(map(is_content_column, names)) or (has_task and has_results)
        return has_task and has_content, has_task or has_content, any(map(is_known_column, names))


def parse_workbook(data: bytes, problems: list[Problem]) -> list[Record]:
    try:
        with warnings.catch_warnings(action="ignore"):
            sheets = [sheet for sheet in _read_sheets(data) if sheet.rows]
    except (InputError, MemoryError):
        raise
    except Exception as error:  # a damaged workbook fails in zip, XML or openpyxl's own ways
        raise InputError(f"Not a readable workbook ({error}). Save it again as .xlsx.") from error
    if not (visible := [sheet for sheet in sheets if sheet.is_visible]):
        return []
    chosen = max(visible, key=_Sheet.rank)
    if others := [sheet for sheet in sheets if sheet is not chosen]:
        problems.append(_describe_unread(chosen, others))
    names = chosen.columns()
    records = []
    for line, values in to_records(chosen.rows, problems):
        row = SheetRow(values)
        cells = chosen.shown.get(line, {})
        row.shown = {name: cells[index] for index, name in enumerate(names) if index in cells}
        records.append(Record(line, row))
    return records


def _describe_unread(chosen: _Sheet, others: list[_Sheet]) -> Problem:
    titles = ", ".join(f"'{sheet.title}'" for sheet in others[:10])
    message = (
        f"Only the sheet '{chosen.title}' was read, and not {titles}. "
        "Save each other sheet that holds data as its own file."
    )
    may_be_data = any(
        sheet.is_visible and (sheet.rank()[1] or sheet.rank() == chosen.rank()) for sheet in others
    )
    return Problem(message, severity="warning" if may_be_data else "info")


def _read_sheets(data: bytes) -> list[_Sheet]:
    import openpyxl

    parts = zipfile.ZipFile(io.BytesIO(data)).infolist()
    require_table_size(sum(part.file_size for part in parts), 0)
    book: Any = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
    sheets = []
    cell_count = 0
    for source in book.worksheets:
        source.reset_dimensions()  # some programs state a size that leaves rows out
        sheets.append(sheet := _Sheet(source.title, source.sheet_state == "visible"))
        empty_cells = set()
        for line, cells in enumerate(source.iter_rows(), 1):
            require_table_size(0, cell_count := cell_count + len(cells))
            for index, cell in enumerate(cells):
                if cell.value is not None and (look := _shown_text(cell)):
                    sheet.shown.setdefault(line, {})[index] = (cell.coordinate, look)
                elif cell.value is None and cell.data_type == "n" and hasattr(cell, "coordinate"):
                    empty_cells.add((line, index))
            if any(cell.value is not None for cell in cells):
                sheet.rows.append((line, [cell.value for cell in cells]))
        if empty_cells:
            _add_formulas(data, sheet, empty_cells)
    return sheets


def _shown_text(cell: Any) -> Shown | None:
    if cell.data_type == "e":
        return Shown(str(cell.value), is_sure=False)
    return None if cell.data_type == "s" else shown(cell.value, cell.number_format or "")


def _add_formulas(data: bytes, sheet: _Sheet, empty_cells: set[tuple[int, int]]) -> None:
    """Add the text of formulas with no stored value, as when a program saves the answer `=1+1`."""
    import openpyxl

    source: Any = openpyxl.load_workbook(io.BytesIO(data), read_only=True)[sheet.title]
    source.reset_dimensions()
    for line, cells in enumerate(source.iter_rows(), 1):
        for index, cell in enumerate(cells):
            if cell.data_type == "f" and (line, index) in empty_cells:
                look = Shown(str(getattr(cell.value, "text", cell.value)), is_sure=False)
                sheet.shown.setdefault(line, {})[index] = (cell.coordinate, look)
