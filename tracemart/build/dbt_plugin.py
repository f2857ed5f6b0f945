"""The dbt-duckdb plugin, which gives dbt the workspace's working file, the UDFs and the hooks."""

import atexit
import json
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import duckdb
from dbt.adapters.duckdb.plugins import BasePlugin
from dbt.adapters.events.logging import AdapterLogger
from dbt.flags import get_flags
from dbt_common.exceptions import DbtRuntimeError
from filelock import BaseFileLock

from tracemart.errors import TracemartError
from tracemart.formatting import printable
from tracemart.project.existing import remember_project, require_fit
from tracemart.project.layout import UserProject
from tracemart.project.package import install_package
from tracemart.settings.user_state import remember_own_project
from tracemart.settings.workspace import Workspace
from tracemart.warehouse.permissions import withholding
from tracemart.warehouse.quoting import quote_path
from tracemart.warehouse.reader import Connection

from .dbt_graph import WORKING_DATABASE, Graph, GraphNode
from .dbt_hooks import DbtRun, Invocation
from .dbt_process import PREPARED_BUILD, restart_dbt
from .erasure import erase_deleted_rows, may_hold_deleted_rows
from .mart_views import USE_WORKING_FILE, link_views
from .old_warehouse import check_format
from .udfs.registry import functions, register_functions
from .working_file import (
    describe_write_failure,
    engine_config,
    lock_workspace,
    open_working_file,
    renew_if_outdated,
    restrict_build_access,
)

_BUILDING_COMMANDS = ("build", "run", "seed", "snapshot", "retry")


class Plugin(BasePlugin):
    def initialize(self, plugin_config: dict[str, Any]) -> None:
        assert self.creds is not None
        self.creds.keep_open = True  # The hooks and the lock last from one model to the next.
        self._is_wanted = True
        # A project that has a database of its own keeps it, and gets the working file attached.
        self._is_attached = self.creds.database != WORKING_DATABASE
        # `tracemart build` has already locked the workspace and ingested it.
        self._prepared: dict[str, Any] = json.loads(os.environ.get(PREPARED_BUILD, "{}"))
        self._lock: BaseFileLock | None = None
        self._run: DbtRun | None = None

    def update_connection_config(self, creds: Any, config: dict[str, Any]) -> None:
        try:
            self._project = UserProject.find(_project_folder())
            # Projects that don't use tracemart may share the profile.
            self._is_wanted = bool(self._project) or not self._is_attached
            if not self._is_wanted:
                return
            self._workspace = self._open_workspace()
            if self._is_attached and self._project:
                require_fit(self._project, self._workspace)
            if not self._prepared and self._lock is None:
                self._lock = self._take_workspace()
        except TracemartError as error:
            raise DbtRuntimeError(printable(str(error))) from None
        except OSError as error:
            raise DbtRuntimeError(describe_write_failure(self._workspace, error)) from None
        if not self._is_attached:
            creds.path = str(self._workspace.working_file)
            config.update(engine_config(self._workspace))

    def configure_connection(self, conn: Connection) -> None:
        if not self._is_wanted:
            return
        if self._is_attached:
            _check_functions(conn)
        register_functions(conn)
        if self._prepared.get("is_confined"):
            files = self._project.files() if self._project else []
            restrict_build_access(
                conn, self._workspace, (file for file in files if file.suffix == ".csv")
            )
        # A hook runs inside one of dbt's queries, so it needs a cursor of its own.
        self._cursor = conn.cursor()
        conn.create_function("tracemart_hook", self._call_hook, side_effects=True)
        if self._is_attached:
            self._attach()

    def configure_cursor(self, cursor: Connection) -> None:
        if self._is_attached and self._is_wanted:
            cursor.execute(USE_WORKING_FILE)

    def _open_workspace(self) -> Workspace:
        return Workspace.from_environment(self._project.root if self._project else None)

    def _take_workspace(self) -> BaseFileLock:
        """Lock the workspace, and bring our package and the working file up to date."""
        project, workspace = self._project, self._workspace
        own = UserProject.find(workspace.root)
        if own and own != project:
            raise TracemartError(
                f"{workspace.root} has a dbt project of its own, whose models this build would "
                "leave out. Run dbt in that folder, or unset TRACEMART_WORKSPACE."
            )
        lock = lock_workspace(workspace)
        with ExitStack() as on_failure:
            on_failure.callback(lock.release)  # dbt's next thread will try again.
            if project:
                remember_own_project(project.root)  # The user has chosen to run it.
                if install_package(project):
                    lock.release()
                    _restart(project)
                if self._is_attached:
                    remember_project(workspace, project)
            check_format(workspace)
            # Other commands need the tables that are there.
            if get_flags().WHICH in _BUILDING_COMMANDS:  # type: ignore[no-untyped-call]
                renew_if_outdated(workspace)
            open_working_file(workspace).close()
            on_failure.pop_all()
        return lock

    def _attach(self) -> None:
        file = quote_path(self._workspace.working_file)
        self._cursor.execute(f"attach {file} as {WORKING_DATABASE}")

    @contextmanager
    def _working_file(self) -> Iterator[Connection]:
        """Yield a connection to the working file that has none of the user's names and settings."""
        if not self._is_attached:
            yield self._cursor
            return
        self._cursor.execute(f"detach {WORKING_DATABASE}")
        try:
            # The umask is put back, since the user's own files keep their usual permissions.
            with withholding(0), open_working_file(self._workspace) as connection:
                yield connection
        finally:
            self._attach()

    def _call_hook(self, request: str) -> str:
        """Run a hook for dbt_project/macros/hooks.sql, and return its reply as JSON."""
        arguments = json.loads(request)
        hooks = {"start": self._start, "can_test": self._can_test, "finish": self._finish}
        try:
            reply = hooks[arguments.pop("hook")](**arguments)  # type: ignore[operator]
        except TracemartError as error:
            return json.dumps({"error": printable(str(error))})
        except (OSError, duckdb.Error) as error:
            return json.dumps({"error": describe_write_failure(self._workspace, error)})
        return json.dumps(reply | {"messages": list(map(printable, reply.get("messages", ())))})

    def _start(
        self, command: str, is_sampled: bool, nodes: list[dict[str, Any]], seed_roots: list[str]
    ) -> dict[str, Any]:
        if self._prepared and command != "build":  # It is a preview.
            return {}
        self._graph = graph = Graph(GraphNode(**node) for node in nodes)
        graph.require_distinct_names()
        if not self._prepared:
            _check_seeds(seed_roots)
            self._workspace = self._open_workspace()  # A program may call dbt more than once.
        prepared = (self._prepared.get(name, "") for name in ("fingerprint", "receipt"))
        invocation = Invocation(command, is_sampled, self._is_attached, *prepared)
        with self._working_file() as connection:
            self._run = DbtRun(connection, self._workspace, graph, invocation)
            return {"messages": self._run.start(connection)}

    def _can_test(self, test: str) -> dict[str, Any]:
        return {"result": not self._run or self._run.selection.can_test(self._graph.nodes[test])}

    def _finish(self, results: list[tuple[str, str]]) -> dict[str, Any]:
        run, self._run = self._run, None
        if run is None:
            return {}
        if self._is_attached:
            built = {key for key, status in results if status == "success"}
            link_views(self._cursor.cursor(), self._graph, built, self._workspace.warehouse)
        with self._working_file() as connection:
            if self._is_attached:
                register_functions(connection)  # Publishing reads views that call them.
            messages = run.finish(connection, dict(results))
            if run.has_published and not self._prepared and may_hold_deleted_rows(self._workspace):
                if self._is_attached:
                    erase_deleted_rows(connection, self._workspace)
                else:
                    # dbt keeps the file open to its end, and the user's hooks may write to it.
                    atexit.register(erase_deleted_rows, connection, self._workspace)
        return {"messages": messages}


def _project_folder() -> Path:
    return Path(get_flags().PROJECT_DIR).resolve()  # type: ignore[no-untyped-call]


def _check_seeds(roots: list[str]) -> None:
    """Raise if dbt's saved parse has the seeds in another folder, as it does after a move."""
    for root in map(Path, roots):
        if _project_folder() not in (folder.resolve() for folder in (root, *root.parents)):
            raise TracemartError(
                f"The project was last parsed in {root}, and dbt would read its seeds from there. "
                "Run once: dbt build --no-partial-parse"
            )


def _check_functions(connection: Connection) -> None:
    """Raise if the user's database has a macro with the name of one of our UDFs."""
    rows = connection.execute("""
        select lower(function_name) from duckdb_functions()
        where database_name = current_database() and schema_name = 'main' and not internal
    """)
    if taken := {name for (name,) in rows.fetchall()} & functions(may_start_workers=False).keys():
        raise DbtRuntimeError(
            f"Your database has a macro named '{min(taken)}', and tracemart's models need a "
            "function of that name. Rename yours, or move it out of the schema 'main'."
        )


def _restart(project: UserProject) -> None:
    """Start dbt again, since it parsed the old copy of our package before it loaded this plugin."""
    updated = printable(
        f"{project.packages / 'tracemart'} differed from the installed tracemart, and has now "
        "been updated."
    )
    AdapterLogger("tracemart").info(updated)
    restart_dbt()
    raise TracemartError(f"{updated} Run the command again.")
