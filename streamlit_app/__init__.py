"""The dashboard. It filters, pages and draws the marts; every metric is dbt's."""

# How `tracemart dashboard` hands the file to the script that Streamlit runs.
WAREHOUSE_VARIABLE = "_TRACEMART_DASHBOARD_FILE"
