"""Save, load and run the plan: the SQL that dbt compiled, which later builds run without dbt.

Settings reach the models as data, so one plan serves every workspace.
"""

import hashlib
import json
from contextlib import suppress
from dataclasses import asdict, dataclass
from importlib.metadata import version
from pathlib import Path

import duckdb

from tracemart.formatting.progress import progress_bar
from tracemart.ingest import stop_workers
from tracemart.settings.user_state import cache_folder
from tracemart.warehouse.quoting import quote_name
from tracemart.warehouse.reader import Connection

from .dbt_process import raise_if_udf_stopped
from .fingerprints import code_fingerprint
from .publishing import Node
from .scheduling import run_side_by_side
from .udfs.registry import register_functions

_PLANS_KEPT = 20
_LAST_TO_USE_WORKERS = "int_paths__matched"


@dataclass(frozen=True)
class Step:
    """A model or a data test.

    Once an incremental model's table exists, it runs its `deletion` and then its `incremental_sql`.
    """

    node: Node
    parents: list[str]
    sql: str
    incremental_sql: str | None = None
    deletion: str | None = None
    key_test: str | None = None


class PlanFailed(Exception):
    """A model or a data test failed. dbt then runs, and reports it in its own way."""


def plan_file() -> Path:
    made_by = [code_fingerprint(), duckdb.__version__, *map(version, ("dbt-core", "dbt-duckdb"))]
    return cache_folder() / f"plan-{hashlib.sha256(repr(made_by).encode()).hexdigest()[:20]}.json"


def load_plan() -> list[Step] | None:
    """Return the saved plan, or None if there is none or its checksum is wrong."""
    try:
        checksum, content = plan_file().read_bytes().split(b"\n", 1)
    except (OSError, ValueError):
        return None
    if checksum != _checksum(content):
        return None
    return [Step(**step | {"node": Node(**step["node"])}) for step in json.loads(content)]


def save_plan(steps: list[Step]) -> None:
    """Write the plan to the user's cache. If that fails, every build starts dbt."""
    file, content = plan_file(), json.dumps(list(map(asdict, steps))).encode()
    with suppress(OSError):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(_checksum(content) + b"\n" + content)
        plans = sorted(file.parent.glob("plan-*.json"), key=lambda plan: -plan.stat().st_mtime)
        for old in plans[_PLANS_KEPT:]:
            old.unlink()


def steps_for(model: str, steps: list[Step]) -> list[Step]:
    """Return the model's step and those that it needs, like dbt's `--select +model`."""
    needed = {model}
    for step in reversed(steps):
        if step.node.name in needed:
            needed.update(step.parents)
    return [step for step in steps if step.node.name in needed]


def run_plan(connection: Connection, steps: list[Step]) -> None:
    register_functions(connection)
    tables = set(connection.sql("select schema_name, table_name from duckdb_tables()").fetchall())
    for schema in {step.node.schema for step in steps if step.node.type == "model"}:
        connection.execute(f"create schema if not exists {quote_name(schema)}")
    by_name = {step.node.name: step for step in steps}
    with progress_bar("Building", len(steps)) as bar:

        def run(cursor: Connection, name: str) -> None:
            step = by_name[name]
            try:
                _run(cursor, step, (step.node.schema, step.node.name) in tables)
            except duckdb.Error as error:
                raise_if_udf_stopped(str(error))
                raise PlanFailed(name) from error
            if name == _LAST_TO_USE_WORKERS:
                stop_workers()  # The largest steps follow, and need the memory.
            bar.update()

        run_side_by_side(connection, run, {name: step.parents for name, step in by_name.items()})


def _run(connection: Connection, step: Step, has_table: bool) -> None:
    node = step.node
    relation = node.relation
    if node.type == "test":
        _require_no_rows(connection, step.sql, node)
    elif step.incremental_sql and has_table:
        connection.execute(f"{step.deletion}; insert into {relation} ({step.incremental_sql}\n)")
    else:
        kind = "view" if node.materialized == "tracemart_view" else "table"
        connection.execute(f"create or replace {kind} {relation} as ({step.sql}\n)")
    if step.key_test:
        _require_no_rows(connection, step.key_test, node)


def _require_no_rows(connection: Connection, test: str, node: Node) -> None:
    if connection.execute(f"select 1 from ({test}\n) limit 1").fetchall():
        raise PlanFailed(node.name)


def _checksum(content: bytes) -> bytes:
    return hashlib.sha256(content).hexdigest().encode()
