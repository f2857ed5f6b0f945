"""Make the user's views on our marts open in any client of the user's own database.

Such a view names the working file, which only dbt has attached. So it is pointed at a view of the
mart in its own database, which reads the published warehouse. No rows are copied.
"""

import re
from collections.abc import Collection
from pathlib import Path

from tracemart.warehouse.quoting import quote_name, quote_path, quote_text
from tracemart.warehouse.reader import Connection

from .dbt_graph import WORKING_DATABASE, Graph

SCHEMA = "tracemart_marts"
# Under dbt the views must read the working file, which is ahead of the warehouse.
USE_WORKING_FILE = "set variable tracemart_is_attached = true"

# DuckDB stores a view's SQL with plain names unquoted. Quoted text is matched only to be skipped.
_MART = re.compile(rf"""'[^']*'|"[^"]*"|\b{WORKING_DATABASE}\.main\.(\w+)""")
_HEAD = re.compile(r'^CREATE VIEW (?:"[^"]*"|[^" ])+ ')
_VIEWS = f"""
    select database_name, schema_name, view_name, sql
    from duckdb_views() semi join (
        select database_name from duckdb_databases() where type = 'duckdb' and not readonly
    ) using (database_name)
    where contains(sql, '{WORKING_DATABASE}.main.')
"""
_COMMENTS = """
    select null, comment from duckdb_views()
    where (database_name, schema_name, view_name) = ($1, $2, $3) and comment is not null
    union all
    select column_name, comment from duckdb_columns()
    where (database_name, schema_name, table_name) = ($1, $2, $3) and comment is not null
"""


def link_views(
    connection: Connection, graph: Graph, built: Collection[str], warehouse: Path
) -> None:
    """Point the views that dbt has just `built`, given by id, at the published marts."""
    marts = {node.name for node in graph.ours if node.is_published}
    views = {
        node.key for node in graph.relations if node.id in built and not node.is_in_working_file
    }
    connection.execute(USE_WORKING_FILE)
    for database, schema, name, sql in connection.execute(_VIEWS).fetchall():
        if f"{database}.{schema}.{name}" in views:
            for mart in marts.intersection(_MART.findall(sql)):
                _create_mart_view(connection, database, mart, warehouse)
            _redefine(connection, (database, schema, name), sql, marts)


def _create_mart_view(connection: Connection, database: str, mart: str, warehouse: Path) -> None:
    working = f"from {WORKING_DATABASE}.main.{mart}"
    published = (
        f"from read_duckdb({quote_path(warehouse)}, schema_name='main', table_name='{mart}')"
    )
    connection.execute(f"""
        create schema if not exists {quote_name(database)}.{SCHEMA};
        create or replace view {quote_name(database)}.{SCHEMA}.{mart} as from query(
            if(getvariable('tracemart_is_attached'), {quote_text(working)}, {quote_text(published)})
        )
    """)


def _redefine(
    connection: Connection, view: tuple[str, str, str], sql: str, marts: set[str]
) -> None:
    """Replace a view with one that reads the marts' views, and has the same comments."""
    comments = connection.execute(_COMMENTS, view).fetchall()
    linked = _MART.sub(lambda found: f"{SCHEMA}.{found[1]}" if found[1] in marts else found[0], sql)
    relation = ".".join(map(quote_name, view))
    connection.execute(f"create or replace view {relation} {_HEAD.sub('', linked)}")
    for column, comment in comments:
        target = f"column {relation}.{quote_name(column)}" if column else f"view {relation}"
        connection.execute(f"comment on {target} is {quote_text(comment)}")
