"""Erase deleted rows from the working file. DuckDB leaves their bytes in its free space."""

from collections.abc import Callable
from pathlib import Path

import duckdb

from tracemart.ingest import Changes
from tracemart.settings.workspace import Workspace
from tracemart.warehouse.quoting import quote_name, quote_path

from .database_files import remove_database, remove_leftovers, wal_of


def noting_deletions(workspace: Workspace, ingest: Callable[[], Changes]) -> Changes:
    """The mark is set first, since an ingest that fails or is killed leaves bytes behind too."""
    was_marked = may_hold_deleted_rows(workspace)
    _mark(workspace).touch()
    changes = ingest()
    if not was_marked and not changes.has_deleted_rows:
        _mark(workspace).unlink()
    return changes


def may_hold_deleted_rows(workspace: Workspace) -> bool:
    """If so, the published file must be written afresh too."""
    return _mark(workspace).exists()


def erase_deleted_rows(connection: duckdb.DuckDBPyConnection, workspace: Workspace) -> None:
    """After a complete build, put a copy in the working file's place. It closes the connection."""
    copy = workspace.draft_file
    remove_database(copy)
    [(working,)] = connection.execute("select current_database()").fetchall()
    connection.execute(f"""
        checkpoint;
        attach {quote_path(copy)} as draft;
        copy from database {quote_name(working)} to draft;
        detach draft
    """)
    connection.close()
    wal_of(workspace.working_file).unlink(missing_ok=True)
    copy.replace(workspace.working_file)
    remove_leftovers(workspace)
    _mark(workspace).unlink()


def _mark(workspace: Workspace) -> Path:
    return workspace.private_folder / "holds_deleted_rows"
