"""Open and query the published warehouse, read-only, so that no build has to wait."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb

from tracemart.errors import TracemartError
from tracemart.ingest import is_trusted
from tracemart.settings.workspace import Workspace

from .catalog import mart_relations
from .migrations import FORMAT_VERSION, migrate, missing_marts
from .quoting import quote_path

Connection = duckdb.DuckDBPyConnection
Row = dict[str, Any]

_STORED_CODE = """
    select 1 from duckdb_views() where database_name = 'tracemart' and not internal
    union all
    select 1 from duckdb_functions() where database_name = 'tracemart' and not internal
"""


def stamp_of(file: Path) -> str:
    stat = file.stat() if file.exists() else None
    return f"{stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns}" if stat else "missing"


def is_lock_conflict(error: duckdb.Error) -> bool:
    signs = ("Could not set lock", "Conflicting lock", "another process", "file handle conflict")
    return any(sign in str(error) for sign in signs)


def is_damage(error: Exception) -> bool:
    """Return whether DuckDB's error says that a file is corrupt, which may show at any read."""
    signs = ("Corrupt database file", "Serialization Error: ", "Could not read enough bytes from")
    return any(sign in str(error) for sign in signs)


def restrict_access(connection: Connection, allowed: Iterable[Path] = ()) -> None:
    """Bar the connection from the network, and from all files but these and attached databases.

    A database from someone else may hold a view or a macro in the place of one of our tables.
    """
    connection.execute(f"""
        set allowed_paths = [{", ".join(map(quote_path, allowed))}];
        set enable_external_access = false;
        set lock_configuration = true
    """)


@dataclass(frozen=True)
class Warehouse:
    file: Path

    @classmethod
    def find(cls, place: Path, warehouse_dir: Path | None = None) -> "Warehouse":
        """Return the warehouse of a workspace, of the warehouse's folder, or of the file itself."""
        if place.is_file():
            return cls(place)
        return cls(Workspace.open(place, warehouse_dir=warehouse_dir).warehouse)

    @contextmanager
    def connect(
        self, *, needs: Iterable[str] = (), with_files: bool = False, may_be_partial: bool = False
    ) -> Iterator[Connection]:
        """Open a read-only connection that shows today's marts, whatever format the file has.

        `needs` names the marts without which the caller's result would mislead. `with_files` lets
        the user's own query read and write files, unless the warehouse holds SQL that could do so
        in its name. Unless `may_be_partial`, a file that has only some marts or no runs is refused.
        """
        if not self.file.exists():
            raise TracemartError(
                f"There is no warehouse at {self.file}. Run: tracemart build\n"
                "If you built another folder, give that as the command's last argument."
            )
        # It is attached afresh, since duckdb.connect(file) would keep serving a replaced file.
        with duckdb.connect(config={"autoinstall_known_extensions": False}) as connection:
            try:
                connection.execute(f"attach {quote_path(self.file)} as tracemart (read_only)")
                is_safe = with_files and (
                    is_trusted(self.file) or not connection.execute(_STORED_CODE).fetchall()
                )
                if not is_safe:
                    restrict_access(connection)
                connection.execute("use tracemart")
                migrate(connection, self.file)
                if not may_be_partial:
                    _require_whole(connection, self.file)
            except duckdb.Error as error:
                raise TracemartError(self._why_unreadable(error)) from error
            require_marts(connection, needs)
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


def _require_whole(connection: Connection, file: Path) -> None:
    """Raise if plain dbt published only some marts, or published before there were any runs."""
    query = "select relations, fingerprint from build_info where format_version = ?"
    for relations, fingerprint in connection.execute(query, [FORMAT_VERSION]).fetchall():
        if not mart_relations().issubset(relations):
            raise TracemartError(
                f"{file} has only some of the marts, as after `dbt build --select`. Run: dbt build"
            )
        if not fingerprint and not connection.execute("from dim_runs limit 1").fetchall():
            raise TracemartError(f"{file} has no runs yet. Add some, and run: dbt build")


def missing_note(connection: Connection, marts: Iterable[str]) -> str | None:
    """Return a sentence that asks for a build, if the stored file never had one of these marts."""
    if not (missing := sorted(set(marts) & set(missing_marts(connection)))):
        return None
    empty = f"{len(missing)} marts are empty, such as {missing[0]}"
    if len(missing) == 1:
        empty = f"its mart {missing[0]} is empty"
    return f"An earlier tracemart built this warehouse, so {empty}. Run: tracemart build"


def require_marts(connection: Connection, marts: Iterable[str]) -> None:
    if note := missing_note(connection, marts):
        raise TracemartError(note)


def sampled_marts(connection: Connection) -> list[str]:
    """Return the marts that have only some of the sessions, as after a large build on Spark."""
    [(names,)] = connection.execute("select sampled_marts from build_info").fetchall()
    return list(names)


def sample_note(connection: Connection) -> str | None:
    if not (names := sampled_marts(connection)):
        return None
    query = "select (select count(*) from fct_sessions), sum(sessions) from dim_runs"
    [(held, total)] = connection.execute(query).fetchall()
    return (
        f"Summaries cover all {total:,} sessions, but only {held:,} are in {', '.join(names)}. "
        "For more, change spark.detail in tracemart.yml."
    )


def fetch_rows(
    connection: Connection, query: str, parameters: Sequence[object] | Row = ()
) -> list[Row]:
    return rows_of(connection.execute(query, parameters))


def fetch_row(
    connection: Connection, query: str, parameters: Sequence[object] | Row = ()
) -> Row | None:
    """Return the query's first row, or None if it has none."""
    return next(iter(fetch_rows(connection, query, parameters)), None)


def rows_of(result: Connection) -> list[Row]:
    names = header_of(result)
    return [dict(zip(names, values, strict=True)) for values in result.fetchall()]


def header_of(result: Connection) -> list[str]:
    return [column[0] for column in result.description]
