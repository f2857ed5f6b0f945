"""What our hooks do in a dbt run: ingest before the models, and publish after them."""

import json
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pyarrow.csv

from tracemart.errors import TracemartError
from tracemart.ingest import Input
from tracemart.settings.workspace import DBT_PROJECT, Workspace
from tracemart.warehouse.permissions import bits_withheld_by, withhold_from_new_files
from tracemart.warehouse.problems import count_problems, describe_masking
from tracemart.warehouse.quoting import quote_name
from tracemart.warehouse.reader import Connection

from .build_state import BuildState, stored_tables
from .context import load_context
from .dbt_graph import Graph, GraphNode
from .erasure import ingest_and_mark_deletions, may_hold_deleted_rows
from .fingerprints import build_fingerprint, inputs_part
from .incremental_publishing import completed_builds
from .ingestion import find_inputs, ingest, list_inputs
from .old_warehouse import published_relations
from .permissions import bits_to_withhold, withhold_from_outputs
from .publishing import replace_warehouse
from .selection import PASSED, Selection, listed
from .working_file import mark_outdated

_SEEDS = DBT_PROJECT / "dbt_project" / "seeds"


@dataclass(frozen=True)
class Invocation:
    """A dbt command. Under `is_sampled` its models get only some of the rows.

    `is_attached` says that the project has a database of its own, to which ours is attached.
    `tracemart build` has already ingested, and gives its `fingerprint` and a file for a `receipt`.
    """

    command: str
    is_sampled: bool
    is_attached: bool
    fingerprint: str = ""
    receipt: str = ""


class DbtRun:
    """One run of dbt. Its methods take a connection to the working file, and return messages."""

    def __init__(
        self, connection: Connection, workspace: Workspace, graph: Graph, invocation: Invocation
    ) -> None:
        self._workspace, self._graph, self._invocation = workspace, graph, invocation
        self._fingerprint = invocation.fingerprint
        # Unless the inputs are read, the new warehouse is no more open than the old files.
        self._withheld = 0
        for file in () if invocation.receipt else (workspace.warehouse, workspace.working_file):
            self._withheld |= bits_withheld_by(file)
        self.has_published = False
        tables = stored_tables(connection)
        if "raw.settings" not in tables:
            load_context(connection, workspace)
        self.selection = Selection(graph, BuildState.load(connection), tables)

    def start(self, connection: Connection) -> list[str]:
        """Ingest if the selection needs it. Raise, with nothing changed, if it can't be built."""
        workspace, selection, state = self._workspace, self.selection, self.selection.state
        inputs = None
        if selection.reads_inputs and not self._invocation.receipt:
            inputs = find_inputs(workspace)
            self._fingerprint = build_fingerprint(workspace, inputs)
        is_new = bool(self._fingerprint) and inputs_part(self._fingerprint) != state.inputs
        selection.forget_outdated(is_new)
        self._require_buildable()
        messages = []
        if inputs is not None and (is_new or selection.has_all_our_models):
            messages.append(self._ingest(connection, inputs))
        elif not self._fingerprint and selection.reads_ours and self._have_inputs_changed():
            messages.append(
                "The inputs have changed, and this selection doesn't read them: it builds on the "
                "marts as they were. To read them, run `dbt build`."
            )
        if is_new:
            state.inputs = inputs_part(self._fingerprint)
        if not selection.selected.isdisjoint(self._graph.ours):
            self._prepare_our_models(connection)
        state.save(connection)
        return messages

    def finish(self, connection: Connection, results: dict[str, str]) -> list[str]:
        """Record the results, which are statuses by id, and publish if the marts agree."""
        results = {key: status for key, status in results.items() if self._concerns_us(key)}
        nodes = [self._graph.nodes[key] for key in results if key in self._graph.nodes]
        if not self._invocation.is_sampled:
            for node in nodes:
                self.selection.record(node, results[node.id])
            self.selection.state.save(connection)
        # `dbt seed` loads our seed too, and that alone changes no mart.
        if all(node.is_ours and node.type == "seed" for node in nodes):
            return []
        if self._invocation.is_sampled:
            return ["Nothing was published: --empty and --sample leave out data."]
        reason = _why_failed(results)
        if reason := reason or self.selection.why_not_publish(self._published, before_run=False):
            return [f"Nothing was published: {reason}"]
        return self._publish(connection, results)

    def _concerns_us(self, key: str) -> bool:
        """Return whether a node's failure stops publishing. In their own database, few do."""
        node = self._graph.nodes.get(key)
        return not self._invocation.is_attached or bool(
            node and (node.is_ours or node.is_published or node in self.selection.feeding_ours)
        )

    def _require_buildable(self) -> None:
        """Raise now if the selection would read outdated rows, or its results not be published."""
        selection, invocation = self.selection, self._invocation
        is_for_publishing = (
            invocation.command in ("build", "run")
            and not invocation.is_sampled
            and any(node.is_published for node in selection.selected)
        )
        reason = selection.why_not_build(self._published)
        if is_for_publishing and not reason:
            reason = selection.why_not_publish(self._published, before_run=True)
        if reason:
            raise TracemartError(f"Nothing was built: {reason}")

    def _published(self) -> set[str]:
        return published_relations(self._workspace)

    def _have_inputs_changed(self) -> bool:
        fingerprint = build_fingerprint(self._workspace, list_inputs(self._workspace))
        return inputs_part(fingerprint) != self.selection.state.inputs

    def _ingest(self, connection: Connection, inputs: list[Input]) -> str:
        workspace = self._workspace
        self._withheld = bits_to_withhold(workspace, inputs)
        withhold_from_new_files(self._withheld)
        withhold_from_outputs(workspace, self._withheld)
        # A team's own models must build before its first run arrives.
        may_be_empty = self._invocation.is_attached and not workspace.history_file.exists()
        changes = ingest_and_mark_deletions(
            workspace, partial(ingest, connection, workspace, inputs, may_be_empty=may_be_empty)
        )
        if changes.read or changes.has_deleted_rows:  # An unchanged file may be read again.
            self.selection.forget_outdated(has_new_inputs=True)
        note = "" if _has_runs(connection) else ". The marts are empty until you put runs there."
        return f"{workspace.root}: {changes}{note}"

    def _prepare_our_models(self, connection: Connection) -> None:
        if self._invocation.is_sampled:
            mark_outdated(self._workspace)  # The incremental models would keep their gaps.
        # Work under a completed build's number would be kept, even if this run is killed.
        number = completed_builds(connection) + 1
        connection.execute("update raw.settings set build_number = ?", [number])
        _drop_other_kinds(connection, self.selection.selected & self._graph.ours)
        for seed in self.selection.unselected_seeds:
            connection.execute(f"""
                create schema if not exists {quote_name(seed.schema)};
                drop table if exists {seed.relation}
            """)
            # Any SQL can call the hooks, and an untrusted project's must not choose a file to read.
            rows = pyarrow.csv.read_csv(_SEEDS / Path(seed.file).name)
            connection.from_arrow(rows).create(seed.plain_name)

    def _publish(self, connection: Connection, results: dict[str, str]) -> list[str]:
        workspace, graph = self._workspace, self._graph
        outdated = self.selection.outdated()
        nodes = [n for n in graph.relations if n.is_in_working_file and n not in outdated]
        if not any(node.is_published for node in nodes):
            return ["Nothing was published: no mart is built yet. Run `dbt build`."]
        if not outdated.isdisjoint(graph.ours):
            # Without our internal models, publishing doesn't count the build as completed.
            nodes = [node for node in nodes if node.is_published]
        if may_hold_deleted_rows(workspace):
            _drop(connection, {node for node in outdated if not node.keeps_old_rows})
        # Only a run of everything has the fingerprint, so `tracemart check` builds after any other.
        runnable = (n.id for n in graph.nodes.values() if n.is_relation or n.type == "test")
        is_whole = all(key in results for key in runnable if self._concerns_us(key))
        withhold_from_new_files(self._withheld)
        fingerprint = self._fingerprint if is_whole and _has_runs(connection) else ""
        warnings = replace_warehouse(connection, workspace, nodes, fingerprint)
        self.has_published = True
        if left_out := {node for node in outdated if node.is_published}:
            warnings.append(
                "The warehouse lacks what isn't built from the present inputs: "
                f"{listed(left_out)}. To add that, run `dbt build`."
            )
        if self._invocation.receipt:
            Path(self._invocation.receipt).write_text(json.dumps(warnings))
        if {"input_files", "ingest_problems"} <= {node.name for node in nodes if node.is_ours}:
            warnings += describe_masking(connection)
            if problems := count_problems(connection):
                warnings.append(f"{problems} problem(s) with the inputs: see ingest_problems.")
        return [*warnings, f"Published {workspace.warehouse}"]


def _has_runs(connection: Connection) -> bool:
    query = "select 1 from raw.answers union all select 1 from raw.sessions limit 1"
    return bool(connection.execute(query).fetchall())


def _why_failed(results: dict[str, str]) -> str | None:
    if failed := [key for key, status in results.items() if status in ("error", "fail")]:
        return f"{', '.join(key.split('.')[2] for key in failed[:5])} failed."
    if any(status not in PASSED for status in results.values()):
        return "part of the build failed or was skipped."
    return None


def _drop_other_kinds(connection: Connection, nodes: set[GraphNode]) -> None:
    """Drop a view that is to become a table, or the reverse, which `create or replace` refuses."""
    tables = stored_tables(connection)
    rows = connection.execute("select schema_name || '.' || view_name from duckdb_views()")
    views = {name for (name,) in rows.fetchall()}
    other_kind = {"tracemart_view": tables, "tracemart_table": views}
    _drop(
        connection, {n for n in nodes if n.plain_name in other_kind.get(n.materialized or "", ())}
    )


def _drop(connection: Connection, nodes: set[GraphNode]) -> None:
    """Drop outdated relations, whose rows may come from deleted inputs."""
    tables = stored_tables(connection)
    for node in nodes:
        kind = "table" if node.plain_name in tables else "view"
        connection.execute(f"drop {kind} if exists {node.relation}")
