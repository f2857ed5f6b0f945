"""Bring the raw tables up to date with a workspace, reading only what changed."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import accumulate

import duckdb
import pyarrow as pa

from .discovery import Input
from .names import name_cleaner
from .options import ReadOptions
from .raw_tables import File, RawWriter, replace_table
from .reading import read_input
from .source import Format

Progress = Callable[[list[Input]], Iterable[Input]]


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
    connection: duckdb.DuckDBPyConnection,
    inputs: list[Input],
    options: ReadOptions,
    *,
    reader_version: str,
    reference_format: Format | None = None,
    progress: Progress = iter,
) -> Changes:
    """The caller owns the transaction. Other options or another `reader_version` re-read all."""
    writer = RawWriter(connection, name_cleaner(options.name_rules))
    read_with = f"{reader_version} {options!r}"
    last_read_with, stamps = _last_load(connection)
    removed = sorted(stamps.keys() - {found.path for found in inputs})
    if read_with != last_read_with:
        writer.recreate_tables()
        replace_table(connection, "last_load", pa.table({"read_with": [read_with]}))
        stamps = {}
    changed = [found for found in inputs if stamps.get(found.path) != found.stamp]
    writer.delete(removed + [found.path for found in changed if found.path in stamps])
    for found in progress(changed):
        reading = read_input(found, options, reference_format)
        folders = list(accumulate(f"{name}/" for name in found.path.split("/")[:-1]))
        writer.add(found.path, [File(found.stamp, reading.format, folders), *reading.rows])
    writer.flush()
    return Changes(len(changed), len(inputs) - len(changed), removed)


def _last_load(connection: duckdb.DuckDBPyConnection) -> tuple[str | None, dict[str, str]]:
    if not connection.execute(
        "select 1 from duckdb_tables() where schema_name = 'raw' and table_name = 'last_load'"
    ).fetchall():
        return None, {}
    [(read_with,)] = connection.execute("select read_with from raw.last_load").fetchall()
    return read_with, dict(connection.execute("select path, stamp from raw.files").fetchall())
