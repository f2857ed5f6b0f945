"""A whole build: ingest, dbt, publish."""

import hashlib
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

import duckdb

from tracemart.errors import TracemartError
from tracemart.ingest import Changes, Input
from tracemart.project.layout import UserProject
from tracemart.workspace import Workspace

from .dbt_process import BuildFailed, run_dbt
from .ingestion import code_fingerprint, find_inputs, ingest
from .previous import check_format
from .reader import Row, Warehouse, fetch_rows
from .working_file import (
    describe_write_failure,
    discard_if_outdated,
    discard_working_file,
    is_damage,
    lock_workspace,
    open_working_file,
)


@dataclass(frozen=True)
class BuildResult:
    """`changes` is None when the warehouse was already up to date."""

    changes: Changes | None
    warnings: list[str]


def build(workspace: Workspace, *, full_refresh: bool = False) -> BuildResult:
    inputs = find_inputs(workspace)
    lock = lock_workspace(workspace)
    try:
        check_format(workspace)
        fingerprint = _fingerprint(workspace, inputs)
        if not full_refresh and _is_published(workspace, fingerprint):
            return BuildResult(None, [])
        if full_refresh:
            discard_working_file(workspace)
        discard_if_outdated(workspace)
        is_reused = workspace.working_file.exists()
        try:
            return _ingest_and_model(workspace, inputs, fingerprint)
        except (duckdb.Error, BuildFailed) as error:
            if not (is_reused and is_damage(error)):
                raise
        discard_working_file(workspace)
        return _ingest_and_model(workspace, inputs, fingerprint)
    except (OSError, duckdb.Error) as error:
        raise BuildFailed(describe_write_failure(workspace, error)) from error
    finally:
        lock.release()


def _ingest_and_model(workspace: Workspace, inputs: list[Input], fingerprint: str) -> BuildResult:
    with open_working_file(workspace) as connection:
        changes = ingest(connection, workspace, inputs)
    return BuildResult(changes, run_dbt(workspace, ["build"], fingerprint))


def preview(workspace: Workspace) -> list[Row]:
    """Each file's format, runs and datasets. The models decide those, so they run in a scratch."""
    inputs = find_inputs(workspace)
    with tempfile.TemporaryDirectory() as folder:
        scratch = replace(workspace, warehouse_dir=Path(folder))
        scratch.private_folder.mkdir()
        with open_working_file(scratch) as connection:
            ingest(connection, scratch, inputs)
        run_dbt(scratch, ["run", "--select", "+input_files"], ours_alone=True)
        with duckdb.connect(scratch.working_file, read_only=True) as connection:
            return fetch_rows(connection, "select * from input_files order by path")


def _fingerprint(workspace: Workspace, inputs: list[Input]) -> str:
    digest = hashlib.sha256(ascii((code_fingerprint(), workspace.settings)).encode())
    if project := UserProject.find(workspace.root):
        digest.update(project.fingerprint().encode())
    for found in inputs:
        digest.update(ascii((found.path, found.stamp)).encode())
    return digest.hexdigest()


def _is_published(workspace: Workspace, fingerprint: str) -> bool:
    try:
        [built] = Warehouse(workspace.warehouse).rows("select fingerprint from build_info")
        return bool(built["fingerprint"] == fingerprint)
    except TracemartError:
        return False
