"""Read the warehouse that a build is about to replace, and back up what the user stored in it."""

import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

import duckdb

from tracemart.settings.workspace import Workspace
from tracemart.warehouse.migrations import migrate, stored_format
from tracemart.warehouse.quoting import quote_name, quote_path
from tracemart.warehouse.reader import Connection, is_lock_conflict, restrict_access

from .database_files import logs_of, remove_database, wal_of
from .user_tables import is_ours, relations_in

_ADDED_OBJECTS = """
    select schema_name || '.' || table_name from duckdb_tables() where database_name = 'previous'
    union all
    select schema_name || '.' || view_name from duckdb_views()
    where database_name = 'previous' and not internal
    union all
    select schema_name || '.' || function_name from duckdb_functions()
    where database_name = 'previous' and not internal
    except
    select unnest(relations) from previous.build_info
    order by 1
"""
# In the order in which they were made, so that a foreign key finds its rows.
_TABLES = """
    select schema_name, table_name from duckdb_tables() where database_name = 'previous'
    order by table_oid
"""


def check_format(workspace: Workspace) -> None:
    """Raise if a newer tracemart wrote the warehouse."""
    if workspace.warehouse.exists():
        try:
            with _attached(workspace) as (connection, _):
                stored_format(connection, workspace.warehouse)
        except duckdb.Error:
            return  # unreadable: publishing keeps a copy


def published_relations(workspace: Workspace) -> set[str]:
    """Return each `schema.name` that the last build published. An unreadable file has none."""
    try:
        with _attached(workspace) as (connection, _):
            return relations_in(connection, "previous")
    except duckdb.Error:
        return set()


def back_up_user_data(workspace: Workspace, published_next: Collection[str]) -> list[str]:
    """Copy what no later build could make again to a `.kept-` file, and return the warnings."""
    if not workspace.warehouse.exists():
        return []
    kept = workspace.warehouse.with_suffix(f".duckdb.kept-{datetime.now(UTC):%Y%m%d-%H%M%S}.duckdb")
    try:
        with _attached(workspace) as (connection, is_held):
            migrate(connection, workspace.warehouse)
            added = [name for (name,) in connection.sql(_ADDED_OBJECTS).fetchall()]
            leaving = [
                name for name in _tables_with_old_rows(connection) if name not in published_next
            ]
            if added or leaving:
                _keep_only(connection, {*added, *leaving}, _extract_file(workspace))
                shutil.move(_extract_file(workspace), kept)
    except duckdb.Error:
        _copy(workspace.warehouse, kept)
        return [f"The old warehouse was unreadable or not ours. It is kept as {kept}."]
    warnings = []
    if is_held:
        warnings.append(
            f"Another program has {workspace.warehouse.name} open for writing. It still sees the "
            "old data, and what it writes from now on is lost. Connect with read_only=True."
        )
    if added:
        warnings.append(
            f"Each build replaces the warehouse, and you had added to it: {_listed(added)}. "
            f"That is kept in {kept}. Store your own tables in another database."
        )
    if leaving:
        warnings.append(
            f"This build no longer has {_listed(leaving)}. The rows are kept in {kept}."
        )
    return warnings


def _tables_with_old_rows(connection: Connection) -> list[str]:
    """Return the user's tables that keep rows between builds, such as snapshots."""
    [(names,)] = connection.execute("select original_relations from build_info").fetchall()
    return [name for name in names if not is_ours(name)]


def _keep_only(connection: Connection, names: set[str], file: Path) -> None:
    """Copy the whole schema to the file, and the rows of the named tables alone.

    The user's views may name the marts, but the marts' rows may come from deleted inputs.
    """
    remove_database(file)
    connection.execute(f"attach {quote_path(file)} as kept")
    connection.execute("copy from database previous to kept (schema)")
    for schema, name in connection.execute(_TABLES).fetchall():
        if f"{schema}.{name}" in names:
            table = f"{quote_name(schema)}.{quote_name(name)}"
            connection.execute(f"insert into kept.{table} from previous.{table}")
    connection.execute("detach kept")


def _listed(names: list[str]) -> str:
    return ", ".join(name.removeprefix("main.") for name in names)


def _extract_file(workspace: Workspace) -> Path:
    return workspace.database_folder / "kept.duckdb"


@contextmanager
def _attached(workspace: Workspace) -> Iterator[tuple[Connection, bool]]:
    """Yield a connection that uses the warehouse as `previous`, and whether the file is locked.

    If another program has locked it, a copy is attached instead.
    """
    snapshot = workspace.private_folder / "snapshot.duckdb"
    try:
        with duckdb.connect() as connection:
            try:
                connection.execute(
                    f"attach {quote_path(workspace.warehouse)} as previous (read_only)"
                )
                is_held = False
            except duckdb.Error as error:
                if not is_lock_conflict(error):
                    raise
                _copy(workspace.warehouse, snapshot)
                connection.execute(f"attach {quote_path(snapshot)} as previous (read_only)")
                is_held = True
            restrict_access(
                connection, [_extract_file(workspace), *logs_of(_extract_file(workspace))]
            )
            connection.execute("use previous")
            yield connection, is_held
    finally:
        remove_database(snapshot)


def _copy(file: Path, copy: Path) -> None:
    shutil.copyfile(file, copy)
    wal_of(copy).unlink(missing_ok=True)
    if wal_of(file).exists():
        shutil.copyfile(wal_of(file), wal_of(copy))
