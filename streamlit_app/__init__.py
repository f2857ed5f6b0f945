"""The dashboard. It filters, pages and draws the marts; every metric is dbt's."""

WAREHOUSE_VARIABLE = "TRACEMART_WAREHOUSE"
