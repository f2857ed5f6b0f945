"""Say which column of each table became what, for `build` and its `--dry-run`."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from .tables import Row
from .text import first_few, one_line, plural

_MOST_LINES = 20
_LONGEST_LINE = 600


def describe_readings(files: Iterable[Row]) -> Iterator[str]:
    """Yield the section on these rows of `input_files`, if any is a table.

    Where there are too many for a line each, those that were read alike share one.
    """
    tables = [(row["path"], row["column_roles"]) for row in files if row["column_roles"]]
    if len(tables) > _MOST_LINES:
        alike = defaultdict(list)
        for path, roles in tables:
            alike[roles].append(path)
        tables = [(first_few(paths, 2), roles) for roles, paths in alike.items()]
    lines = [one_line(f"{paths}: {roles}", _LONGEST_LINE) for paths, roles in tables[:_MOST_LINES]]
    if more := len(tables) - len(lines):
        lines.append(f'… and {plural(more, "more layout")}: tracemart sql "from input_files"')
    if lines:
        yield "\n  ".join(["Columns (the setting 'tables' changes them):", *lines])
