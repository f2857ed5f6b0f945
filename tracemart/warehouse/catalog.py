"""The marts and their columns: from the warehouse, or before any build from the dbt YAML."""

import re
from dataclasses import dataclass

import yaml

from tracemart.settings.workspace import DBT_PROJECT

from .reader import Warehouse

_MARTS = DBT_PROJECT / "models" / "marts"
_DOC_BLOCK = re.compile(r"{% docs (\w+) %}\s*(.*?)\s*{% enddocs %}", re.DOTALL)
_DOC_CALL = re.compile(r"""{{ doc\("(\w+)"\) }}""")

# What most people need, in the order in which they need it.
_MAIN_MARTS = (
    *("run_rankings", "answer_accuracy", "success_rates", "cause_rates", "run_comparisons"),
    *("fct_answers", "fct_sessions", "ingest_problems"),
)
# By the folder that holds a mart's model.
_TOPICS = {
    "answers": "Answers",
    "sessions": "Sessions, errors and retries",
    "findings": "Why sessions failed",
    "comparisons": "Comparisons and trials",
    "scores": "Scores and slices",
    "trajectories": "Trajectories",
    "costs": "Costs",
    "record": "Messages and metadata",
    "core": "Runs, tasks and inputs",
}


@dataclass(frozen=True)
class Mart:
    """Each column is its name, type and meaning."""

    name: str
    description: str
    columns: list[tuple[str, str, str]]
    rows: int | None = None

    @property
    def question(self) -> str:
        return self.description.partition(" One row per")[0]


def list_marts(warehouse: Warehouse) -> list[Mart]:
    if not warehouse.file.exists():
        return declared_marts()
    query = """
        select
            if(schema_name = 'main', '', schema_name || '.') || table_name as name,
            coalesce(tables.comment, '') as description,
            list(
                (column_name, lower(data_type), coalesce(columns.comment, '')) order by column_index
            ) as columns,
            estimated_size as rows
        from duckdb_tables() as tables
        join duckdb_columns() as columns using (database_name, schema_name, table_name)
        group by all order by name
    """
    return [Mart(**row) for row in warehouse.rows(query)]


def by_topic(marts: list[Mart]) -> dict[str, list[Mart]]:
    """The main marts come first, and last the tables that are no mart of ours."""
    folders = {file.stem: file.parent.name for file in _MARTS.glob("*/*.sql")}
    named = {mart.name: mart for mart in marts}
    topics = {"Start here": [named.pop(name) for name in _MAIN_MARTS if name in named]}
    for folder, title in _TOPICS.items():
        topics[title] = [named.pop(name) for name in list(named) if folders.get(name) == folder]
    topics["Other tables"] = list(named.values())
    return {title: members for title, members in topics.items() if members}


def declared_marts() -> list[Mart]:
    blocks = "".join(file.read_text("utf-8") for file in _MARTS.rglob("*.md"))
    docs = dict(_DOC_BLOCK.findall(blocks))

    def column(declared: dict[str, str]) -> tuple[str, str, str]:
        meaning = _DOC_CALL.sub(lambda call: docs[call[1]], declared["description"])
        return declared["name"], declared["data_type"], meaning

    files = sorted(_MARTS.glob("*/[!_]*.yml"), key=lambda file: file.name)
    return [
        Mart(model["name"], model["description"], [column(item) for item in model["columns"]])
        for file in files
        for model in yaml.safe_load(file.read_text("utf-8"))["models"]
    ]
