"""Run dbt in a process of its own: inside ours it would keep the database open."""

import atexit
import json
import os
import re
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from tracemart.errors import TracemartError
from tracemart.formatting.progress import progress_bar
from tracemart.ingest import KILLED_FOR_MEMORY, how_to_trust
from tracemart.project.layout import PROFILES_FILE, UserProject
from tracemart.project.package import install_package
from tracemart.project.vetting import may_run_code, require_plain
from tracemart.settings.user_state import cache_folder
from tracemart.settings.workspace import DBT_PROJECT, Workspace

PREPARED_BUILD = "TRACEMART_PREPARED_BUILD"

_RESTARTED = "TRACEMART_RESTARTED_DBT"
_DBT = (sys.executable, "-P", "-m", "tracemart.build.dbt_child")
# DuckDB wraps what a UDF raises. These errors' own words say all that the user needs.
_UDF_STOPPED = re.compile(r"executing the UDF: (?:PatternTooSlow|WorkerKilled): (.*)", re.DOTALL)
_UNCHANGED = "The build failed, and the published warehouse is unchanged."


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
    """Run dbt on a workspace that is locked and ingested, and return the warnings of publishing.

    It runs the workspace's own dbt project, if there is one, unless `ours_alone` is set.
    """
    private = workspace.private_folder
    receipt = private / "published.json"
    receipt.unlink(missing_ok=True)
    # The user's DBT_* variables are meant for their other projects.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("DBT_")}
    project = None if ours_alone else UserProject.find(workspace.root)
    is_confined = not (project and may_run_code(project))
    prepared = {"fingerprint": fingerprint, "receipt": str(receipt), "is_confined": is_confined}
    if project:
        if is_confined:
            require_plain(project)
        install_package(project)
        environment |= project.variables()
    folder = project.root if project else DBT_PROJECT
    profiles = folder if (folder / PROFILES_FILE).exists() else DBT_PROJECT
    environment |= {
        "TRACEMART_WORKSPACE": str(workspace.root),
        "TRACEMART_WAREHOUSE_DIR": str(workspace.warehouse_dir),
        "TRACEMART_CACHE_DIR": str(cache_folder()),
        PREPARED_BUILD: json.dumps(prepared),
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
    if process.returncode or (arguments[0].startswith("build") and not receipt.exists()):
        details = "\n".join(dict.fromkeys(errors[-8:])) or f"dbt exited with {process.returncode}."
        for error in errors:
            raise_if_udf_stopped(error)
        if process.returncode == -9:
            details = f"dbt was killed, {KILLED_FOR_MEMORY}"
        if "Out of Memory" in details:
            details += "\nRaise 'memory_limit' in tracemart.yml."
        if project and is_confined and "disabled by configuration" in details:
            details += f"\nThis project's SQL may open no files. {how_to_trust(project.root)}"
        raise dbt_failure(workspace, details)
    return list(json.loads(receipt.read_text())) if receipt.exists() else []


def restart_dbt() -> None:
    """Replace this process with a new run of the same dbt command.

    It returns if this is the new run already, or a program that calls dbt as a library.
    """
    arguments = [sys.executable, *sys.orig_argv[1:]]
    is_command = Path(sys.argv[0]).stem == "dbt" or "dbt.cli.main" in arguments
    if not is_command or _RESTARTED in os.environ:
        return
    os.environ[_RESTARTED] = "1"
    atexit._run_exitfuncs()  # An exec skips them, and would leak dbt's semaphores.
    sys.stdout.flush()
    if sys.platform == "win32":  # There, exec would return to the shell at once.
        os._exit(subprocess.call(arguments))
    os.execv(sys.executable, arguments)


def dbt_failure(workspace: Workspace, details: str) -> BuildFailed:
    log = workspace.private_folder / "dbt.log"
    return BuildFailed(f"{_UNCHANGED}\n{details}\ndbt's log: {log}")


def raise_if_udf_stopped(error: str) -> None:
    if found := _UDF_STOPPED.search(error):
        raise BuildFailed(f"{_UNCHANGED}\n{found[1]}") from None


def _follow(process: subprocess.Popen[str]) -> list[str]:
    """Show progress from dbt's events, and return its error messages."""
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
