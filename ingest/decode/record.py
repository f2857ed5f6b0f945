"""`Record`, the unit that JSON, CSV, Parquet and Excel files are all decoded to."""

from typing import Any, NamedTuple


class Record(NamedTuple):
    """A top-level JSON value, an item of a top-level array, or a table's row, with its line."""

    line: int
    value: Any
