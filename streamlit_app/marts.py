"""Run a page's queries on one build of the warehouse, and export them as CSV."""

import io
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache, cached_property

from tracemart.formatting.csv_and_json import write_csv
from tracemart.formatting.labels import short_labels
from tracemart.warehouse.catalog import declared_marts
from tracemart.warehouse.reader import Connection, Row, Warehouse, header_of, rows_of

from .runs import Run, describe_runs, searchable

_RANKINGS = "select run, place, if(basis = 'score', score, null) as ranking_score from run_rankings"
_ARRIVALS = "select run, recorded_at from run_history where entry = 1"


@dataclass(frozen=True)
class Query:
    """SQL with `$name` parameters. Those that it doesn't use are ignored.

    A query of many rows gives its `order_by` apart, so that counting them doesn't sort them.
    """

    sql: str
    parameters: Mapping[str, object] = field(default_factory=dict)
    order_by: str = ""

    @classmethod
    def of_rows(cls, rows: list[Row]) -> "Query":
        """Return a query for rows that Python holds, in their order."""
        sql = "select unnest($rows, max_depth := 2)" if rows else "select null where false"
        return cls(sql, {"rows": rows})

    @property
    def ordered_sql(self) -> str:
        return f"{self.sql} order by {self.order_by}" if self.order_by else self.sql

    def run(self, connection: Connection) -> Connection:
        used = set(re.findall(r"\$(\w+)", self.ordered_sql))
        return connection.execute(self.ordered_sql, {name: self.parameters[name] for name in used})


@dataclass
class Marts:
    warehouse: Warehouse
    connection: Connection
    # Beside runs of other datasets or projects, a model's name alone doesn't say which run it is.
    shows_all_groups: bool = False

    def rows(self, sql: str, /, **parameters: object) -> list[Row]:
        return rows_of(Query(sql, parameters).run(self.connection))

    def page(self, query: Query, size: int, skipped: int) -> list[Row]:
        return self.rows(f"{query.ordered_sql} limit {size} offset {skipped}", **query.parameters)

    def values(self, sql: str, /, **parameters: object) -> list[str]:
        return [value for (value,) in Query(sql, parameters).run(self.connection).fetchall()]

    @cached_property
    def runs(self) -> dict[str, Run]:
        # Every page needs this, and DuckDB takes longer to plan the joins than to run all three.
        rankings = {row["run"]: row for row in self.rows(_RANKINGS)}
        arrivals = dict(self.connection.execute(_ARRIVALS).fetchall())
        rows = [row | rankings.get(row["run"], {}) for row in self.rows("from dim_runs")]
        rows.sort(key=lambda row: (arrivals.get(row["run"]) or datetime.max, row["run"]))
        return describe_runs(rows)

    @property
    def with_sessions(self) -> list[str]:
        return [name for name, run in self.runs.items() if run.sessions]

    def runs_in(self, relation: str) -> list[str]:
        return self.values(f"select distinct run from {relation}")

    def labels(self, runs: Iterable[str], width: int = 44) -> dict[str, str]:
        """Return a short label for each run, for a heading or a chart. No two are the same."""
        named = {run: self.runs[run].label for run in runs}
        is_mixed = len({self.runs[run].group for run in named}) > 1
        return short_labels({run: run for run in named} if is_mixed else named, width)

    @cached_property
    def names(self) -> dict[str, str]:
        """Each run's label, shortened for a sentence about one dataset or project."""
        return {
            name: run.short_name if run.label == name else run.short_model
            for name, run in self.runs.items()
        }

    def options(self, labels: Mapping[str, str]) -> dict[str, str]:
        """Return runs' labels for a picker, in which any part of a run's name or model finds it."""
        return {run: searchable(label, run, self.runs[run].model) for run, label in labels.items()}

    def meaning(self, mart: str, column: str) -> str:
        return _meanings().get((mart, column), "")

    def describe_build(self) -> str:
        [build] = self.rows("select built_at, tracemart_version from build_info")
        when = f"{build['built_at']:%Y-%m-%d %H:%M:%S}"
        return f"Built {when} UTC by tracemart {build['tracemart_version']}"


@cache
def _meanings() -> dict[tuple[str, str], str]:
    return {(mart.name, name): text for mart in declared_marts() for name, _, text in mart.columns}


def to_csv(warehouse: Warehouse, query: Query) -> str:
    """Return the query's rows as CSV. It connects anew, since it runs at the click on a button."""
    stream = io.StringIO()
    stream.write("\N{BYTE ORDER MARK}")  # Without it, Excel reads UTF-8 as a local code page.
    with warehouse.connect() as connection:
        result = query.run(connection)
        batches = iter(lambda: result.fetchmany(10_000), [])
        write_csv(stream, header_of(result), (row for batch in batches for row in batch))
    return stream.getvalue()
