"""One build of the warehouse, as a page reads it."""

import io
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import duckdb

from tracemart.export.formats import write_csv
from tracemart.warehouse.reader import Row, Warehouse, header_of, rows_of

from .runs import Run, describe_runs


@dataclass(frozen=True)
class Query:
    """SQL with `$name` parameters. Those that it doesn't use are ignored.

    A query of many rows gives its `order_by` apart, so that counting them doesn't sort them.
    """

    sql: str
    parameters: Mapping[str, object] = field(default_factory=dict)
    order_by: str = ""

    @property
    def ordered_sql(self) -> str:
        return f"{self.sql} order by {self.order_by}" if self.order_by else self.sql

    def run(self, connection: duckdb.DuckDBPyConnection) -> duckdb.DuckDBPyConnection:
        used = set(re.findall(r"\$(\w+)", self.ordered_sql))
        return connection.execute(self.ordered_sql, {name: self.parameters[name] for name in used})


@dataclass
class Marts:
    warehouse: Warehouse
    connection: duckdb.DuckDBPyConnection

    def rows(self, sql: str, /, **parameters: object) -> list[Row]:
        return rows_of(Query(sql, parameters).run(self.connection))

    def values(self, sql: str, /, **parameters: object) -> list[str]:
        return [value for (value,) in Query(sql, parameters).run(self.connection).fetchall()]

    @cached_property
    def runs(self) -> dict[str, Run]:
        return describe_runs(self.rows("select run, project, model, dataset from dim_runs"))

    def meaning(self, mart: str, column: str) -> str:
        return self._meanings.get((mart, column)) or ""

    def describe_build(self) -> str:
        [build] = self.rows("select built_at, tracemart_version from build_info")
        when = f"{build['built_at']:%Y-%m-%d %H:%M:%S}"
        return f"Built {when} UTC by tracemart {build['tracemart_version']}"

    @cached_property
    def _meanings(self) -> dict[tuple[str, str], str | None]:
        rows = self.rows(
            "select table_name, column_name, comment from duckdb_columns() "
            "where database_name = current_database() and schema_name = 'main'"
        )
        return {(row["table_name"], row["column_name"]): row["comment"] for row in rows}


def to_csv(warehouse: Warehouse, query: Query) -> str:
    """It runs when the button is clicked, after the page's own connection has closed."""
    stream = io.StringIO()
    with warehouse.connect() as connection:
        result = query.run(connection)
        batches = iter(lambda: result.fetchmany(10_000), [])
        write_csv(stream, header_of(result), (row for batch in batches for row in batch))
    return stream.getvalue()
