"""Replace the published warehouse with a finished build, in one step."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import duckdb

from tracemart.errors import TracemartError
from tracemart.settings.workspace import Workspace
from tracemart.version import __version__
from tracemart.warehouse.catalog import BUILD_INFO
from tracemart.warehouse.migrations import FORMAT_VERSION
from tracemart.warehouse.quoting import quote_name, quote_text
from tracemart.warehouse.reader import Connection

from .build_state import BuildState
from .database_files import move_beside_warehouse, remove_database, wal_of
from .fingerprints import inputs_part
from .history import append_new_entries
from .incremental_publishing import can_update_warehouse, record_build, replace_changed_sessions
from .old_warehouse import back_up_user_data
from .row_groups import attach, most_rows
from .scheduling import run_side_by_side

_ROW_HASHES = "int_sessions__row_hashes"


@dataclass(frozen=True)
class Node:
    """A node of dbt's graph."""

    name: str
    schema: str
    type: str
    fqn: list[str]
    materialized: str | None
    description: str
    columns: dict[str, str]
    is_published_by_session: bool = False

    @classmethod
    def from_result(cls, result: Any) -> "Node":
        """Make a node from a result of dbt's Python API."""
        node = result.node
        return cls(
            name=node.alias,
            schema=node.schema,
            type=str(node.resource_type),
            fqn=node.fqn,
            materialized=node.config.get("materialized"),
            description=node.description,
            columns={name: column.description for name, column in node.columns.items()},
            is_published_by_session=node.config.meta.get("is_published_by_session", False),
        )

    @property
    def relation(self) -> str:
        return f"{quote_name(self.schema)}.{quote_name(self.name)}"

    @property
    def plain_name(self) -> str:
        return f"{self.schema}.{self.name}"

    @property
    def is_ours(self) -> bool:
        return self.fqn[0] == "tracemart"

    @property
    def keeps_old_rows(self) -> bool:
        """Whether it keeps rows from earlier builds, which the inputs may no longer give."""
        return not self.is_ours and self.materialized in ("snapshot", "incremental")

    @property
    def is_published(self) -> bool:
        return self.is_relation and (not self.is_ours or self.fqn[1] == "marts")

    @property
    def is_relation(self) -> bool:
        return self.type in ("model", "seed", "snapshot") and self.materialized != "ephemeral"


def publish(
    connection: Connection, workspace: Workspace, nodes: Sequence[Node], fingerprint: str
) -> list[str]:
    """Publish a build of all our models that ran without dbt, and record it for dbt's next run."""
    warnings = replace_warehouse(connection, workspace, nodes, fingerprint)
    BuildState(inputs_part(fingerprint), {node.plain_name for node in nodes}).save(connection)
    return warnings


def replace_warehouse(
    connection: Connection,
    workspace: Workspace,
    nodes: Sequence[Node],
    fingerprint: str,
    sampled: Sequence[str] = (),
) -> list[str]:
    """Write the marts to a new file, put it in the warehouse's place, and return any warnings.

    `fingerprint` is the build's, and `sampled` names the marts that have only some of the sessions.
    """
    draft = workspace.draft_file
    remove_database(draft)
    published = [node for node in nodes if node.is_published]
    row_hashes = next((node.relation for node in nodes if node.name == _ROW_HASHES), None)
    # A user's project may drop or rename its own models, and only a new file is rid of those.
    is_ours_alone = all(node.is_ours for node in published)
    is_update = (
        row_hashes and is_ours_alone and can_update_warehouse(connection, workspace, row_hashes)
    )
    if is_update:
        shutil.copyfile(workspace.warehouse, draft)
    by_relation = {node.relation: node for node in published}

    def write(cursor: Connection, relation: str) -> None:
        if row_hashes and is_update and by_relation[relation].is_published_by_session:
            replace_changed_sessions(cursor, f"draft.{relation}", relation, row_hashes)
        else:
            _copy_as_table(cursor, by_relation[relation])

    attach(connection, draft, "draft", most_rows(connection), has_log=False)
    try:
        for schema in {node.schema for node in published}:
            connection.execute(f"create schema if not exists draft.{quote_name(schema)}")
        run_side_by_side(connection, write, dict.fromkeys(by_relation, ()))
        _stamp(connection, published, fingerprint, sampled)
        connection.execute("checkpoint draft")
    finally:
        connection.cursor().execute("detach draft")
    draft = move_beside_warehouse(draft, workspace)
    warnings = back_up_user_data(workspace, {node.plain_name for node in published})
    if any(node.name == "run_history" for node in published):
        append_new_entries(connection, workspace.history_file, workspace.private_folder)
    # The old file's log would be replayed onto the new one, and make it unopenable.
    wal_of(workspace.warehouse).unlink(missing_ok=True)
    draft.replace(workspace.warehouse)
    if row_hashes:
        record_build(connection, workspace, row_hashes, is_ours_alone)
    return warnings


def _copy_as_table(connection: Connection, node: Node) -> None:
    """Copy a model into the draft as a table, so that even a view opens without our UDFs."""
    relation = node.relation
    try:
        connection.execute(f"create or replace table draft.{relation} as select * from {relation}")
    except (duckdb.DataError, duckdb.ProgrammingError) as error:
        # dbt only defines a view, so this is the first time that its query runs.
        raise TracemartError(
            f"Nothing was published: the model {node.name} failed when it was read. Mend its "
            f"SQL.\n{error}"
        ) from error
    present = connection.sql(f"select * from draft.{relation}").columns
    comments = [f"comment on table draft.{relation} is {quote_text(node.description.strip())}"]
    comments += [
        f"comment on column draft.{relation}.{quote_name(name)} is {quote_text(text.strip())}"
        for name, text in node.columns.items()
        if name in present
    ]
    connection.execute(";".join(comments))


def _stamp(
    connection: Connection,
    published: list[Node],
    fingerprint: str,
    sampled: Sequence[str],
) -> None:
    relations = ["main.build_info", *(node.plain_name for node in published)]
    originals = sorted(node.plain_name for node in published if node.keeps_old_rows)
    connection.execute(
        """
        create or replace table draft.main.build_info as
        select ? as format_version, ? as tracemart_version, built_at, ? as fingerprint,
            ? as relations, cast(? as string[]) as sampled_marts, build_flags,
            cast(? as string[]) as original_relations
        from raw.settings
        """,
        [FORMAT_VERSION, __version__, fingerprint, sorted(relations), sorted(sampled), originals],
    )
    description = quote_text(BUILD_INFO.description)
    connection.execute(f"comment on table draft.main.build_info is {description}")
