"""Tables that leave out their empty columns, and tables whose rows the page has already read."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from tracemart.warehouse.reader import Row

from .. import columns
from ..columns import Column
from ..marts import Marts
from ..paged_table import Table


@dataclass(frozen=True, kw_only=True)
class LoadedTable(Table):
    """A table that runs its query only for the CSV, unless `rows` is None."""

    rows: list[Row] | None

    def page(self, marts: Marts, skipped: int) -> list[Row]:
        if self.rows is None:
            return super().page(marts, skipped)
        return self.rows[skipped : skipped + self.page_size]

    def count(self, marts: Marts) -> int:
        return super().count(marts) if self.rows is None else len(self.rows)


def value_if_any(
    label: str,
    name: str,
    write: Callable[[Any], str],
    is_expected: Callable[[Row], bool] = lambda row: False,
) -> Column:
    """Return a column of numbers that says N/A only in the rows where one `is_expected`."""
    column = columns.value(label, name, write)

    def cell(row: Row) -> object:
        return column.cell(row) if row[name] is not None or is_expected(row) else None

    return replace(column, cell=cell)


def without_empty_columns(table: Table, has_value: dict[str, Callable[[Row], object]]) -> Table:
    """Return a table that shows a column with a label in `has_value` only if some row has one."""
    shown = list(table.columns)

    # A table reads its rows before its columns, so this needs no query of its own.
    def drop_empty(rows: list[Row]) -> list[Row]:
        empty = {label for label, test in has_value.items() if not any(map(test, rows))}
        shown[:] = [column for column in table.columns if column.label not in empty]
        return table.with_details(rows)

    return replace(table, columns=shown, with_details=drop_empty)
