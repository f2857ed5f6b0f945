"""Erase deleted rows from the working file. DuckDB leaves their bytes in its free space."""

from collections.abc import Callable
from pathlib import Path

from tracemart.ingest import Changes
from tracemart.settings.workspace import Workspace
from tracemart.warehouse.quoting import quote_name
from tracemart.warehouse.reader import Connection

from .database_files import remove_database, remove_leftovers, wal_of
from .row_groups import attach, most_rows


def ingest_and_mark_deletions(workspace: Workspace, ingest: Callable[[], Changes]) -> Changes:
    """Run the ingest, and leave a marker file if it deleted rows.

    The marker is written first, since an ingest that fails or is killed leaves bytes behind too.
    """
    was_marked = may_hold_deleted_rows(workspace)
    _mark(workspace).touch()
    changes = ingest()
    if not was_marked and not changes.has_deleted_rows:
        _mark(workspace).unlink()
    return changes


def may_hold_deleted_rows(workspace: Workspace) -> bool:
    """Return whether deleted rows may linger in the working file, and so in the published one."""
    return _mark(workspace).exists()


def erase_deleted_rows(connection: Connection, workspace: Workspace) -> None:
    """Replace the working file with a clean copy after a build, and close the connection."""
    copy = workspace.draft_file
    remove_database(copy)
    [(working,)] = connection.execute("select current_database()").fetchall()
    attach(connection, copy, "draft", most_rows(connection), has_log=False)
    connection.execute(f"""
        checkpoint;
        copy from database {quote_name(working)} to draft;
        checkpoint draft;
        detach draft
    """)
    connection.close()
    wal_of(workspace.working_file).unlink(missing_ok=True)
    copy.replace(workspace.working_file)
    remove_leftovers(workspace)
    _mark(workspace).unlink()


def _mark(workspace: Workspace) -> Path:
    return workspace.private_folder / "holds_deleted_rows"
