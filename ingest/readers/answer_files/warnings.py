"""Warnings about ids, answers and truths that a program may have changed on their way to a file."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence

from ...decode.record import Record
from ...decode.values import as_answer
from ...rows import Problem, Recurrence

_SCIENTIFIC = re.compile(r"\d(\.\d+)?e\+\d+", re.IGNORECASE)
_TOTAL = re.compile(r"(grand )?totals?:?", re.IGNORECASE)
# From here on, a float no longer holds every whole number.
_FIRST_ROUNDED = 2**53
_CELLS_NAMED = 5


def unsure_cells(cells: Sequence[tuple[int, str, str]]) -> Iterator[Problem]:
    """Warn of cells that may not be what was typed, given each one's line, address and text."""
    if cells:
        named = [
            f"{address} was read as '{text[:40]}'" for _, address, text in cells[:_CELLS_NAMED]
        ]
        more = f", and {len(cells) - len(named):,} more" if len(cells) > len(named) else ""
        message = (
            "Some cells are dates, times, formulas or formatted numbers, and may not be what was "
            f"typed: {', '.join(named)}{more}. Format the column as Text, and enter them again."
        )
        yield Problem(message, cells[0][0], "warning")


def rounded_ids(ids: Iterable[Record]) -> Iterator[Problem]:
    for line, value in ids:
        is_large_float = isinstance(value, float) and abs(value) >= _FIRST_ROUNDED
        if is_large_float or (isinstance(value, str) and _SCIENTIFIC.fullmatch(value)):
            message = (
                f"Task ids such as {value} were rounded, so different tasks may share one. "
                "Write the ids as text."
            )
            yield Problem(message, line, "warning", Recurrence("rounded ids"))
            return


def total_row(last_id: Iterable[Record]) -> Iterator[Problem]:
    for line, value in last_id:
        if isinstance(value, str) and _TOTAL.fullmatch(value.strip()):
            message = f"The last row, '{value}', counts as a task. Remove it if it is a summary."
            yield Problem(message, line, "warning")


def decomposed_accents(*columns: Iterable[Record]) -> Iterator[Problem]:
    """Warn of NFD accents, which `gaia_correct`, like the leaderboard, tells from composed ones."""
    cells = ((rank, *cell) for rank, column in enumerate(columns) for cell in column)
    for rank, line, value in cells:
        text = as_answer(value) or ""
        if len(unicodedata.normalize("NFC", text)) < len(text):
            message = (
                f"Accents in texts such as '{text[:40]}' are separate characters (NFD), which "
                "gaia_correct, unlike exact_match, takes for other letters. Save the file as NFC."
            )
            yield Problem(message, line, "warning", Recurrence("accents", rank=rank))
            return
