"""Run dbt in a process of its own: inside ours it would keep the database open."""

import json
import os
import subprocess
import sys
from collections.abc import Sequence

from tracemart.errors import TracemartError
from tracemart.progress import progress_bar
from tracemart.project.layout import PROFILES_FILE, UserProject
from tracemart.project.package import install_package
from tracemart.workspace import DBT_PROJECT, Workspace

PREPARED_BUILD = "TRACEMART_PREPARED_BUILD"

_DBT = (sys.executable, "-P", "-m", "tracemart.warehouse.dbt_child")


class BuildFailed(TracemartError):
    """dbt ran and didn't succeed."""

    exit_code = 1


def run_dbt(
    workspace: Workspace,
    arguments: Sequence[str],
    fingerprint: str = "",
    *,
    ours_alone: bool = False,
) -> list[str]:
    """For a workspace that the caller has locked and ingested. Returns publishing's warnings.

    It runs the workspace's own dbt project, if there is one, unless `ours_alone` is set.
    """
    private = workspace.private_folder
    receipt = private / "published.json"
    receipt.unlink(missing_ok=True)
    # The user's DBT_* variables are meant for their other projects.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("DBT_")}
    project = None if ours_alone else UserProject.find(workspace.root)
    if project:
        install_package(project)
        environment |= project.variables()
    folder = project.root if project else DBT_PROJECT
    profiles = folder if (folder / PROFILES_FILE).exists() else DBT_PROJECT
    environment |= {
        "TRACEMART_WORKSPACE": str(workspace.root),
        "TRACEMART_WAREHOUSE_DIR": str(workspace.warehouse_dir),
        PREPARED_BUILD: json.dumps({"fingerprint": fingerprint, "receipt": str(receipt)}),
        "PYTHONIOENCODING": "utf-8",
    }
    # A saved parse holds the absolute paths of seeds, so it is no good once the folder has moved.
    parsed_in, place = private / "parsed_in", os.fsencode(folder)
    if not parsed_in.exists() or parsed_in.read_bytes() != place:
        (private / "target" / "partial_parse.msgpack").unlink(missing_ok=True)
        parsed_in.write_bytes(place)
    command = [
        *_DBT,
        *arguments,
        *("--project-dir", str(folder), "--profiles-dir", str(profiles)),
        *("--target-path", str(private / "target"), "--log-path", str(private)),
        *("--log-format", "json", "--log-level-file", "info", "--log-format-file", "text"),
        *("--no-write-json", "--no-use-colors", "--no-send-anonymous-usage-stats"),
    ]
    with subprocess.Popen(
        command,
        cwd=project.root if project else private,  # users' SQL may name files by relative paths
        env=environment,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    ) as process:
        try:
            errors = _follow(process)
        except BaseException:
            process.kill()
            raise
    if process.returncode or (arguments[0] == "build" and not receipt.exists()):
        details = "\n".join(dict.fromkeys(errors[-8:])) or f"dbt exited with {process.returncode}."
        if "Out of Memory" in details:
            details += "\nRaise 'memory_limit' in tracemart.yml."
        raise dbt_failure(workspace, details)
    return list(json.loads(receipt.read_text())) if receipt.exists() else []


def dbt_failure(workspace: Workspace, details: str) -> BuildFailed:
    return BuildFailed(
        f"The build failed, and the published warehouse is unchanged.\n{details}\n"
        f"dbt's log: {workspace.private_folder / 'dbt.log'}"
    )


def _follow(process: subprocess.Popen[str]) -> list[str]:
    """Show progress from dbt's events, and gather its errors."""
    errors = []
    with progress_bar("Building") as bar:
        for line in process.stdout or ():
            try:
                event = json.loads(line)
                info, data = event["info"], event["data"]
            except (ValueError, KeyError, TypeError):
                errors.append(line.rstrip())
                continue
            if info["name"] == "LogStartLine":
                bar.total = data["total"]
                bar.update(data["index"] - bar.n)
            elif info["name"] in ("RunResultError", "RunResultFailure", "MainEncounteredError"):
                errors.append(info["msg"].strip())
    return errors
