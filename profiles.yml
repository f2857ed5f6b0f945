tracemart:
  target: duckdb
  outputs:
    duckdb:
      type: duckdb
      # The plugin points this at the private working file in the workspace's .tracemart/.
      path: tracemart.duckdb
      threads: 4
      keep_open: true
      plugins:
        - module: tracemart.warehouse.dbt_plugin
    # Only for `tracemart build --engine spark`, which first makes the session and the schema.
    spark:
      type: spark
      method: session
      host: unused
      schema: "{{ env_var('TRACEMART_SPARK_SCHEMA') }}"
      threads: 4
