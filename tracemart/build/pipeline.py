"""Run a whole build: ingest the inputs, run the models, and publish."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import duckdb

from tracemart.ingest import Changes, Input, Problem
from tracemart.project.existing import require_no_outside_models
from tracemart.project.layout import UserProject
from tracemart.settings.workspace import Workspace
from tracemart.warehouse.permissions import withholding
from tracemart.warehouse.reader import Connection, Row, fetch_rows, is_damage

from .dbt_child import BUILD_AND_PLAN
from .dbt_process import BuildFailed, run_dbt
from .erasure import erase_deleted_rows, ingest_and_mark_deletions, may_hold_deleted_rows
from .fingerprints import build_fingerprint, is_up_to_date, mark_up_to_date
from .ingestion import find_inputs, ingest
from .old_warehouse import check_format
from .permissions import bits_to_withhold, withhold_from_outputs
from .plan import PlanFailed, load_plan, run_plan, steps_for
from .publishing import publish
from .working_file import (
    describe_write_failure,
    lock_workspace,
    open_working_file,
    renew_if_outdated,
    renew_working_file,
)

_INPUT_FILES = "select * from input_files order by path"
_PROBLEMS_OF_TABLES = """
    select problems.* from raw.problems join input_files using (path)
    where column_roles is not null
    qualify row_number() over (partition by message order by path) = 1
    order by path, message
"""


@dataclass(frozen=True)
class BuildResult:
    """What a build read, and its warnings. `changes` is None if there was nothing to do."""

    changes: Changes | None
    warnings: list[str]


def build(
    workspace: Workspace, *, full_refresh: bool = False, inputs: list[Input] | None = None
) -> BuildResult:
    """Build the warehouse from these inputs, or by default from all that the workspace holds."""
    inputs = find_inputs(workspace) if inputs is None else inputs
    with writing_to(workspace, bits_to_withhold(workspace, inputs)):
        fingerprint = build_fingerprint(workspace, inputs)
        if not full_refresh and is_up_to_date(workspace, fingerprint):
            return BuildResult(None, [])
        renew_if_outdated(workspace)
        if full_refresh:
            renew_working_file(workspace)
        try:
            return _ingest_and_model(workspace, inputs, fingerprint, full_refresh)
        except (duckdb.Error, BuildFailed) as error:
            if not is_damage(error):
                raise
        renew_working_file(workspace)
        return _ingest_and_model(workspace, inputs, fingerprint, full_refresh)


@contextmanager
def writing_to(workspace: Workspace, withheld: int) -> Iterator[None]:
    """Hold the workspace's lock, and keep the `withheld` permissions from all of its outputs."""
    with withholding(withheld):
        lock = lock_workspace(workspace)
        try:
            check_format(workspace)
            require_no_outside_models(workspace)
            withhold_from_outputs(workspace, withheld)
            yield
        except (OSError, duckdb.Error) as error:
            raise BuildFailed(describe_write_failure(workspace, error)) from error
        finally:
            lock.release()


def _ingest_and_model(
    workspace: Workspace, inputs: list[Input], fingerprint: str, full_refresh: bool
) -> BuildResult:
    is_ours_alone = UserProject.find(workspace.root) is None
    plan = load_plan() if is_ours_alone else None
    warnings = None
    with open_working_file(workspace, inputs) as connection:
        changes = ingest_and_mark_deletions(
            workspace, partial(ingest, connection, workspace, inputs)
        )
        if plan and not full_refresh:
            with suppress(PlanFailed):
                run_plan(connection, plan)
                warnings = publish(connection, workspace, [step.node for step in plan], fingerprint)
                if may_hold_deleted_rows(workspace):
                    erase_deleted_rows(connection, workspace)
    if warnings is None:
        wants_plan = is_ours_alone and not plan
        warnings = run_dbt(workspace, [BUILD_AND_PLAN if wants_plan else "build"], fingerprint)
        if may_hold_deleted_rows(workspace):
            erase_deleted_rows(open_working_file(workspace), workspace)
    if not changes.to_retry:
        mark_up_to_date(workspace, fingerprint)
    return BuildResult(changes, warnings)


def preview(workspace: Workspace) -> tuple[list[Row], list[tuple[str, Problem]]]:
    """Return the rows of `input_files`, and what the readers found wrong with tables.

    Only that mart is built, in a temporary folder.
    """
    inputs = find_inputs(workspace)
    with tempfile.TemporaryDirectory() as folder:
        scratch = replace(workspace, warehouse_dir=Path(folder))
        scratch.private_folder.mkdir()
        with open_working_file(scratch) as connection:
            ingest(connection, scratch, inputs)
            if plan := load_plan():
                with suppress(PlanFailed):
                    run_plan(connection, steps_for("input_files", plan))
                    return _previewed(connection)
        run_dbt(scratch, ["run", "--select", "+input_files"], ours_alone=True)
        with duckdb.connect(scratch.working_file, read_only=True) as connection:
            return _previewed(connection)


def _previewed(connection: Connection) -> tuple[list[Row], list[tuple[str, Problem]]]:
    problems = [
        (row["path"], Problem(row["message"], row["line"], row["severity"]))
        for row in fetch_rows(connection, _PROBLEMS_OF_TABLES)
    ]
    return fetch_rows(connection, _INPUT_FILES), problems
