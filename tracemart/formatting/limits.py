"""Describe what a limit on each session's calls or cost would have done."""

from collections.abc import Sequence
from itertools import groupby, islice
from operator import itemgetter

from .numbers import dollars, percent
from .tables import Row

LIMITS_TITLE = "What a limit on each session would have done"
LIMITS_HEADER = ["Limit", "Sessions stopped", "Successes lost", "Saved"]


def mild_limits(effects: Sequence[Row], most: int) -> list[list[str | None]]:
    """Return the cells of each measure's lowest caps that would keep most successes.

    `effects` are one run's rows of limit_effects that stop a session, by measure and then by cap.
    """
    mild = [row for row in effects if 4 * (row["successes_lost"] or 0) < row["successes"]]
    by_measure = groupby(mild, key=itemgetter("measure"))
    return [_cells(row) for _, caps in by_measure for row in islice(caps, most)]


def describe_cap(row: Row) -> str:
    return f"{row['cap']:.0f} calls" if row["measure"] == "llm_calls" else f"${row['cap']:.2f}"


def _cells(row: Row) -> list[str | None]:
    saved = row["cost_saved_usd"]
    return [
        describe_cap(row),
        f"{row['sessions_stopped']}/{row['sessions']}",
        f"{row['successes_lost']}/{row['successes']}",
        None if saved is None else f"{dollars(saved)} ({percent(row['cost_saved_share'])})",
    ]
