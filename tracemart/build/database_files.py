"""Find, move and remove DuckDB's files, and prepare the folder that a build writes them in."""

import os
import shutil
from pathlib import Path

from tracemart.errors import TracemartError
from tracemart.settings.workspace import Workspace
from tracemart.warehouse.quoting import duckdb_path


def wal_of(file: Path) -> Path:
    return file.with_name(f"{file.name}.wal")


def remove_database(file: Path) -> None:
    wal_of(file).unlink(missing_ok=True)
    file.unlink(missing_ok=True)


def logs_of(file: Path) -> list[Path]:
    """Return the write-ahead log and the other files that DuckDB may open beside a database."""
    return [Path(f"{wal_of(file)}{ending}") for ending in ("", ".checkpoint", ".recovery")]


def remove_leftovers(workspace: Workspace) -> None:
    """Delete what a killed build spilled or copied, and the logs, whose errors may quote inputs."""
    shutil.rmtree(f"{workspace.working_file}.tmp", ignore_errors=True)
    for pattern in ("*.log*", "replaced.wal", "snapshot.duckdb*"):
        for file in workspace.private_folder.glob(pattern):
            file.unlink()


def prepare_database_folder(workspace: Workspace) -> None:
    """Create the folder for the working file, and raise if DuckDB can't use the paths."""
    duckdb_path(workspace.warehouse)
    if workspace.database_folder == workspace.private_folder:
        return
    if "?" in duckdb_path(workspace.database_folder):
        raise _nowhere_to_write(workspace, "it has one too")
    try:
        workspace.database_folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise _nowhere_to_write(workspace, error.strerror) from error


def move_beside_warehouse(file: Path, workspace: Workspace) -> Path:
    """Move a finished database to the warehouse's disk, and return its new path.

    Only on the same disk can it replace the warehouse in one step.
    """
    moved = workspace.private_folder / file.name
    if moved != file:
        shutil.move(file, moved)
        with moved.open("rb+") as stream:
            os.fsync(stream.fileno())
    return moved


def _nowhere_to_write(workspace: Workspace, cause: str | None) -> TracemartError:
    return TracemartError(
        f"DuckDB can't write in {workspace.warehouse_dir}, whose path has a '?', and "
        f"{workspace.database_folder} can't stand in for it ({cause}). Rename the folder, or set "
        "TRACEMART_CACHE_DIR to another that you may write to."
    )
