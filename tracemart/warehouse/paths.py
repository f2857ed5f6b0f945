"""Paths that DuckDB would misread, and the folder that it writes in."""

import os
import re
import shutil
from pathlib import Path

from tracemart.errors import TracemartError
from tracemart.settings.workspace import Workspace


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


def prepare_database_folder(workspace: Workspace) -> None:
    """Refuse at once a build whose result couldn't be opened."""
    duckdb_path(workspace.warehouse)
    if workspace.database_folder == workspace.private_folder:
        return
    if "?" in duckdb_path(workspace.database_folder):
        raise _nowhere_to_write(workspace, "it has one too")
    try:
        workspace.database_folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise _nowhere_to_write(workspace, error.strerror) from error


def beside_warehouse(file: Path, workspace: Workspace) -> Path:
    """Move a finished database to the warehouse's disk, where it can replace that in one step."""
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
