"""Replace the published warehouse with a finished build, in one step."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import duckdb

from tracemart.errors import TracemartError
from tracemart.version import __version__
from tracemart.workspace import Workspace

from .history import append_new_entries
from .previous import preserve_user_data, wal_of
from .reader import FORMAT_VERSION, quote_name, quote_text

_PASSED = ("success", "pass", "warn", "no-op")


@dataclass(frozen=True)
class Node:
    """A node of dbt's graph. `status` is None if this invocation didn't run it."""

    name: str
    schema: str
    type: str
    fqn: list[str]
    materialized: str | None
    description: str
    columns: dict[str, str]
    status: str | None

    @property
    def must_run(self) -> bool:
        return self.type == "test" or self._is_relation

    @property
    def is_published(self) -> bool:
        return self._is_relation and (self.fqn[0] != "tracemart" or self.fqn[1] == "marts")

    @property
    def _is_relation(self) -> bool:
        return self.type in ("model", "seed", "snapshot") and self.materialized != "ephemeral"


def why_incomplete(invocation: dict[str, Any], nodes: list[Node]) -> str | None:
    """That nothing failed isn't enough: a partial run would publish a mix of old and new."""
    if invocation["command"] != "build":
        return f"only 'dbt build' publishes, and this was 'dbt {invocation['command']}'"
    if invocation["is_sampled"]:
        return "--empty and --sample leave out data"
    if failed := [node.name for node in nodes if node.status in ("error", "fail")]:
        return f"{', '.join(failed[:5])} failed"
    if any(status not in _PASSED for status in invocation["statuses"]):
        return "part of the build failed or was skipped"
    if left_out := [node.name for node in nodes if node.must_run and node.status is None]:
        return f"{len(left_out)} models or tests were not selected, such as {min(left_out)}"
    return None


def publish(
    connection: duckdb.DuckDBPyConnection,
    workspace: Workspace,
    nodes: list[Node],
    fingerprint: str,
    sampled: Sequence[str] = (),
) -> list[str]:
    """Returns warnings. `fingerprint` stands for everything that the build was made from.

    `sampled` names the marts that have only some of the sessions.
    """
    draft = workspace.private_folder / "draft.duckdb"
    for leftover in (draft, wal_of(draft)):
        leftover.unlink(missing_ok=True)
    published = [node for node in nodes if node.is_published]
    connection.execute(f"attach {quote_text(draft)} as draft")
    try:
        connection.begin()
        for node in published:
            _copy_as_table(connection, node)
        _stamp(connection, published, fingerprint, sampled)
        connection.commit()
        connection.execute("checkpoint draft")
    except TracemartError:
        connection.rollback()
        raise
    finally:
        connection.cursor().execute("detach draft")
    warnings = preserve_user_data(workspace)
    append_new_entries(connection, workspace.history_file, workspace.private_folder)
    # The old file's log would be replayed onto the new one, and make it unopenable.
    if wal_of(workspace.warehouse).exists():
        wal_of(workspace.warehouse).replace(workspace.private_folder / "replaced.wal")
    draft.replace(workspace.warehouse)
    return warnings


def _copy_as_table(connection: duckdb.DuckDBPyConnection, node: Node) -> None:
    """Views become tables too, so that the file opens without our functions."""
    relation = f"{quote_name(node.schema)}.{quote_name(node.name)}"
    connection.execute(f"create schema if not exists draft.{quote_name(node.schema)}")
    try:
        connection.execute(f"create table draft.{relation} as select * from {relation}")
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
    connection: duckdb.DuckDBPyConnection,
    published: list[Node],
    fingerprint: str,
    sampled: Sequence[str],
) -> None:
    relations = ["main.build_info", *(f"{node.schema}.{node.name}" for node in published)]
    connection.execute(
        """
        create table draft.main.build_info as
        select ? as format_version, ? as tracemart_version, built_at, ? as fingerprint,
            ? as relations, cast(? as string[]) as sampled_marts
        from raw.settings
        """,
        [FORMAT_VERSION, __version__, fingerprint, sorted(relations), sorted(sampled)],
    )
    connection.execute(
        "comment on table draft.main.build_info is "
        "'When was this warehouse built (UTC), by which version, and in which format?'"
    )
