"""Build a missing or outdated warehouse before `check`, `report` or `export` reads it."""

import shlex
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from tracemart.errors import TracemartError
from tracemart.ingest import Input
from tracemart.settings.loading import settings_file
from tracemart.settings.workspace import Workspace
from tracemart.warehouse.reader import Warehouse

from .fingerprints import build_fingerprint
from .ingestion import has_results, list_inputs
from .pipeline import BuildResult, build

UNKNOWN_AGE = (
    "The inputs aren't here, so tracemart couldn't tell whether the warehouse is up to date."
)


class Freshness(NamedTuple):
    """Whether the inputs were there to check, and the result of the build if one was needed."""

    has_inputs: bool
    rebuilt: BuildResult | None = None


def bring_up_to_date(workspace: Workspace) -> Freshness:
    """Build if the inputs have changed, or raise if a plain build wouldn't match the last one."""
    warehouse = Warehouse(workspace.warehouse)
    # Settings show that the folder is meant as a workspace, and is not just the current one.
    has_settings = settings_file(workspace.root) is not None
    if not warehouse.file.exists() and has_settings and workspace.settings.engine == "duckdb":
        return _build_unasked(workspace)
    [info] = warehouse.rows("select fingerprint, build_flags from build_info")
    read = warehouse.rows("select path, runs from input_files where format is not null")
    flags: list[str] = info["build_flags"]
    if workspace.settings.spark.inputs and "--engine=spark" in flags:
        return Freshness(has_inputs=False)
    as_built = workspace.with_flags(flags)
    inputs = list_inputs(as_built)
    if info["fingerprint"] == build_fingerprint(as_built, inputs):
        return Freshness(has_inputs=True)
    paths = {found.path for found in inputs if _exists(found)}
    if not any(row["runs"] and row["path"] in paths for row in read):
        if not has_results(as_built, inputs):
            return Freshness(has_inputs=False)
        raise _out_of_date(workspace, "was built from other files than these", flags)
    if flags:
        raise _out_of_date(workspace, "is older than its inputs", flags)
    if outside := [
        r["path"] for r in read if Path(r["path"]).is_absolute() and r["path"] not in paths
    ]:
        raise _out_of_date(workspace, f"was built with {outside[0]}, and is out of date", flags)
    return _build_unasked(workspace)


def _build_unasked(workspace: Workspace) -> Freshness:
    # Such a build may come in the middle of a run.
    return Freshness(True, build(replace(workspace, history_takes="complete runs")))


def _exists(found: Input) -> bool:
    return not found.declared_as or Path(str(found.file)).exists()


def _out_of_date(workspace: Workspace, how: str, flags: list[str]) -> TracemartError:
    place = ["--warehouse-dir", str(workspace.warehouse_dir)]
    options = flags if workspace.warehouse_dir == workspace.root else [*flags, *place]
    command = shlex.join(["tracemart", "build", str(workspace.root), *options])
    return TracemartError(f"{workspace.warehouse} {how}. Build it again, as with: {command}")
