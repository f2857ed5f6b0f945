"""The path by which users' profiles.yml name our dbt-duckdb plugin. Only dbt imports it."""

from tracemart.ingest import tune_garbage_collection

# This comes first, since the plugin's imports alone would start a walk of dbt's parsed project.
tune_garbage_collection()

from tracemart.build.dbt_plugin import Plugin  # noqa: E402

__all__ = ["Plugin"]
