"""Deliver a Spark build's marts: write them to `spark.output`, and copy them into DuckDB."""

import re

from pyspark.sql import DataFrame, SparkSession, Window
from pyspark.sql import functions as sql
from pyspark.sql.utils import is_remote

from tracemart.errors import TracemartError
from tracemart.settings import SessionDetail
from tracemart.settings.workspace import Workspace
from tracemart.warehouse.quoting import quote_name
from tracemart.warehouse.reader import Connection

from .modelling import Mart


def check_output(spark: SparkSession, workspace: Workspace) -> None:
    """Check `spark.output`, and create its schema, before the long work begins."""
    options = workspace.settings.spark
    if options.output is None:
        return
    if _is_path(options.output):
        inputs = _comparable(options.inputs or str(workspace.root))
        if _comparable(options.output).startswith(inputs):
            raise TracemartError(
                f"spark.output ({options.output}) is inside the inputs, so the next build would "
                "read the marts as answers. Choose a folder outside them."
            )
        return
    is_in_memory = spark.conf.get("spark.sql.catalogImplementation") == "in-memory"
    if is_in_memory and "." not in options.output and not is_remote():
        raise TracemartError(
            f"spark.output names the schema '{options.output}', but this Spark's catalog ends with "
            "the build. Give a path, or set spark.sql.catalogImplementation under spark.config."
        )
    spark.sql(f"create schema if not exists {options.output}")


def write_output(spark: SparkSession, marts: list[Mart], output: str | None) -> None:
    if not output:
        return
    for mart in marts:
        writer = spark.table(mart.table).write.mode("overwrite")
        if _is_path(output):
            writer.parquet(f"{output}/{mart.node.name}")
        else:
            writer.saveAsTable(f"{output}.`{mart.node.name}`")


def copy_to_duckdb(
    spark: SparkSession,
    marts: list[Mart],
    connection: Connection,
    detail: SessionDetail,
) -> list[str]:
    """Copy the marts into `connection`, and return those that have only some of the sessions."""
    sessions = spark.table(next(mart.table for mart in marts if mart.node.name == "fct_sessions"))
    chosen = _choose(sessions, detail).cache()
    is_sample = chosen.count() < sessions.count()
    sampled = []
    for mart in marts:
        rows = spark.table(mart.table)
        # Answers are few, and exports and checks need them all.
        if is_sample and "session_id" in rows.columns and mart.node.name != "fct_answers":
            of_chosen = rows.join(chosen, rows["session_id"] == chosen["chosen_id"], "left_semi")
            rows = of_chosen.union(rows.where(rows["session_id"].isNull()))
            sampled.append(mart.node.name)
        connection.from_arrow(rows.toArrow()).create(quote_name(mart.node.name))
    return sampled


def _choose(sessions: DataFrame, detail: SessionDetail) -> DataFrame:
    if detail.projects:
        known = sorted(project for (project,) in sessions.select("project").distinct().collect())
        if unknown := [project for project in detail.projects if project not in known]:
            raise TracemartError(
                f"No session belongs to the project '{unknown[0]}' in spark.detail.projects. "
                f"The projects are: {', '.join(known[:20])}."
            )
        sessions = sessions.where(sql.col("project").isin(*detail.projects))
    # A session's id is a hash, so the first few are a random sample that stays the same.
    place = sql.row_number().over(Window.partitionBy("run").orderBy("session_id"))
    ranked = sessions.select(sql.col("session_id").alias("chosen_id"), place.alias("place"))
    return ranked.where(sql.col("place") <= detail.sessions_per_run)


def _is_path(output: str) -> bool:
    return "/" in output


def _comparable(place: str) -> str:
    return re.sub("^s3[an]:", "s3:", re.sub("^file:/+", "/", place)).rstrip("/") + "/"
