"""A whole build on Spark: ingest and dbt there, and a warehouse of the results here."""

from importlib.util import find_spec

import duckdb

from tracemart.build.context import load_context
from tracemart.build.fingerprints import build_fingerprint
from tracemart.build.ingestion import list_inputs
from tracemart.build.permissions import bits_to_withhold
from tracemart.build.pipeline import BuildResult, writing_to
from tracemart.build.publishing import publish
from tracemart.build.working_file import open_working_file, renew_working_file
from tracemart.errors import TracemartError
from tracemart.ingest import Changes
from tracemart.project.layout import UserProject
from tracemart.settings.reach import require_harmless_spark
from tracemart.settings.workspace import Workspace
from tracemart.warehouse.permissions import ALL_BUT_OWNER

_EXTRA = ("pyspark", "dbt.adapters.spark", "pandas")


def build(workspace: Workspace) -> BuildResult:
    if not all(map(find_spec, _EXTRA)):
        raise TracemartError(
            "The Spark engine isn't installed. Install tracemart with its extra 'spark'; "
            "in a checkout: pip install '.[spark]'"
        )
    require_harmless_spark(workspace.settings.spark, workspace.root)
    workspace.require_declared_within_reach()
    workspace = workspace.with_flags(["--engine=spark"])
    # Of a cluster's files, this machine knows neither the age nor who may read them.
    fingerprint, withheld = "", ALL_BUT_OWNER
    if not workspace.settings.spark.inputs:
        inputs = list_inputs(workspace)
        fingerprint, withheld = (
            build_fingerprint(workspace, inputs),
            bits_to_withhold(workspace, inputs),
        )
    with writing_to(workspace, withheld):
        renew_working_file(workspace)
        try:
            with open_working_file(workspace) as connection:
                return _build(workspace, connection, fingerprint)
        finally:
            renew_working_file(workspace)


def _build(
    workspace: Workspace, connection: duckdb.DuckDBPyConnection, fingerprint: str
) -> BuildResult:
    from . import delivery, ingestion, modelling, session

    load_context(connection, workspace)
    with session.start(workspace) as spark, session.scratch_schema(spark, workspace) as schema:
        delivery.check_output(spark, workspace)
        inputs = ingestion.ingest(spark, schema, workspace)
        ingestion.send_context(spark, schema, connection)
        marts = modelling.run_dbt(spark, schema, workspace)
        sampled = delivery.bring_here(spark, marts, connection, workspace.settings.spark.detail)
        delivery.write_output(spark, marts, workspace.settings.spark.output)
    nodes = [mart.node for mart in marts]
    warnings = publish(connection, workspace, nodes, fingerprint, sampled)
    if UserProject.find(workspace.root):
        warnings.append("The Spark engine builds tracemart's marts, and no models of your own.")
    return BuildResult(Changes(inputs, 0, []), warnings)
