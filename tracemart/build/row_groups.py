"""Choose the size of DuckDB's row groups.

A row group is scanned by one thread, and is held in memory until it is full. At DuckDB's own size,
10,000 long answers would be one group.
"""

from collections.abc import Iterable
from pathlib import Path

from tracemart.ingest import Input
from tracemart.warehouse.quoting import quote_path
from tracemart.warehouse.reader import Connection

# Beyond the largest, nothing gets quicker.
_SMALLEST, _LARGEST = 2048, 16_384
_GROUPS_OF_LARGEST_TABLE = 64
_BYTES_OF_DRAWN_SPAN, _BYTES_OF_OTHER_ROW = 60, 2000


def likely_rows(inputs: Iterable[Input]) -> int:
    """Return a guess at the rows of the largest table. A wrong one only costs some time."""
    return sum(
        found.size // (_BYTES_OF_DRAWN_SPAN if found.session else _BYTES_OF_OTHER_ROW)
        for found in inputs
    )


def most_rows(connection: Connection) -> int:
    """Return about how many rows the largest table has."""
    [(rows,)] = connection.execute("select max(estimated_size) from duckdb_tables()").fetchall()
    return int(rows or 0)


def attach(connection: Connection, file: Path, name: str, rows: int, has_log: bool = True) -> None:
    """Attach a database whose largest table will have about so many rows.

    Without a write-ahead log, a crash loses what was written since the last checkpoint.
    """
    multiple = max(1, rows // _GROUPS_OF_LARGEST_TABLE // _SMALLEST)
    size = min(multiple * _SMALLEST, _LARGEST)
    recovery = "default" if has_log else "no_wal_writes"
    options = f"row_group_size {size}, recovery_mode '{recovery}'"
    connection.execute(f"attach {quote_path(file)} as {name} ({options})")
