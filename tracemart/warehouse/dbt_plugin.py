"""The dbt-duckdb plugin, which points dbt at the workspace and gives it the UDFs and hooks.

It is part of the build, but users' profiles.yml name it by this path.
"""

import atexit
import json
import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import duckdb
from dbt.adapters.duckdb.plugins import BasePlugin
from dbt.adapters.events.logging import AdapterLogger
from dbt.flags import get_flags
from dbt_common.exceptions import DbtRuntimeError
from filelock import BaseFileLock

from tracemart.build.dbt_process import PREPARED_BUILD, restart_dbt
from tracemart.build.erasure import (
    erase_deleted_rows,
    ingest_and_mark_deletions,
    may_hold_deleted_rows,
)
from tracemart.build.fingerprints import build_fingerprint
from tracemart.build.ingestion import find_inputs, ingest
from tracemart.build.permissions import bits_to_withhold, withhold_from_outputs
from tracemart.build.publishing import Node, publish, why_incomplete
from tracemart.build.udfs.registry import register_functions
from tracemart.build.user_data_backup import check_format
from tracemart.build.working_file import (
    describe_write_failure,
    engine_config,
    lock_workspace,
    open_working_file,
    renew_if_outdated,
    restrict_build_access,
)
from tracemart.errors import TracemartError
from tracemart.formatting import printable
from tracemart.project.layout import UserProject
from tracemart.project.package import install_package
from tracemart.settings.user_state import remember_own_project
from tracemart.settings.workspace import Workspace

from .permissions import withhold_from_new_files
from .problems import count_problems, describe_masking
from .reader import Connection

Hook = Callable[[Connection, dict[str, Any]], list[str]]


class Plugin(BasePlugin):
    def initialize(self, plugin_config: dict[str, Any]) -> None:
        # `tracemart build` has already locked the workspace and ingested it.
        self._prepared: dict[str, Any] = json.loads(os.environ.get(PREPARED_BUILD, "{}"))
        self._fingerprint: str = self._prepared.get("fingerprint", "")
        self._lock: BaseFileLock | None = None

    def update_connection_config(self, creds: Any, config: dict[str, Any]) -> None:
        try:
            if creds.schema != "main":
                raise TracemartError(
                    "The marts belong in 'main'. Take 'schema' out of profiles.yml."
                )
            self._project = project = UserProject.find(_project_folder())
            self._workspace = Workspace.from_environment(project.root if project else None)
            if not self._prepared and self._lock is None:
                self._lock = lock_workspace(self._workspace)
                _check_project(project, self._workspace)
                if project and install_package(project):
                    self._lock.release()
                    _restart(project)
                check_format(self._workspace)
                if _builds_everything():
                    renew_if_outdated(self._workspace)
                open_working_file(self._workspace).close()
        except TracemartError as error:
            raise DbtRuntimeError(printable(str(error))) from None
        except OSError as error:
            raise DbtRuntimeError(describe_write_failure(self._workspace, error)) from None
        creds.path = str(self._workspace.working_file)
        config.update(engine_config(self._workspace))

    def configure_connection(self, conn: Connection) -> None:
        register_functions(conn)
        if self._prepared.get("is_confined"):
            files = self._project.files() if self._project else []
            restrict_build_access(
                conn, self._workspace, (file for file in files if file.suffix == ".csv")
            )
        for name, hook in (("ingest", self._ingest), ("publish", self._publish)):
            # A hook runs inside one of dbt's queries, so it needs a cursor of its own.
            conn.create_function(name, self._as_function(hook, conn.cursor()), side_effects=True)

    def _as_function(self, hook: Hook, cursor: Connection) -> Callable[[str], str]:
        def call(request: str) -> str:
            messages, failure = [], None
            try:
                messages = [printable(line) for line in hook(cursor, json.loads(request))]
            except TracemartError as error:
                failure = printable(str(error))
            except (OSError, duckdb.Error) as error:
                failure = describe_write_failure(self._workspace, error)
            return json.dumps({"messages": messages, "error": failure})

        return call

    def _ingest(self, cursor: Connection, request: dict[str, Any]) -> list[str]:
        if self._prepared:
            return []
        _check_seeds(request.get("seed_roots", []))
        workspace = self._workspace
        inputs = find_inputs(workspace)
        self._fingerprint = build_fingerprint(workspace, inputs)
        withhold_from_new_files(withheld := bits_to_withhold(workspace, inputs))
        withhold_from_outputs(workspace, withheld)
        changes = ingest_and_mark_deletions(workspace, partial(ingest, cursor, workspace, inputs))
        return [f"{self._workspace.root}: {changes}"]

    def _publish(self, cursor: Connection, request: dict[str, Any]) -> list[str]:
        nodes = [Node(**node) for node in request["nodes"]]
        if reason := why_incomplete(request, nodes):
            return [f"Nothing was published: {reason}."]
        warnings = publish(cursor, self._workspace, nodes, self._fingerprint)
        if self._prepared:
            Path(self._prepared["receipt"]).write_text(json.dumps(warnings))
        elif may_hold_deleted_rows(self._workspace):
            # dbt keeps the file open to its end, and the user's own hooks may still write to it.
            atexit.register(erase_deleted_rows, cursor, self._workspace)
        warnings += describe_masking(cursor)
        if problems := count_problems(cursor):
            warnings.append(f"{problems} problem(s) with the inputs: see ingest_problems.")
        return [*warnings, f"Published {self._workspace.warehouse}"]


def _project_folder() -> Path:
    return Path(get_flags().PROJECT_DIR).resolve()  # type: ignore[no-untyped-call]


def _builds_everything() -> bool:
    """Return whether dbt was asked to run every model. Other commands need the existing tables."""
    flags = get_flags()  # type: ignore[no-untyped-call]
    return flags.WHICH in ("build", "run") and not (flags.SELECT or flags.EXCLUDE or flags.SELECTOR)


def _check_seeds(roots: list[str]) -> None:
    """Raise if dbt's saved parse has the seeds in another folder, as it does after a move."""
    for root in map(Path, roots):
        if _project_folder() not in (folder.resolve() for folder in (root, *root.parents)):
            raise TracemartError(
                f"The project was last parsed in {root}, and dbt would read its seeds from there. "
                "Run once: dbt build --no-partial-parse"
            )


def _check_project(running: UserProject | None, workspace: Workspace) -> None:
    own = UserProject.find(workspace.root)
    if own and own != running:
        raise TracemartError(
            f"{workspace.root} has a dbt project of its own, whose models this build would leave "
            "out. Run dbt in that folder, or unset TRACEMART_WORKSPACE."
        )
    if running:
        remember_own_project(running.root)  # The user has chosen to run it.


def _restart(project: UserProject) -> None:
    """Start dbt again, since it parsed the old copy of our package before it loaded this plugin."""
    updated = printable(
        f"{project.packages / 'tracemart'} differed from the installed tracemart, and has now "
        "been updated."
    )
    AdapterLogger("tracemart").info(updated)
    restart_dbt()
    raise TracemartError(f"{updated} Run the command again.")
