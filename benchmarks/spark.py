"""The same full build on Spark, on this machine's cores."""

from collections.abc import Iterator

import yaml

from .figures import Figure
from .marts import require_same_marts
from .scratch import Scratch

# These hold a sample after a build on Spark.
_SAMPLED = {"fct_alignments", "fct_loops", "fct_sessions", "fct_spans", "fct_trajectory_scores"}


def measure(scratch: Scratch) -> Iterator[Figure]:
    warehouse, on_duckdb = scratch.full_build
    workspace = scratch.linked_workspace("spark")
    settings = {"engine": "spark", "spark": {"output": str(scratch.output("spark-marts"))}}
    (workspace / "tracemart.yml").write_text(yaml.safe_dump(settings))
    spark_warehouse, on_spark = scratch.build(workspace, "spark")
    require_same_marts(spark_warehouse, warehouse, but_for=_SAMPLED)
    work = f"Full build of {scratch.sessions:,} sessions on Spark"
    yield Figure(work, "DuckDB", on_spark.seconds, on_duckdb.seconds, "s", None)
    yield Figure("Its peak memory", "DuckDB", on_spark.peak_mb, on_duckdb.peak_mb, "MB", None)
