"""Build, publish and read the DuckDB warehouse."""
