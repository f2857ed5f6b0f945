"""Ingest, the Python functions and a part of the models on a real Spark, in about a minute."""

import duckdb

from tests.paths import DEMO
from tests.spark.engines import NO_COMPILING, QUICK_JVM
from tests.workspaces import copy_tree
from tracemart.build.context import load_context
from tracemart.settings.workspace import Workspace
from tracemart.spark import ingestion, modelling, session


def test_the_demo_s_answers_get_the_verdicts_that_they_get_on_duckdb(demo, tmp_path, monkeypatch):
    monkeypatch.setenv("JAVA_TOOL_OPTIONS", f"{QUICK_JVM} {NO_COMPILING}")
    copy_tree(DEMO, tmp_path)
    workspace = Workspace.open(tmp_path)
    workspace.private_folder.mkdir()
    load_context(context := duckdb.connect(), workspace)
    with session.start(workspace) as spark, session.scratch_schema(spark, workspace) as schema:
        assert ingestion.ingest(spark, schema, workspace) == demo.value(
            "select count(*) from input_files"
        )
        ingestion.send_context(spark, schema, context)
        part = ("--select", "+int_answers__scored", "--indirect-selection", "cautious")
        modelling.run_dbt(spark, schema, workspace, *part)
        query = (
            "select answer_id, similarity_score, is_correct from {}_internal.int_answers__scored"
        )
        on_spark = sorted(map(tuple, spark.sql(query.format(schema)).collect()))
    assert on_spark == sorted(demo.working.tuples(query.format("main"))) != []
