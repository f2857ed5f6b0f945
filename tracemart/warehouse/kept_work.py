"""What the working file remembers of the last complete build, so that the next can build on it."""

import duckdb

from tracemart.settings.workspace import Workspace

from .fingerprints import stamp_of
from .previous import wal_of


def completed_builds(connection: duckdb.DuckDBPyConnection) -> int:
    connection.execute("""
        create schema if not exists raw;
        create table if not exists raw.last_build as select 0 as number, '' as warehouse_stamp
    """)
    [(number,)] = connection.execute("select number from raw.last_build").fetchall()
    return int(number)


def can_update_warehouse(
    connection: duckdb.DuckDBPyConnection, workspace: Workspace, editions: str
) -> bool:
    """Whether the published file is the last build's, and most of its sessions stay as they are.

    Deleted rows linger in a file's free space. People share this file, so where a session with
    messages has changed or gone, it is written afresh.
    """
    [(stamp,)] = connection.execute("select warehouse_stamp from raw.last_build").fetchall()
    if stamp != stamp_of(workspace.warehouse) or wal_of(workspace.warehouse).exists():
        return False
    [(stale, published, has_text)] = connection.execute(f"""
        select
            count(*) filter (where present.edition is null),
            count(*),
            bool_or(present.edition is null and published.has_messages)
        from raw.published_sessions as published
        left join {editions} as present using (edition)
    """).fetchall()
    return stale * 2 < published and not has_text


def replace_changed_sessions(
    connection: duckdb.DuckDBPyConnection, target: str, source: str, editions: str
) -> None:
    published = "raw.published_sessions"
    connection.execute(f"""
        delete from {target}
        where session_id in (
            select session_id from {published} anti join {editions} using (edition)
        );
        insert into {target} from {source}
        where session_id in (
            select session_id from {editions} anti join {published} using (edition)
        )
    """)


def record_build(
    connection: duckdb.DuckDBPyConnection, workspace: Workspace, editions: str, can_be_updated: bool
) -> None:
    connection.begin()
    connection.execute(f"""
        create or replace table raw.published_sessions as
        select
            session_id,
            edition,
            session_id in (select session_id from main.fct_messages) as has_messages
        from {editions}
    """)
    connection.execute(
        "update raw.last_build set number = number + 1, warehouse_stamp = ?",
        [stamp_of(workspace.warehouse) if can_be_updated else ""],
    )
    connection.commit()
