"""Show a query as a table, with one page of it on screen and all of it as CSV."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import streamlit as st

from tracemart.warehouse.reader import Row

from .columns import Column
from .layout import heading, notice, show_lead
from .markup import Html, muted, tag
from .marts import Marts, Query, to_csv
from .selection import current_page, pager


@dataclass(frozen=True)
class Table:
    """A paged table. Its query must order the rows fully.

    `mart` names the download and supplies the help. `with_details` adds to the rows on screen what
    would be slow to find for all. `style` is `tm-pane` for a table that scrolls by itself, and
    `tm-grid` for one that may scroll sideways. With `empty` None, no rows means no table.
    `describe_total` turns the number of rows into a headline above it. Given `rows` that are
    already loaded, it runs its query only for the CSV.
    """

    title: str
    mart: str
    query: Query
    columns: Sequence[Column]
    note: object = None
    empty: str | None = "Nothing to show for these runs."
    group_by: Callable[[Row], object] | None = None
    page_size: int = 25
    first_page: int = 1
    row_attributes: Callable[[Row], dict[str, str]] = lambda row: {}
    download: Query | None = None
    with_details: Callable[[list[Row]], list[Row]] = lambda rows: rows
    style: str = ""
    describe_total: Callable[[int], object] | None = None
    rows: list[Row] | None = None

    def show(self, marts: Marts, key: str | None = None) -> None:
        key = key or self.mart
        rows = self.page(marts, skipped=0)
        if not rows and self.empty is None:
            return
        total = len(rows) if len(rows) < self.page_size else self.count(marts)
        if total and self.describe_total:
            show_lead(self.describe_total(total))
        with st.container(gap="xsmall"):
            if self.title:
                st.html(heading(self.title, self.note))
            if not total:
                notice(self.empty)
                return
            pages = -(-total // self.page_size)
            page = current_page(key, pages, self.first_page)
            if skipped := (page - 1) * self.page_size:
                rows = self.page(marts, skipped)
            rows = self.with_details(rows)
            table = replace(self, columns=[c for c in self.columns if _applies(c, rows)])
            st.html(table._html(marts, rows, key))
            with st.container(horizontal=True, gap="small", key=f"tm-tools-{key}"):
                st.html(table._help(marts))
                if pages > 1:
                    shown = f"{skipped + 1:,}–{skipped + len(rows):,} of {total:,}"
                    st.html(tag("div", muted(shown), class_="tm-help"), width="content")
                    pager(key, page, pages)
                download_button(marts, self.download or self.query, key)

    def page(self, marts: Marts, skipped: int) -> list[Row]:
        if self.rows is not None:
            return self.rows[skipped : skipped + self.page_size]
        return marts.page(self.query, self.page_size, skipped)

    def count(self, marts: Marts) -> int:
        if self.rows is not None:
            return len(self.rows)
        sql = f"select count(*) as total from ({self.query.sql})"
        return int(marts.rows(sql, **self.query.parameters)[0]["total"])

    def _html(self, marts: Marts, rows: list[Row], key: str) -> Html:
        header = (
            tag(
                "th",
                tag("span", column.label, title=self._meaning(marts, column), dir="auto"),
                column.axis,
                class_=column.style,
                scope="col",
            )
            for column in self.columns
        )
        head, body = tag("thead", tag("tr", *header)), tag("tbody", *self._body(marts, rows))
        # Each rate is its own grid, so all must leave the same room for their counts to line up.
        largest = max((v for row in rows for v in row.values() if type(v) is int), default=0)
        room = f"--counts:{max(6, 2 * len(f'{largest:,}') + 1) * 0.4:.1f}rem"
        table = tag("table", head, body, id=f"table-{key}", style=room)
        return tag("div", table, class_=f"tm-table {self.style}")

    def _body(self, marts: Marts, rows: list[Row]) -> Iterator[Html]:
        group = None
        for row in rows:
            if self.group_by and group != (group := self.group_by(row)):
                label = tag(
                    "th", tag("bdi", group), colspan=str(len(self.columns)), scope="rowgroup"
                )
                yield tag("tr", label, class_="tm-group")
            cells = (
                tag(
                    "td", column.cell(row), class_=column.style, data_label=column.label, dir="auto"
                )
                for column in self.columns
            )
            colour = f"--model:{marts.runs[row['run']].colour}" if "run" in row else None
            yield tag("tr", *cells, style=colour, **self.row_attributes(row))

    def _help(self, marts: Marts) -> Html:
        meanings = {self._meaning(marts, column): column.label for column in self.columns}
        lines = (tag("p", tag("b", label), " ", line) for line, label in meanings.items() if line)
        return tag("details", tag("summary", "What the columns mean"), *lines, class_="tm-help")

    def _meaning(self, marts: Marts, column: Column) -> str:
        meaning = column.meaning or marts.meaning(self.mart, column.source)
        has_interval = "tm-chart" in column.style
        return f"{meaning} The line is its 95% interval." if has_interval else meaning


def _applies(column: Column, rows: list[Row]) -> bool:
    return column.applies_to is None or any(map(column.applies_to, rows))


def download_button(marts: Marts, query: Query, name: str) -> None:
    st.download_button(
        "CSV",
        partial(to_csv, marts.warehouse, query),
        file_name=f"{name}.csv",
        mime="text/csv",
        key=f"download_{name}",
        on_click="ignore",
        type="tertiary",
        icon=":material/download:",
    )
