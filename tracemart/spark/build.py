"""Run a build on Spark: ingest and run dbt there, then publish a local warehouse."""

import os
import re
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

from tracemart.build.context import load_context
from tracemart.build.fingerprints import build_fingerprint
from tracemart.build.ingestion import list_inputs
from tracemart.build.permissions import bits_to_withhold
from tracemart.build.pipeline import BuildResult, writing_to
from tracemart.build.publishing import replace_warehouse
from tracemart.build.working_file import open_working_file, renew_working_file
from tracemart.errors import TracemartError
from tracemart.ingest import Changes, how_to_trust, is_trusted, why_off_limits
from tracemart.project.layout import UserProject
from tracemart.settings import SETTINGS_FILE
from tracemart.settings.schema import SparkOptions
from tracemart.settings.workspace import Workspace
from tracemart.warehouse.permissions import ALL_BUT_OWNER
from tracemart.warehouse.reader import Connection

_EXTRA = ("pyspark", "dbt.adapters.spark", "pandas")
_LOCAL_MASTER = re.compile(r"local(-cluster)?(\[[\d*, ]+\])?")
# Spark's other values name programs, libraries and addresses.
_AMOUNT_OR_SWITCH = re.compile(r"[\d.]+[a-z]{0,3}|true|false", re.IGNORECASE)


def build(workspace: Workspace) -> BuildResult:
    if not all(map(find_spec, _EXTRA)):
        raise TracemartError(
            "The Spark engine isn't installed. Install tracemart with its extra 'spark'; "
            "in a checkout: pip install '.[spark]'"
        )
    require_safe_spark_settings(workspace.settings.spark, workspace.root)
    workspace.require_allowed_inputs()
    workspace = workspace.with_flags(["--engine=spark"])
    # Of a cluster's files, this machine knows neither the age nor who may read them.
    fingerprint, withheld = "", ALL_BUT_OWNER
    if not workspace.settings.spark.inputs:
        inputs = list_inputs(workspace)
        fingerprint = build_fingerprint(workspace, inputs)
        withheld = bits_to_withhold(workspace, inputs)
    with writing_to(workspace, withheld):
        renew_working_file(workspace)
        try:
            with open_working_file(workspace) as connection:
                return _build(workspace, connection, fingerprint)
        finally:
            renew_working_file(workspace)


def require_safe_spark_settings(options: SparkOptions, root: Path) -> None:
    """Refuse settings by which an untrusted folder could run programs or use other places."""
    if not is_trusted(root) and (names := list(_unsafe_settings(options, root))):
        raise TracemartError(
            f"{root / SETTINGS_FILE}: these settings can make Spark run programs, or read and "
            f"write elsewhere: {', '.join(f'spark.{name}' for name in names)}. {how_to_trust(root)}"
        )


def _unsafe_settings(options: SparkOptions, root: Path) -> Iterator[str]:
    is_given = options.master in (None, os.environ.get("SPARK_REMOTE"))
    if not is_given and not _LOCAL_MASTER.fullmatch(options.master or ""):
        yield "master"
    # Spark replaces what is in its output, so no place is harmless.
    yield from (name for name in ("output", "scratch") if getattr(options, name))
    if (place := options.inputs) and (place[0] != "/" or why_off_limits(Path(place), root)):
        yield "inputs"
    for name, value in options.config.items():
        if not _AMOUNT_OR_SWITCH.fullmatch(str(value)):
            yield f"config.{name}"


def _build(workspace: Workspace, connection: Connection, fingerprint: str) -> BuildResult:
    from . import delivery, ingestion, modelling, session

    load_context(connection, workspace)
    with session.start(workspace) as spark, session.scratch_schema(spark, workspace) as schema:
        delivery.check_output(spark, workspace)
        inputs = ingestion.ingest(spark, schema, workspace)
        ingestion.send_context(spark, schema, connection)
        marts = modelling.run_dbt(spark, schema, workspace)
        sampled = delivery.copy_to_duckdb(spark, marts, connection, workspace.settings.spark.detail)
        delivery.write_output(spark, marts, workspace.settings.spark.output)
    nodes = [mart.node for mart in marts]
    warnings = replace_warehouse(connection, workspace, nodes, fingerprint, sampled)
    if UserProject.find(workspace.root):
        warnings.append("The Spark engine builds tracemart's marts, and no models of your own.")
    return BuildResult(Changes(inputs, 0, []), warnings)
