"""Turn a table's rows into records: find the header, and name each cell by its column."""

import re
from collections.abc import Sequence
from typing import Any

from ..rows import Problem
from .column_names import Rank, has_role, words_of
from .record import Record
from .values import as_float, as_label, squash

ROWS_SEARCHED_FOR_HEADER = 30

_COLUMN_NAME = re.compile(r"(?:\w{0,24}_)?id|\w{0,24}(?:answer|question|prediction|truth)")
_CONTENT_COLUMN = re.compile(r"\w{0,24}(answer|prediction|truth)|messages")
_LONGEST_NAME = 60

NumberedRow = tuple[int, Sequence[Any]]
_WHOLE_NUMBER = re.compile(r"\s*(?:(-?\d+)(?:\.0)?)?\s*")


def is_known_column(name: str) -> bool:
    if len(name) > _LONGEST_NAME:
        return False
    is_a_result = has_role(name, "answer", at_least=Rank.BARE_REPLY) or has_role(
        name, "truth", at_least=Rank.LIKELY
    )
    return bool(_COLUMN_NAME.fullmatch(words_of(name))) or is_a_result or is_task_column(name)


def is_task_column(name: str) -> bool:
    is_plain = "." not in name and len(name) <= _LONGEST_NAME and squash(name) != "key"
    return is_plain and has_role(name, "task_id", "question", at_least=Rank.LIKELY)


def is_content_column(name: str) -> bool:
    """Return whether a column of this name holds answers, truths or chats."""
    return bool(_CONTENT_COLUMN.fullmatch(squash(name)))


def header_rank(cells: Sequence[Any]) -> tuple[int, int]:
    """Return how many cells look like column names that we know, and how many are filled."""
    names = [name for cell in cells if (name := as_label(cell))]
    if len(names) < 2:
        return 0, 0
    known = sum(map(is_known_column, names))
    # One word such as `prompt` among numbers is a value.
    has_numbers = any(as_float(name) is not None for name in names)
    return 0 if known == 1 and has_numbers else known, len(names)


def find_header(rows: Sequence[NumberedRow]) -> int:
    """Return the header's index among the rows, since it may stand under a title."""
    ranks = [header_rank(cells) for _, cells in rows[:ROWS_SEARCHED_FOR_HEADER]]
    widest = max(filled for _, filled in ranks)
    return max(
        range(len(ranks)), key=lambda index: (min(ranks[index][0], 2), ranks[index][1] * 2 > widest)
    )


def to_records(
    rows: Sequence[NumberedRow], problems: list[Problem], *, rows_are_whole: bool = False
) -> list[Record]:
    if not rows:
        return []
    header_index = find_header(rows)
    header_line, header = rows[header_index]
    names = [as_label(cell) for cell in header]
    has_repeats = len(set(filter(None, names))) < len(list(filter(None, names)))
    records = []
    for line, cells in rows[header_index + 1 :]:
        if cells == header or not any(map(as_label, cells)):
            continue
        if any(map(as_label, cells[len(names) :])):
            message = (
                f"The row has {len(cells)} cells and the header {len(names)}, so it was skipped. "
                "Put quotes around cells that hold the separator."
            )
            problems.append(Problem(message, line))
        else:
            if rows_are_whole and any(names[len(cells) :]):
                message = "The row has fewer cells than the header. Check that it isn't cut off."
                problems.append(Problem(message, line, "warning"))
                rows_are_whole = False
            named = [(name, cell) for name, cell in zip(names, cells, strict=False) if name]
            values = dict(named)
            if has_repeats and (lost := [name for name, cell in named if values[name] != cell]):
                message = f"Two columns are called '{lost[0]}'; the last was read. Rename one."
                problems.append(Problem(message, header_line, "warning"))
                has_repeats = False
            records.append(Record(line, values))
    return records


def restore_whole_ids(records: list[Record], other_columns: set[str]) -> None:
    """Turn ids like `17.0` into `17`: pandas writes whole numbers so if their column has a gap."""
    for name in dict.fromkeys(name for _, row in records for name in row):
        if squash(name).endswith(("id", "level")) or squash(name) in other_columns:
            rows = [row for _, row in records if isinstance(row.get(name), str)]
            # Only in a column of nothing but whole numbers: beside `3.1`, the id `3.0` is meant.
            if all(_WHOLE_NUMBER.fullmatch(row[name]) for row in rows):
                for row in rows:
                    row[name] = row[name].strip().removesuffix(".0")
