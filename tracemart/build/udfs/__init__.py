"""The Python functions that dbt models call. `registry` lists them for both engines."""
