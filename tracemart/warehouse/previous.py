"""The published file that a build is about to replace, and what users stored in it."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

import duckdb

from tracemart.settings.workspace import Workspace

from .reader import is_lock_conflict, quote_path, require_known_format

_USER_OBJECTS = """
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


def wal_of(file: Path) -> Path:
    return file.with_name(f"{file.name}.wal")


def check_format(workspace: Workspace) -> None:
    """Refuse to go on if a newer tracemart wrote the warehouse."""
    if workspace.warehouse.exists():
        try:
            with _attached(workspace) as (connection, _):
                require_known_format(connection, "previous", workspace.warehouse)
        except duckdb.Error:
            return  # unreadable: publishing keeps a copy


def preserve_user_data(workspace: Workspace) -> list[str]:
    """Keep a copy of the file if it holds anything that no build made. Returns warnings."""
    if not workspace.warehouse.exists():
        return []
    try:
        with _attached(workspace) as (connection, is_held):
            require_known_format(connection, "previous", workspace.warehouse)
            names = [
                name.removeprefix("main.") for (name,) in connection.sql(_USER_OBJECTS).fetchall()
            ]
    except duckdb.Error:
        return [f"The old warehouse was unreadable or not ours. It is kept as {_keep(workspace)}."]
    warnings = []
    if is_held:
        warnings.append(
            f"Another program has {workspace.warehouse.name} open for writing. It still sees the "
            "old data, and what it writes from now on is lost. Connect with read_only=True."
        )
    if names:
        warnings.append(
            f"Each build replaces the warehouse, and you had added to it: {', '.join(names)}. "
            f"That file is kept as {_keep(workspace)}. Store your own tables in another database."
        )
    return warnings


@contextmanager
def _attached(workspace: Workspace) -> Iterator[tuple[duckdb.DuckDBPyConnection, bool]]:
    """The published file as `previous`; a snapshot of it, when another program holds it."""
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
            yield connection, is_held
    finally:
        snapshot.unlink(missing_ok=True)
        wal_of(snapshot).unlink(missing_ok=True)


def _keep(workspace: Workspace) -> Path:
    kept = (
        workspace.warehouse_dir / f"tracemart.duckdb.kept-{datetime.now(UTC):%Y%m%d-%H%M%S}.duckdb"
    )
    _copy(workspace.warehouse, kept)
    return kept


def _copy(file: Path, copy: Path) -> None:
    shutil.copyfile(file, copy)
    wal_of(copy).unlink(missing_ok=True)
    if wal_of(file).exists():
        shutil.copyfile(wal_of(file), wal_of(copy))
