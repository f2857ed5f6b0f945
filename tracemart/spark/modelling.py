"""Run dbt in this process, where dbt-spark finds the session that has our functions."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, NamedTuple

from dbt.cli.main import dbtRunner
from pyspark.sql import SparkSession

from tracemart.build.dbt_process import dbt_failure
from tracemart.build.publishing import Node
from tracemart.formatting.progress import progress_bar
from tracemart.settings.workspace import DBT_PROJECT, Workspace

from .session import error_summary
from .udfs import register_functions


class Mart(NamedTuple):
    """A built mart. `table` is its name on Spark, and `node` describes its local copy."""

    table: str
    node: Node


def run_dbt(spark: SparkSession, schema: str, workspace: Workspace, *options: str) -> list[Mart]:
    register_functions(spark)
    private = workspace.private_folder
    arguments = [
        *("build", "--target", "spark", "--fail-fast", *options),
        *("--project-dir", str(DBT_PROJECT), "--profiles-dir", str(DBT_PROJECT)),
        *("--target-path", str(private / "spark-target"), "--log-path", str(private)),
        *("--log-level", "none", "--log-level-file", "info", "--no-use-colors"),
        *("--no-write-json", "--no-partial-parse", "--no-send-anonymous-usage-stats"),
    ]
    with _environment(schema), progress_bar("Building") as bar:

        def show_progress(event: Any) -> None:
            if event.info.name == "LogStartLine":
                bar.total = event.data.total
                bar.update()

        outcome: Any = dbtRunner(callbacks=[show_progress]).invoke(arguments)
    results = list(outcome.result or ())
    if not outcome.success:
        failed = [result for result in results if result.status in ("error", "fail")]
        causes = [f"{result.node.name}: {error_summary(result.message)}" for result in failed]
        details = "\n".join(causes[:3]) or error_summary(outcome.exception)
        raise dbt_failure(workspace, details)
    built = (result for result in results if getattr(result.node, "is_relational", False))
    marts = (
        Mart(result.node.relation_name, replace(Node.from_result(result), schema="main"))
        for result in built
    )
    return [mart for mart in marts if mart.node.is_published]


@contextmanager
def _environment(schema: str) -> Iterator[None]:
    """Give dbt the schema, and hide the user's DBT_* variables, meant for their own projects."""
    hidden = {name: os.environ.pop(name) for name in list(os.environ) if name.startswith("DBT_")}
    os.environ["TRACEMART_SPARK_SCHEMA"] = schema
    try:
        yield
    finally:
        del os.environ["TRACEMART_SPARK_SCHEMA"]
        os.environ.update(hidden)
