"""Ids that pandas wrote as `17.0`, since one gap makes a column of whole numbers floats."""

import re

from .record import Record
from .values import squash

_WHOLE = re.compile(r"\s*(?:(-?\d+)(?:\.0)?)?\s*")


def restore_whole_ids(records: list[Record], other_columns: set[str]) -> None:
    """Only in a column of nothing but whole numbers: beside `3.1`, the id `3.0` is meant."""
    for name in dict.fromkeys(name for _, row in records for name in row):
        if squash(name).endswith(("id", "level")) or squash(name) in other_columns:
            rows = [row for _, row in records if isinstance(row.get(name), str)]
            if all(_WHOLE.fullmatch(row[name]) for row in rows):
                for row in rows:
                    row[name] = row[name].strip().removesuffix(".0")
