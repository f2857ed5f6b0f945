"""Read the published warehouse without ever standing in a build's way."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb

from tracemart.errors import TracemartError
from tracemart.ingest import is_trusted
from tracemart.settings.workspace import Workspace

from .old_formats import add_missing_columns

FORMAT_VERSION = 3

Row = dict[str, Any]

_STORED_CODE = """
    select 1 from duckdb_views() where database_name = 'tracemart' and not internal
    union all
    select 1 from duckdb_functions() where database_name = 'tracemart' and not internal
"""


def quote_name(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def quote_text(text: object) -> str:
    return "'" + str(text).replace("'", "''") + "'"


def duckdb_path(file: Path) -> str:
    """Absolute, since DuckDB gives a meaning to a leading `md:`, `:memory:` or `~`."""
    path = str(file.resolve())
    if os.sep == "/" and "\\" in path:
        cause = "a backslash"  # it would open a/b for a\b
    elif re.search("[\ud800-\udfff]", path):
        cause = "a name that is not UTF-8"
    else:
        return path
    raise TracemartError(
        f"DuckDB can't open a path that has {cause}: {file}. Rename the folder, or keep the "
        "warehouse elsewhere with --warehouse-dir, or with 'warehouse_dir' in tracemart.yml."
    )


def quote_path(file: Path) -> str:
    return quote_text(duckdb_path(file))


def stamp_of(file: Path) -> str:
    stat = file.stat() if file.exists() else None
    return f"{stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns}" if stat else "missing"


def is_lock_conflict(error: duckdb.Error) -> bool:
    signs = ("Could not set lock", "Conflicting lock", "another process", "file handle conflict")
    return any(sign in str(error) for sign in signs)


def is_damage(error: Exception) -> bool:
    """Damage inside a file shows only when the block is read. These are DuckDB's words for it."""
    signs = ("Corrupt database file", "Serialization Error: ", "Could not read enough bytes from")
    return any(sign in str(error) for sign in signs)


def confine(connection: duckdb.DuckDBPyConnection, allowed: Iterable[Path] = ()) -> None:
    """From now on, SQL reaches no network, and no file but these and the attached databases.

    A database from someone else may hold a view or a macro in the place of one of our tables.
    """
    connection.execute(f"""
        set allowed_paths = [{", ".join(map(quote_path, allowed))}];
        set enable_external_access = false;
        set lock_configuration = true
    """)


def require_known_format(connection: duckdb.DuckDBPyConnection, catalog: str, file: Path) -> int:
    [(version,)] = connection.execute(f"select format_version from {catalog}.build_info").fetchall()
    if version > FORMAT_VERSION:
        raise TracemartError(
            f"{file} has format {version}, and this tracemart knows formats up to "
            f"{FORMAT_VERSION}. It was left untouched. Upgrade tracemart."
        )
    return int(version)


@dataclass(frozen=True)
class Warehouse:
    file: Path

    @classmethod
    def find(cls, place: Path, warehouse_dir: Path | None = None) -> "Warehouse":
        """`place` is a workspace, the warehouse's folder or the file itself."""
        if place.is_file():
            return cls(place)
        return cls(Workspace.open(place, warehouse_dir=warehouse_dir).warehouse)

    @contextmanager
    def connect(self, *, with_files: bool = False) -> Iterator[duckdb.DuckDBPyConnection]:
        """A fresh connection each time: duckdb.connect(file) would keep serving a replaced file.

        `with_files` lets the user's own query read and write files, unless the warehouse holds
        SQL that could do so in its name.
        """
        if not self.file.exists():
            raise TracemartError(f"There is no warehouse at {self.file}. Run: tracemart build")
        with duckdb.connect(config={"autoinstall_known_extensions": False}) as connection:
            try:
                connection.execute(f"attach {quote_path(self.file)} as tracemart (read_only)")
                is_safe = with_files and (
                    is_trusted(self.file) or not connection.execute(_STORED_CODE).fetchall()
                )
                if not is_safe:
                    confine(connection)
                connection.execute("use tracemart")
                version = require_known_format(connection, "tracemart", self.file)
                add_missing_columns(connection, version)
            except duckdb.Error as error:
                raise TracemartError(self._why_unreadable(error)) from error
            yield connection

    def rows(self, query: str, parameters: Sequence[object] = ()) -> list[Row]:
        with self.connect() as connection:
            return fetch_rows(connection, query, parameters)

    def _why_unreadable(self, error: duckdb.Error) -> str:
        if is_lock_conflict(error):
            return (
                f"Another program has {self.file} open for writing. Close it, or have it connect "
                "with duckdb.connect(path, read_only=True)."
            )
        return f"{self.file} is not a readable warehouse ({error}). Run: tracemart build"


def has_record(connection: duckdb.DuckDBPyConnection) -> bool:
    """Format 1 holds no messages, scores, attributes or endings."""
    return connection.execute("select format_version from build_info").fetchall() != [(1,)]


def require_record(connection: duckdb.DuckDBPyConnection) -> None:
    if not has_record(connection):
        raise TracemartError(
            "An earlier tracemart built this warehouse, and kept no messages. Run: tracemart build"
        )


def sampled_marts(connection: duckdb.DuckDBPyConnection) -> list[str]:
    """The marts that have only some of the sessions, as after a large build on Spark."""
    [(names,)] = connection.execute("select sampled_marts from build_info").fetchall()
    return list(names)


def sample_note(connection: duckdb.DuckDBPyConnection) -> str | None:
    if not (names := sampled_marts(connection)):
        return None
    query = "select (select count(*) from fct_sessions), sum(sessions) from dim_runs"
    [(held, total)] = connection.execute(query).fetchall()
    return (
        f"Summaries cover all {total:,} sessions, but only {held:,} are in {', '.join(names)}. "
        "For more, change spark.detail in tracemart.yml."
    )


def fetch_rows(
    connection: duckdb.DuckDBPyConnection, query: str, parameters: Sequence[object] | Row = ()
) -> list[Row]:
    return rows_of(connection.execute(query, parameters))


def rows_of(result: duckdb.DuckDBPyConnection) -> list[Row]:
    names = header_of(result)
    return [dict(zip(names, values, strict=True)) for values in result.fetchall()]


def header_of(result: duckdb.DuckDBPyConnection) -> list[str]:
    return [column[0] for column in result.description]
