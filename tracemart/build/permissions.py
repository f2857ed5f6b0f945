"""Give a build's outputs no more file permissions than its inputs have."""

import os
import stat
from functools import cache
from pathlib import Path

from tracemart.ingest import Input, may_be_read
from tracemart.settings.workspace import WAREHOUSE_FILE, Workspace
from tracemart.warehouse.permissions import ALL_BUT_OWNER, withhold_from


def bits_to_withhold(workspace: Workspace, inputs: list[Input]) -> int:
    """Return the mode bits for group and others that an input, or a folder above it, denies."""
    if os.name != "posix":
        return 0
    group = _group_of_new_files(workspace.warehouse_dir)
    # These folders guard the outputs just as they guard the inputs.
    shared = {str(folder) for folder in (workspace.warehouse_dir, *workspace.warehouse_dir.parents)}

    def denied(path: str, others_need: int) -> int:
        try:
            status = os.lstat(path)
        except OSError:  # it gives no rows either
            return 0
        above = denied_by_folder(os.path.dirname(path))  # noqa: PTH120  # pathlib is slower
        if stat.S_ISLNK(status.st_mode):
            target = os.path.realpath(path)
            return above if os.path.islink(target) else above | denied(target, others_need)  # noqa: PTH114
        is_for_others = status.st_mode & others_need
        is_for_group = status.st_mode & others_need << 3 and (
            is_for_others or status.st_gid == group
        )
        return (
            above | (0 if is_for_others else stat.S_IRWXO) | (0 if is_for_group else stat.S_IRWXG)
        )

    @cache
    def denied_by_folder(path: str) -> int:
        return 0 if path in shared else denied(path, stat.S_IXOTH)

    bits = 0
    for found in filter(may_be_read, inputs):
        for file in (str(found.file), *(file for _, file in found.companions)):
            bits |= denied(file, stat.S_IROTH)
        if bits == ALL_BUT_OWNER:
            break
    return bits


def withhold_from_outputs(workspace: Workspace, bits: int) -> None:
    """Take these mode bits from the outputs that earlier builds left."""
    if not bits:
        return
    folders = {workspace.private_folder, workspace.database_folder}
    outputs = [
        *folders,
        workspace.history_file,
        *workspace.warehouse_dir.glob(f"{WAREHOUSE_FILE}*"),
    ]
    for path in (*outputs, *(inside for folder in folders for inside in folder.rglob("*"))):
        withhold_from(path, bits)


def _group_of_new_files(folder: Path) -> int:
    status = next(place for place in (folder, *folder.parents) if place.exists()).stat()
    return status.st_gid if status.st_mode & stat.S_ISGID else os.getegid()
