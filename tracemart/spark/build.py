"""A whole build on Spark: ingest and dbt there, and a warehouse of the results here."""

from importlib.util import find_spec

import duckdb

from tracemart.errors import TracemartError
from tracemart.ingest import Changes
from tracemart.project.layout import UserProject
from tracemart.settings.workspace import Workspace
from tracemart.warehouse.build import BuildResult
from tracemart.warehouse.context import load_context
from tracemart.warehouse.dbt_process import BuildFailed
from tracemart.warehouse.previous import check_format
from tracemart.warehouse.publishing import publish
from tracemart.warehouse.working_file import (
    describe_write_failure,
    discard_working_file,
    lock_workspace,
    open_working_file,
)

_EXTRA = ("pyspark", "dbt.adapters.spark", "pandas")


def build(workspace: Workspace) -> BuildResult:
    if not all(map(find_spec, _EXTRA)):
        raise TracemartError(
            "The Spark engine isn't installed. Install tracemart with its extra 'spark'; "
            "in a checkout: pip install '.[spark]'"
        )
    lock = lock_workspace(workspace)
    try:
        check_format(workspace)
        discard_working_file(workspace)
        with open_working_file(workspace) as connection:
            return _build(workspace, connection)
    except (OSError, duckdb.Error) as error:
        raise BuildFailed(describe_write_failure(workspace, error)) from error
    finally:
        discard_working_file(workspace)
        lock.release()


def _build(workspace: Workspace, connection: duckdb.DuckDBPyConnection) -> BuildResult:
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
    warnings = publish(connection, workspace, nodes, fingerprint="", sampled=sampled)
    if UserProject.find(workspace.root):
        warnings.append("The Spark engine builds tracemart's marts, and no models of your own.")
    return BuildResult(Changes(inputs, 0, []), warnings)
