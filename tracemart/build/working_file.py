"""Open and renew the private database that a build works in, and lock the workspace."""

import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import duckdb
import filelock

from tracemart.errors import TracemartError
from tracemart.ingest import Input, how_to_trust, is_trusted
from tracemart.settings.user_state import signature
from tracemart.settings.workspace import Workspace
from tracemart.warehouse.quoting import duckdb_path
from tracemart.warehouse.reader import Connection, is_lock_conflict, restrict_access

from .database_files import (
    logs_of,
    prepare_database_folder,
    remove_database,
    remove_leftovers,
    wal_of,
)
from .fingerprints import code_fingerprint
from .row_groups import attach, likely_rows
from .user_tables import copy_user_tables


def lock_workspace(workspace: Workspace) -> filelock.BaseFileLock:
    """Take and return the build lock. The system releases it however the process ends."""
    prepare_database_folder(workspace)
    try:
        workspace.private_folder.mkdir(parents=True, exist_ok=True)
        _remove_links(workspace)
        (workspace.private_folder / ".gitignore").write_text("*\n")
        lock = filelock.FileLock(workspace.private_folder / "build.lock", thread_local=False)
        lock.acquire(timeout=0)
    except filelock.Timeout as error:
        raise _busy(workspace) from error
    except OSError as error:
        raise TracemartError(
            f"Can't write to {workspace.warehouse_dir} ({error.strerror}). Keep the warehouse "
            "elsewhere with --warehouse-dir, or with 'warehouse_dir' in tracemart.yml."
        ) from error
    return lock


def engine_config(workspace: Workspace) -> dict[str, Any]:
    return {
        "memory_limit": workspace.settings.memory_limit,
        "preserve_insertion_order": False,  # keeping it would stop large steps from spilling
        "autoinstall_known_extensions": False,
    }


def open_working_file(workspace: Workspace, inputs: Iterable[Input] = ()) -> Connection:
    """Connect to the working file, renewed if it is missing or damaged. Take the lock first.

    New tables get row groups of a size that suits the `inputs`.
    """
    rows = likely_rows(inputs)
    if not workspace.working_file.exists():
        renew_working_file(workspace)
    try:
        connection = _connect(workspace, rows)
    except duckdb.Error as error:
        if is_lock_conflict(error):
            raise _busy(workspace) from error
        renew_working_file(workspace)
        connection = _connect(workspace, rows)
    restrict_build_access(connection, workspace)
    return connection


def _connect(workspace: Workspace, rows: int) -> Connection:
    file = workspace.working_file
    config = engine_config(workspace) | {"temp_directory": f"{duckdb_path(file)}.tmp"}
    connection = duckdb.connect(config=config)
    attach(connection, file, file.stem, rows)
    return connection.execute(f"use {file.stem}")


def restrict_build_access(
    connection: Connection, workspace: Workspace, seeds: Iterable[Path] = ()
) -> None:
    restrict_access(connection, [workspace.draft_file, *logs_of(workspace.draft_file), *seeds])


def renew_working_file(workspace: Workspace) -> None:
    """Replace the working file with one that has the user's tables and none of ours."""
    remove_database(workspace.draft_file)
    copy_user_tables(workspace.draft_file, workspace.working_file, workspace.warehouse)
    wal_of(workspace.working_file).unlink(missing_ok=True)
    workspace.draft_file.replace(workspace.working_file)


def renew_if_outdated(workspace: Workspace) -> None:
    """Renew the working file if other code or another user made it.

    Another version may lay it out differently. Another user's has other masks, and it and dbt's
    saved parse could hold any code.
    """
    made_by, wanted = _made_by(workspace), signature(code_fingerprint()).hex()
    if not made_by.exists() or made_by.read_bytes() != wanted.encode():
        renew_working_file(workspace)
        remove_leftovers(workspace)
        shutil.rmtree(workspace.private_folder / "target", ignore_errors=True)
        made_by.write_text(wanted)


def mark_outdated(workspace: Workspace) -> None:
    """Have the next build renew the working file."""
    _made_by(workspace).unlink(missing_ok=True)


def _made_by(workspace: Workspace) -> Path:
    return workspace.private_folder / "made_by"


def _remove_links(workspace: Workspace) -> None:
    """Delete the links in the private folder. We make none, and would write where they lead."""
    folder = workspace.private_folder
    if folder.is_symlink() and not is_trusted(workspace.root):
        raise TracemartError(f"{folder} is a link. Remove it. {how_to_trust(workspace.root)}")
    for path in filter(Path.is_symlink, list(folder.rglob("*"))):
        path.unlink()


def describe_write_failure(workspace: Workspace, error: Exception) -> str:
    return (
        f"Writing to {workspace.warehouse_dir} failed, and the published warehouse is unchanged "
        f"({error}). Check that the disk has room and that no program holds the files."
    )


def _busy(workspace: Workspace) -> TracemartError:
    return TracemartError(
        f"Another build is running in {workspace.warehouse_dir}. Try again when it has ended."
    )
