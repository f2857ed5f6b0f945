"""Quote names, text and file paths for DuckDB's SQL."""

import os
import re
from pathlib import Path

from tracemart.errors import TracemartError


def quote_name(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def quote_text(text: object) -> str:
    return "'" + str(text).replace("'", "''") + "'"


def duckdb_path(file: Path) -> str:
    """Return the path for DuckDB, or raise if it would misread it.

    It is absolute, since DuckDB gives a meaning to a leading `md:`, `:memory:` or `~`.
    """
    path = str(file.resolve())
    if os.sep == "/" and "\\" in path:
        cause = "a backslash"  # it would open a/b for a\b
    elif re.search("[\ud800-\udfff]", path):
        cause = "a name that is not UTF-8"
    else:
        return path
    raise TracemartError(
        f"DuckDB can't open a path that has {cause}: {file}. Rename the folder, or keep the "
        "warehouse elsewhere with --warehouse-dir, or with 'warehouse_dir' in tracemart.yml."
    )


def quote_path(file: Path) -> str:
    return quote_text(duckdb_path(file))
