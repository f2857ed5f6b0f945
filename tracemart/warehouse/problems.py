"""What a build found wrong with its inputs, and how its figures agree with theirs."""

import duckdb

# The order in which the rows of ingest_problems are shown.
WORST_FIRST = "severity != 'error', severity != 'warning', problem_number"


def count_problems(connection: duckdb.DuckDBPyConnection) -> int:
    """Errors and warnings count, and mere information doesn't."""
    query = "select count(*) from ingest_problems where severity != 'info'"
    [(count,)] = connection.execute(query).fetchall()
    return int(count)


def count_totals(connection: duckdb.DuckDBPyConnection) -> tuple[int, int]:
    """How many totals the files state that ours could be held against, and how many agree."""
    query = "select count(agrees), count(*) filter (where agrees) from source_totals"
    [(stated, agreeing)] = connection.execute(query).fetchall()
    return stated, agreeing
