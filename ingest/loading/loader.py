"""Bring the raw tables up to date with a workspace, reading only what changed."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa

from ..discovery.inputs import Input
from ..normalising.names import name_cleaner
from ..options import ReadOptions
from ..readers.plugins import installed_plugins
from ..source import Format
from ..storage.local import LOCAL, Storage
from ..streaming.big_file import is_big, is_likely_streamed
from ..streaming.nearby_spans import WrongGuess
from ..streaming.stream import StreamFailed, stream_file
from ..workers.garbage_collection import without_garbage_collection
from ..workers.pool import (
    map_in_workers,
    start_workers,
    stop_workers,
    temporary_folder,
)
from ..workers.table_transfer import Tables, map_tables_in_workers
from .batch_sizes import DEFAULT_BATCH_SIZES, BatchSizes, batched_by_size
from .columnar_spans import SpanTemplates
from .inserting import Inserter
from .raw_tables import Batch, file_row, schema_of, to_arrow
from .reading import ReadResult, finish_rows, read_input, unexpected_failure

if TYPE_CHECKING:  # the workers have no use for it
    from duckdb import DuckDBPyConnection

_BYTES_PER_INPUT = 1000
_UNSTORABLE = (TypeError, ValueError, OverflowError)


@dataclass(frozen=True)
class Changes:
    read: int
    unchanged: int
    removed: list[str]
    # Inputs whose failure may be transient. The next build reads them again.
    to_retry: int = 0
    has_deleted_rows: bool = False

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
    mask_key: bytes,
    on_progress: Callable[[int, int], object],
    batch_sizes: BatchSizes = DEFAULT_BATCH_SIZES,
) -> Changes:
    """Load the inputs that changed into the raw tables, in the caller's transaction.

    Other options or another `reader_version` have all inputs read again. `on_progress` is told how
    many more inputs have been read, and how many there are to read.
    """
    read_with = f"{reader_version} {installed_plugins().version} {options!a}"
    last_read_with, stamps = _last_load(connection)
    is_afresh = read_with != last_read_with
    changed = [found for found in inputs if is_afresh or stamps.get(found.path) != found.stamp]
    if _needs_workers(changed, batch_sizes):
        start_workers(__name__)
    removed = sorted(stamps.keys() - {found.path for found in inputs})
    has_deleted_rows = bool(stamps) and is_afresh
    if is_afresh:
        for name, table in Batch().tables().items():
            _replace_table(connection, name, table)
        _replace_table(connection, "last_load", pa.table({"read_with": [read_with]}))
        stamps = {}
    outdated = removed + [found.path for found in changed if found.path in stamps]
    has_deleted_rows |= _delete(connection, outdated)
    inserter = Inserter(
        connection, mask_key if options.mask_secrets else None, batch_sizes.insert_bytes
    )

    def insert(batches: Iterable[Tables]) -> None:
        for tables in batches:
            on_progress(len(tables["files"]), len(changed))
            inserter.add(tables)

    def discard(path: str) -> None:
        inserter.flush()
        _delete(connection, [path])

    try:
        with inserter:
            left = [_stream(found, options, batch_sizes, insert, discard) for found in changed]
            jobs = list(split_into_jobs(filter(None, left), batch_sizes))
            read = partial(read_job, options=options, reference_format=reference_format)
            is_shared = len(jobs) >= batch_sizes.jobs_for_workers
            insert((map_tables_in_workers if is_shared else map)(read, jobs))
            inserter.flush()
    finally:
        stop_workers()
    pa.default_memory_pool().release_unused()  # this process lives on while dbt runs
    query = "select count(*) from raw.files where stamp is null"
    [(to_retry,)] = connection.execute(query).fetchall()
    return Changes(len(changed), len(inputs) - len(changed), removed, to_retry, has_deleted_rows)


def replace_rows(
    connection: "DuckDBPyConnection", name: str, row_class: type, rows: Sequence[object]
) -> None:
    _replace_table(connection, name, to_arrow(rows, schema_of(row_class)))


def split_into_jobs(
    inputs: Iterable[Input], batch_sizes: BatchSizes = DEFAULT_BATCH_SIZES
) -> Iterator[list[Input]]:
    return batched_by_size(
        inputs, lambda found: found.size + _BYTES_PER_INPUT, batch_sizes.job_bytes
    )


@without_garbage_collection()
def read_job(
    inputs: list[Input],
    options: ReadOptions,
    reference_format: Format | None,
    storage: Storage = LOCAL,
) -> dict[str, pa.Table]:
    clean_name = name_cleaner(options.name_rules)
    storage.prefetch(found.file for found in inputs if found.session and found.file)
    templates = SpanTemplates(partial(finish_rows, None, options=options))
    readings = [
        (found, read_input(found, options, reference_format, storage, templates.finish_or_expand))
        for found in inputs
    ]
    to_tables = partial(_to_tables, clean_name=clean_name, templates=templates)
    try:
        return to_tables(readings)
    except _UNSTORABLE:
        # A value that its column can't hold must cost only the file that it came from.
        for place, (found, reading) in enumerate(readings):
            try:
                to_tables([(found, reading)])
            except _UNSTORABLE as error:
                readings[place] = (found, unexpected_failure(error))
        return to_tables(readings)


def _to_tables(
    readings: list[tuple[Input, ReadResult]],
    clean_name: Callable[[str], str],
    templates: SpanTemplates,
) -> dict[str, pa.Table]:
    batch = Batch(clean_name, templates)
    for found, reading in readings:
        stamp = None if reading.should_retry else found.stamp
        batch.add(found.path, [file_row(found.path, stamp, reading.format), *reading.rows])
    return batch.tables()


def _needs_workers(inputs: list[Input], batch_sizes: BatchSizes) -> bool:
    jobs = islice(split_into_jobs(inputs, batch_sizes), batch_sizes.jobs_for_workers)
    return len(list(jobs)) == batch_sizes.jobs_for_workers or any(
        is_likely_streamed(found, batch_sizes.chunk_bytes) for found in inputs
    )


def _stream(
    found: Input,
    options: ReadOptions,
    batch_sizes: BatchSizes,
    insert: Callable[[Iterable[Tables]], None],
    discard: Callable[[str], None],
    may_guess: bool = True,
) -> Input | None:
    """Insert a big file's rows and return None, or return the input if it is to be read whole."""
    size = batch_sizes.chunk_bytes
    if not is_big(found, size):
        return found
    try:
        with temporary_folder() as folder:
            insert(
                stream_file(found, options, Path(folder), map_in_workers, size, may_guess=may_guess)
            )
    except WrongGuess:
        discard(found.path)
        return _stream(found, options, batch_sizes, insert, discard, may_guess=False)
    except StreamFailed as failure:
        discard(found.path)
        return found._replace(not_streamed=failure.reason)
    return None


def _delete(connection: "DuckDBPyConnection", paths: list[str]) -> bool:
    """Delete these files' rows, and return whether anything had been read from them."""
    if not paths:
        return False
    connection.register("gone", pa.table({"path": paths}))
    had_rows = False
    for name in Batch().tables():
        statement = f"delete from raw.{name} where path in (select path from gone)"
        [(count,)] = connection.execute(statement).fetchall()
        had_rows |= count > 0 and name != "files"
    connection.unregister("gone")
    return had_rows


def _last_load(connection: "DuckDBPyConnection") -> tuple[str | None, dict[str, str]]:
    query = "select 1 from duckdb_tables() where schema_name = 'raw' and table_name = 'last_load'"
    if not connection.execute(query).fetchall():
        return None, {}
    [(read_with,)] = connection.execute("select read_with from raw.last_load").fetchall()
    return read_with, dict(connection.execute("select path, stamp from raw.files").fetchall())


def _replace_table(connection: "DuckDBPyConnection", name: str, content: pa.Table) -> None:
    connection.execute("create schema if not exists raw")
    connection.execute(f"drop table if exists raw.{name}")
    connection.from_arrow(content).create(f"raw.{name}")
