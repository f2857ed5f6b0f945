"""Build with dbt, and keep what it compiled as a plan. This runs in dbt's process."""

import json
from typing import Any

from dbt.cli.main import dbtRunner

from tracemart.warehouse.quoting import quote_text

from .plan import Step, save_plan
from .publishing import Node

_MATERIALIZATIONS = ("tracemart_table", "tracemart_view", "tracemart_incremental")
_INCREMENTAL = (
    *("--select", "config.materialized:tracemart_incremental"),
    *("--indirect-selection", "empty"),
)
_OTHER_SQL = "{{ tracemart.other_statements() }}"


def build_and_plan(options: list[str]) -> bool:
    """Run `dbt build`, save its SQL as a plan, and return whether the build succeeded."""
    parsed: Any = dbtRunner().invoke(["parse", *options])
    if not parsed.success:
        return False
    runner = dbtRunner(manifest=parsed.result)
    built: Any = runner.invoke(["build", *options])
    if not built.success:
        return False
    results = [r for r in built.result if r.node.resource_type not in ("operation", "exposure")]
    sql = _compiled_sql(results)
    if not all(_is_plain(result.node) for result in results):
        return True
    compiled = []
    for request in ((*_INCREMENTAL, "--full-refresh"), _INCREMENTAL, ("--inline", _OTHER_SQL)):
        outcome = runner.invoke(["compile", *request, *options])
        if not outcome.success:
            return True
        # Each command overwrites the SQL in the nodes that the last one returned.
        compiled.append(_compiled_sql(outcome.result))
    afresh, incremental, inline = compiled
    sql, others = sql | afresh, json.loads(inline["inline_query"])
    nodes = {result.node.name: Node.from_result(result) for result in results}
    parents = _parents(results)
    save_plan(
        [Step(nodes[n], parents[n], sql[n], incremental.get(n), **others.get(n, {})) for n in nodes]
    )
    return True


def _parents(results: list[Any]) -> dict[str, list[str]]:
    """Return the names of each node's parents, without sources, which no step makes."""
    names = {result.node.unique_id: result.node.alias for result in results}
    return {
        result.node.name: [names[key] for key in result.node.depends_on_nodes if key in names]
        for result in results
    }


def _compiled_sql(results: Any) -> dict[str, str]:
    return {result.node.name: _sql_of(result) for result in results}


def _sql_of(result: Any) -> str:
    """Return a node's compiled SQL. A seed, which holds only text, becomes a list of values."""
    if result.node.resource_type != "seed":
        return str(getattr(result.node, "compiled_code", ""))
    table = result.agate_table
    rows = (f"({', '.join(map(quote_text, row))})" for row in table.rows)
    return f"from (values {', '.join(rows)}) as seed({', '.join(table.column_names)})"


def _is_plain(node: Any) -> bool:
    """Return whether a plan can do all that dbt does for this node."""
    config = node.config
    if node.resource_type == "test":
        rules = (config.severity.lower(), config.error_if, config.fail_calc, config.store_failures)
        return rules == ("error", "!= 0", "count(*)", None)
    if node.resource_type != "model":
        return bool(node.resource_type == "seed")
    return config.materialized in _MATERIALIZATIONS and not (config.pre_hook or config.post_hook)
