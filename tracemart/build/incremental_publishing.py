"""Publish only the sessions that changed, by what the working file records of the last build."""

from tracemart.settings.workspace import Workspace
from tracemart.warehouse.reader import Connection, stamp_of

from .database_files import wal_of
from .erasure import may_hold_deleted_rows


def completed_builds(connection: Connection) -> int:
    connection.execute("""
        create schema if not exists raw;
        create table if not exists raw.last_build as select 0 as number, '' as warehouse_stamp
    """)
    [(number,)] = connection.execute("select number from raw.last_build").fetchall()
    return int(number)


def can_update_warehouse(connection: Connection, workspace: Workspace, row_hashes: str) -> bool:
    """Return whether to publish by updating a copy of the last file, rather than writing anew.

    That pays if most sessions are unchanged. It is never done after an input has changed or gone,
    since deleted rows linger in a file's free space.
    """
    [(stamp,)] = connection.execute("select warehouse_stamp from raw.last_build").fetchall()
    if stamp != stamp_of(workspace.warehouse) or wal_of(workspace.warehouse).exists():
        return False
    [(stale, published)] = connection.execute(f"""
        select count(*) filter (where present.row_hash is null), count(*)
        from raw.published_sessions left join {row_hashes} as present using (row_hash)
    """).fetchall()
    return stale * 2 < published and not may_hold_deleted_rows(workspace)


def replace_changed_sessions(
    connection: Connection, target: str, source: str, row_hashes: str
) -> None:
    published = "raw.published_sessions"
    connection.execute(f"""
        delete from {target}
        where session_id in (
            select session_id from {published} anti join {row_hashes} using (row_hash)
        );
        insert into {target} from {source}
        where session_id in (
            select session_id from {row_hashes} anti join {published} using (row_hash)
        )
    """)


def record_build(
    connection: Connection,
    workspace: Workspace,
    row_hashes: str,
    can_be_updated: bool,
) -> None:
    connection.begin()
    connection.execute(
        "create or replace table raw.published_sessions as "
        f"select session_id, row_hash from {row_hashes}"
    )
    connection.execute(
        "update raw.last_build set number = number + 1, warehouse_stamp = ?",
        [stamp_of(workspace.warehouse) if can_be_updated else ""],
    )
    connection.commit()
