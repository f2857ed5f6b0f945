"""Settings for a small Spark on loopback, and the comparison of two warehouses."""

import math

import yaml

# With data this small, compiling queries and the JVM's own optimiser cost more than they save.
_QUICK_JVM = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:ReservedCodeCacheSize=256m"
SMALL = {
    "spark.ui.enabled": "false",
    "spark.sql.shuffle.partitions": 2,
    "spark.sql.codegen.wholeStage": "false",
    "spark.locality.wait": "0",
    "spark.driver.extraJavaOptions": _QUICK_JVM,
    "spark.executor.extraJavaOptions": _QUICK_JVM,
}


def add_settings(root, **settings):
    file = root / "tracemart.yml"
    known = yaml.safe_load(file.read_text("utf-8")) if file.exists() else {}
    file.write_text(yaml.safe_dump(known | settings), "utf-8")


def mart_names(built):
    query = "select table_name from duckdb_tables() where table_name != 'build_info' order by 1"
    return [name for (name,) in built.tuples(query)]


def differences(ours, theirs, mart):
    """Where a mart differs between two warehouses: in its columns, its size or its cells."""
    columns = ours.tuples(f"select column_name, column_type from (describe {mart})")
    if columns != (
        other := theirs.tuples(f"select column_name, column_type from (describe {mart})")
    ):
        return [(columns, other)]
    exact = ", ".join(f'"{name}"' for name, type in columns if type != "DOUBLE")
    left, right = (built.rows(f"from {mart} order by {exact}") for built in (ours, theirs))
    if len(left) != len(right):
        return [(len(left), len(right))]
    return [
        (name, a[name], b[name], a)
        for a, b in zip(left, right, strict=True)
        for name in a
        if not _same(a[name], b[name]) and not (name == "recorded_at" and a["is_new"])
    ]


def _same(a, b):
    if isinstance(a, float) and isinstance(b, float):
        return math.isclose(a, b, rel_tol=0, abs_tol=1e-9)
    return a == b
