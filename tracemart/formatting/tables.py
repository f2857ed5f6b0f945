"""Lay out rows as a plain-text table."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from .numbers import cell
from .text import one_line

Row = Mapping[str, Any]

_NUMERIC = re.compile(
    r"[-+$]?\d(?:[\d.,/%e+ ()–-]|to |times|by task|judged|tied|all distinct|of |tasks)*|N/A|NULL|"
)


def table(
    header: Sequence[str], rows: Iterable[Sequence[object]], max_width: int | None = None
) -> str:
    """Return the table as text, with the columns that hold only numbers aligned to the right."""
    from tabulate import tabulate  # slow to import, and `score` prints no table

    body = [[one_line(cell(value), max_width) for value in row] for row in rows]
    sides = ["right" if is_numeric else "left" for is_numeric in numeric_columns(header, body)]
    return tabulate(
        body,
        list(map(one_line, header)),
        colalign=sides if body else None,
        disable_numparse=True,
        preserve_whitespace=True,
    )


def numeric_columns(header: Sequence[str], body: Sequence[Sequence[str]]) -> list[bool]:
    return [all(_NUMERIC.fullmatch(row[place]) for row in body) for place in range(len(header))]
