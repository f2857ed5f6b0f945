"""The marts and their columns: from the warehouse, or before any build from the dbt YAML."""

import re
from dataclasses import dataclass

import yaml

from tracemart.workspace import DBT_PROJECT

from .reader import Warehouse

_MARTS = DBT_PROJECT / "models" / "marts"
_DOC_BLOCK = re.compile(r"{% docs (\w+) %}\s*(.*?)\s*{% enddocs %}", re.DOTALL)
_DOC_CALL = re.compile(r"""{{ doc\("(\w+)"\) }}""")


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


def declared_marts() -> list[Mart]:
    docs = dict(_DOC_BLOCK.findall((_MARTS / "_columns.md").read_text("utf-8")))

    def column(declared: dict[str, str]) -> tuple[str, str, str]:
        meaning = _DOC_CALL.sub(lambda call: docs[call[1]], declared["description"])
        return declared["name"], declared["data_type"], meaning

    files = sorted(_MARTS.glob("*/[!_]*.yml"), key=lambda file: file.name)
    return [
        Mart(model["name"], model["description"], [column(item) for item in model["columns"]])
        for file in files
        for model in yaml.safe_load(file.read_text("utf-8"))["models"]
    ]
