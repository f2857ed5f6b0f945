"""The private database that dbt builds in, and the lock that keeps builds apart."""

from typing import Any

import duckdb
import filelock

from tracemart.errors import TracemartError
from tracemart.settings.workspace import Workspace

from .fingerprints import code_fingerprint
from .paths import prepare_database_folder
from .previous import wal_of
from .reader import is_lock_conflict


def lock_workspace(workspace: Workspace) -> filelock.BaseFileLock:
    """The system releases the lock when its process ends, however that happens."""
    prepare_database_folder(workspace)
    try:
        workspace.private_folder.mkdir(parents=True, exist_ok=True)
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


def open_working_file(workspace: Workspace) -> duckdb.DuckDBPyConnection:
    """The caller holds the lock. A damaged file is started afresh: it holds nothing original."""
    try:
        return duckdb.connect(workspace.working_file, config=engine_config(workspace))
    except duckdb.Error as error:
        if is_lock_conflict(error):
            raise _busy(workspace) from error
    discard_working_file(workspace)
    return duckdb.connect(workspace.working_file, config=engine_config(workspace))


def discard_working_file(workspace: Workspace) -> None:
    wal_of(workspace.working_file).unlink(missing_ok=True)
    workspace.working_file.unlink(missing_ok=True)


def discard_if_outdated(workspace: Workspace) -> None:
    """Another version's working file may be laid out differently.

    Deleted rows linger in a file's free space, so turning `content` off starts afresh too.
    """
    made_by = workspace.private_folder / "made_by"
    wanted = f"{code_fingerprint()} {workspace.settings.content}"
    if not made_by.exists() or made_by.read_text() != wanted:
        discard_working_file(workspace)
        made_by.write_text(wanted)


def is_damage(error: Exception) -> bool:
    """Damage inside the file shows only when the block is read. These are DuckDB's words for it."""
    signs = ("Corrupt database file", "Serialization Error: ", "Could not read enough bytes from")
    return any(sign in str(error) for sign in signs)


def describe_write_failure(workspace: Workspace, error: Exception) -> str:
    return (
        f"Writing to {workspace.warehouse_dir} failed, and the published warehouse is unchanged "
        f"({error}). Check that the disk has room and that no program holds the files."
    )


def _busy(workspace: Workspace) -> TracemartError:
    return TracemartError(
        f"Another build is running in {workspace.warehouse_dir}. Try again when it has ended."
    )
