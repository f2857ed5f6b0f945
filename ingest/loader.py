"""Bring the raw tables up to date with a workspace, reading only what changed."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import accumulate
from typing import TYPE_CHECKING

import pyarrow as pa

from .discovery import Input
from .names import name_cleaner
from .options import ReadOptions
from .raw_tables import Batch, File, schema_of, to_arrow
from .reading import read_input
from .source import Format
from .storage import LOCAL, Storage
from .table_transfer import map_tables_in_workers
from .workers import stop_workers

if TYPE_CHECKING:  # the workers have no use for it
    from duckdb import DuckDBPyConnection

_JOB_BYTES = 2**19
_BYTES_PER_INPUT = 1000
# Below this many jobs, starting the workers costs more than they save.
_JOBS_FOR_WORKERS = 16
_INSERT_BYTES = 2**26


@dataclass(frozen=True)
class Changes:
    read: int
    unchanged: int
    removed: list[str]

    def __str__(self) -> str:
        parts = [f"{self.read:,} input{'' if self.read == 1 else 's'} read"]
        if self.unchanged:
            parts.append(f"{self.unchanged:,} unchanged")
        if self.removed:
            more = ", …" if len(self.removed) > 3 else ""
            parts.append(f"{len(self.removed):,} removed ({', '.join(self.removed[:3])}{more})")
        return ", ".join(parts)


def load(
    connection: "DuckDBPyConnection",
    inputs: list[Input],
    options: ReadOptions,
    *,
    reader_version: str,
    reference_format: Format | None,
    on_progress: Callable[[int, int], object],
) -> Changes:
    """The caller owns the transaction. Other options or another `reader_version` re-read all.

    `on_progress` is told how many more inputs have been read, and how many there are to read.
    """
    read_with = f"{reader_version} {options!a}"
    last_read_with, stamps = _last_load(connection)
    removed = sorted(stamps.keys() - {found.path for found in inputs})
    empty_tables = Batch().tables()
    if read_with != last_read_with:
        for name, table in (
            empty_tables | {"last_load": pa.table({"read_with": [read_with]})}
        ).items():
            _replace_table(connection, name, table)
        stamps = {}
    changed = [found for found in inputs if stamps.get(found.path) != found.stamp]
    if stale := removed + [found.path for found in changed if found.path in stamps]:
        for name in empty_tables:
            _execute_on(
                connection, f"delete from raw.{name} where path in", pa.table({"path": stale})
            )

    jobs = list(split_into_jobs(changed))
    read = partial(read_job, options=options, reference_format=reference_format)
    batches = (map_tables_in_workers if len(jobs) >= _JOBS_FOR_WORKERS else map)(read, jobs)
    try:
        _insert_while_reading(connection, batches, lambda more: on_progress(more, len(changed)))
    finally:
        stop_workers()
    pa.default_memory_pool().release_unused()  # this process lives on while dbt runs
    return Changes(len(changed), len(inputs) - len(changed), removed)


def replace_rows(
    connection: "DuckDBPyConnection", name: str, row_class: type, rows: Sequence[object]
) -> None:
    _replace_table(connection, name, to_arrow(rows, schema_of(row_class)))


def split_into_jobs(inputs: Iterable[Input]) -> Iterator[list[Input]]:
    job: list[Input] = []
    size = 0
    for found in inputs:
        job.append(found)
        size += found.size + _BYTES_PER_INPUT
        if size >= _JOB_BYTES:
            yield job
            job, size = [], 0
    if job:
        yield job


def read_job(
    inputs: list[Input],
    options: ReadOptions,
    reference_format: Format | None,
    storage: Storage = LOCAL,
) -> dict[str, pa.Table]:
    batch = Batch(name_cleaner(options.name_rules))
    for found in inputs:
        reading = read_input(found, options, reference_format, storage)
        folders = list(accumulate(f"{name}/" for name in found.path.split("/")[:-1]))
        batch.add(found.path, [File(found.stamp, reading.format, folders), *reading.rows])
    return batch.tables()


def _last_load(connection: "DuckDBPyConnection") -> tuple[str | None, dict[str, str]]:
    query = "select 1 from duckdb_tables() where schema_name = 'raw' and table_name = 'last_load'"
    if not connection.execute(query).fetchall():
        return None, {}
    [(read_with,)] = connection.execute("select read_with from raw.last_load").fetchall()
    return read_with, dict(connection.execute("select path, stamp from raw.files").fetchall())


def _insert_while_reading(
    connection: "DuckDBPyConnection",
    batches: Iterable[dict[str, pa.Table]],
    on_read: Callable[[int], object],
) -> None:
    """Inserts run in a thread, one at a time, so that the workers never stand idle for one."""
    waiting: list[dict[str, pa.Table]] = []
    waiting_bytes = 0
    with ThreadPoolExecutor(1) as inserter:
        inserting: Future[None] | None = None
        for tables in batches:
            on_read(len(tables["files"]))
            waiting.append(tables)
            waiting_bytes += sum(table.get_total_buffer_size() for table in tables.values())
            if waiting_bytes > _INSERT_BYTES:
                if inserting:
                    inserting.result()
                inserting = inserter.submit(_insert, connection, waiting)
                waiting, waiting_bytes = [], 0
    if inserting:
        inserting.result()
    _insert(connection, waiting)


def _insert(connection: "DuckDBPyConnection", batches: list[dict[str, pa.Table]]) -> None:
    for name in batches[0] if batches else ():
        rows = pa.concat_tables(batch[name] for batch in batches)
        if len(rows):
            # A registered table would stay in memory until the transaction ends.
            connection.from_arrow(rows).insert_into(f"raw.{name}")


def _replace_table(connection: "DuckDBPyConnection", name: str, content: pa.Table) -> None:
    connection.execute("create schema if not exists raw")
    _execute_on(connection, f"create or replace table raw.{name} as", content)


def _execute_on(connection: "DuckDBPyConnection", statement: str, content: pa.Table) -> None:
    connection.register("batch", content)
    connection.execute(f"{statement} (select * from batch)")
    connection.unregister("batch")
