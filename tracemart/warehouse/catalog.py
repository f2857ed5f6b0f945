"""List the marts and their columns, as a warehouse holds them or as the dbt YAML declares them."""

import re
from collections.abc import Container
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import duckdb
import yaml

from tracemart.settings.workspace import DBT_PROJECT

_MARTS = DBT_PROJECT / "models" / "marts"
_DOC_BLOCK = re.compile(r"{% docs (\w+) %}\s*(.*?)\s*{% enddocs %}", re.DOTALL)
_DOC_CALL = re.compile(r"""{{ doc\("(\w+)"\) }}""")

# What most people need, in the order in which they need it.
_MAIN_MARTS = (
    *("run_rankings", "answer_accuracy", "success_rates", "cause_rates", "run_comparisons"),
    *("fct_answers", "fct_sessions", "run_audit", "ingest_problems"),
)
# By the folder that holds a mart's model.
_TOPICS = {
    "answers": "Answers",
    "sessions": "Sessions, errors and retries",
    "audit": "Which trials count",
    "findings": "Why sessions failed",
    "coding": "Patches and tests",
    "comparisons": "Comparisons and trials",
    "scores": "Scores and slices",
    "trajectories": "Trajectories",
    "costs": "Costs",
    "record": "Messages and metadata",
    "core": "Runs, tasks and inputs",
}


# A migrated mart is a temporary view, which hides the stored table of its name.
_STORED_MARTS = """
    with relations as (
        select database_name, schema_name, table_name, comment, estimated_size from duckdb_tables()
        union all
        select database_name, schema_name, view_name, comment, null from duckdb_views()
        where not internal
    )
    select
        if(schema_name = 'main', '', schema_name || '.') || table_name as name,
        coalesce(relations.comment, ''),
        list((column_name, lower(data_type), coalesce(columns.comment, '')) order by column_index),
        max(estimated_size) over (partition by name)
    from relations join duckdb_columns() as columns using (database_name, schema_name, table_name)
    group by database_name, schema_name, table_name, relations.comment, estimated_size
    qualify row_number() over (partition by name order by database_name != 'temp') = 1
    order by name
"""


class Column(NamedTuple):
    name: str
    type: str
    meaning: str


@dataclass(frozen=True)
class Mart:
    """A mart's name, description and columns. `rows` is None unless it is a stored table."""

    name: str
    description: str
    columns: list[Column]
    rows: int | None = None

    @property
    def question(self) -> str:
        """The description's first sentence, which is the question that the mart answers."""
        return re.split(r"(?<=[.?]) ", self.description)[0]

    @property
    def why_empty(self) -> str | None:
        """The end of the description, if that says what would give the mart rows."""
        _, start, rest = self.description.partition(" is empty until ")
        return f"{self.name}{start}{rest}" if rest else None


# Publishing writes this table, so no model declares it.
BUILD_INFO = Mart(
    "build_info",
    "When was this warehouse built (UTC), by which version, and in which format?",
    [
        Column("format_version", "integer", "The format in which the file was written."),
        Column("tracemart_version", "string", "The version that wrote it."),
        Column("built_at", "timestamp", "When the build began, in UTC."),
        Column("fingerprint", "string", "A hash of the build's code, settings and inputs."),
        Column("relations", "string[]", "The tables that the build published."),
        Column("sampled_marts", "string[]", "The marts that have only some of the sessions."),
        Column("build_flags", "string[]", "The flags that chose the build's inputs or engine."),
        Column("original_relations", "string[]", "Your tables that keep earlier builds' rows."),
    ],
)


def stored_marts(connection: duckdb.DuckDBPyConnection) -> dict[str, Mart]:
    """Return everything that a query on the warehouse can read, the user's own models too."""
    return {
        name: Mart(name, description, [Column(*column) for column in columns], rows)
        for name, description, columns, rows in connection.execute(_STORED_MARTS).fetchall()
    }


def empty_notes(connection: duckdb.DuckDBPyConnection, names: Container[str]) -> list[str]:
    """Return what would fill each of these marts that has no rows, where its description says."""
    marts = stored_marts(connection).values()
    return [m.why_empty for m in marts if m.name in names and m.rows == 0 and m.why_empty]


def by_topic(marts: list[Mart]) -> dict[str, list[Mart]]:
    """Group the marts by topic, with the main ones first and the user's own tables last."""
    folders = {file.stem: file.parent.name for file in _MARTS.glob("*/*.sql")}
    named = {mart.name: mart for mart in marts}
    topics = {"Start here": [named.pop(name) for name in _MAIN_MARTS if name in named]}
    for folder, title in _TOPICS.items():
        topics[title] = [named.pop(name) for name in list(named) if folders.get(name) == folder]
    topics["Other tables"] = list(named.values())
    return {title: members for title, members in topics.items() if members}


def declared_marts() -> list[Mart]:
    return [
        _declared_mart(file) for file in sorted(_MARTS.glob("*/[!_]*.yml"), key=lambda f: f.name)
    ]


@cache
def _declared_mart(file: Path) -> Mart:
    [model] = yaml.load(file.read_bytes(), yaml.CSafeLoader)["models"]
    columns = [
        Column(column["name"], column["data_type"], _with_doc_blocks(column["description"]))
        for column in model["columns"]
    ]
    return Mart(model["name"], model["description"], columns)


def _with_doc_blocks(text: str) -> str:
    return _DOC_CALL.sub(lambda call: _doc_blocks()[call[1]], text)


@cache
def _doc_blocks() -> dict[str, str]:
    blocks = "".join(file.read_text("utf-8") for file in _MARTS.rglob("*.md"))
    return dict(_DOC_BLOCK.findall(blocks))


@cache
def mart_relations() -> frozenset[str]:
    """Return each mart as `schema.name`, without the time that it takes to read their YAML."""
    return frozenset(f"main.{file.stem}" for file in _MARTS.glob("*/*.sql"))
