"""Tables whose rows the page has already read, and numbers that apply to only some rows."""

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
    """Return a column of numbers that says N/A only in the rows where one `is_expected`.

    It is left out if no row has a number.
    """
    column = columns.value(label, name, write)

    def cell(row: Row) -> object:
        return column.cell(row) if row[name] is not None or is_expected(row) else None

    return replace(column, cell=cell).if_any()
