"""The path by which users' profiles.yml name our dbt-duckdb plugin. Only dbt imports it."""

from tracemart.ingest import spare_the_collector

# This comes first, since the plugin's imports alone would start a walk of dbt's parsed project.
spare_the_collector()

from tracemart.build.dbt_plugin import Plugin  # noqa: E402

__all__ = ["Plugin"]
