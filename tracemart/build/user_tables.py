"""Carry the user's dbt tables into a new working file. Snapshots can't be built a second time."""

import re
from pathlib import Path

import duckdb

from tracemart.warehouse.catalog import mart_relations
from tracemart.warehouse.quoting import quote_name, quote_path
from tracemart.warehouse.reader import Connection, is_damage, restrict_access

_INTERNAL = re.compile(r"raw\..*|main_internal\.(int_.*|stg_raw__.*|question_type_words)")
_TABLES = "select schema_name, table_name from duckdb_tables() where database_name = ?"


def copy_user_tables(target: Path, working_file: Path, warehouse: Path) -> None:
    """Copy the user's tables to `target`, from the working file or else from the warehouse.

    The working file is the newer of the two, since `dbt snapshot` publishes nothing. The warehouse
    has what a deleted or damaged working file had at the last build.
    """
    with duckdb.connect(target) as connection:
        files = {"working": working_file, "published": warehouse}
        sources = [name for name, file in files.items() if _attach(connection, file, name)]
        restrict_access(connection)
        published = relations_in(connection, "published")
        copied = set()
        for source in sources:
            for schema, name in connection.execute(_TABLES, [source]).fetchall():
                relation = f"{schema}.{name}"
                is_unpublished = source == "working" and not _INTERNAL.fullmatch(relation)
                is_wanted = (relation in published or is_unpublished) and not is_ours(relation)
                if is_wanted and relation not in copied and _copy(connection, source, schema, name):
                    copied.add(relation)


def is_ours(relation: str) -> bool:
    """Return whether a published `schema.name` is one of tracemart's own tables."""
    return relation == "main.build_info" or relation in mart_relations()


def _attach(connection: Connection, file: Path, name: str) -> bool:
    """Attach the file, and return whether that worked. Another program may have locked it."""
    try:
        if file.exists():
            connection.execute(f"attach {quote_path(file)} as {name} (read_only)")
            return True
    except duckdb.Error:
        pass
    return False


def relations_in(connection: Connection, database: str) -> set[str]:
    """Return each `schema.name` that a build published in this attached warehouse."""
    try:
        rows = connection.execute(f"select unnest(relations) from {database}.build_info").fetchall()
    except duckdb.Error:
        return set()
    return {relation for (relation,) in rows}


def _copy(connection: Connection, source: str, schema: str, name: str) -> bool:
    """Copy a table, and return False if it is damaged.

    Any other failure, such as a full disk, is raised, so that the build stops with the old file
    whole.
    """
    table = f"{quote_name(schema)}.{quote_name(name)}"
    try:
        connection.execute(f"create schema if not exists {quote_name(schema)}")
        connection.execute(f"create table {table} as from {source}.{table}")
    except duckdb.Error as error:
        if not is_damage(error):
            raise
        return False
    return True
