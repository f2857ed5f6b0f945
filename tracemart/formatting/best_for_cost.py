"""Choose the runs that may be called best for their cost, and say so."""

from collections.abc import Mapping, Sequence

from .rankings import well_judged
from .tables import Row
from .text import first_few, plural

_FEWEST_TASKS = 10
_MOST_NAMES = 10


def best_for_cost(runs: Sequence[Row], cost: str) -> list[Row]:
    """Return the runs that no other matches for less, or beats for the same.

    `runs` are the rows of run_rankings for one ranking, and `cost` is `mean_cost_usd` or
    `mean_tokens`. A run that was judged on too few tasks is not chosen, and displaces no other. Nor
    is a run without a success chosen, however cheap it is.
    """
    rivals = well_judged(_placed(runs, cost), _FEWEST_TASKS)
    if len(rivals) < 2:
        return []
    return [
        row
        for row in rivals
        if row["value"] != 0 or row["better"] == "lower"
        if not any(_beats(other, row, cost) for other in rivals)
    ]


def describe_best_for_cost(runs: Sequence[Row], cost: str, names: Mapping[str, str]) -> str:
    """Return sentences on the outcome of `best_for_cost`. `names` has each run's label."""

    def listed(rows: Sequence[Row]) -> str:
        return first_few([names[row["run"]] for row in rows], _MOST_NAMES)

    placed = _placed(runs, cost)
    if best := best_for_cost(runs, cost):
        text = f"Best for their cost, in that no other run did as well for less: {listed(best)}."
    else:
        text = "No run can be called best for its cost."
    rivals = well_judged(placed, _FEWEST_TASKS)
    if thin := [row for row in placed if row not in rivals]:
        text += (
            f" Left out, as judged on fewer than {plural(_FEWEST_TASKS, 'task')} or on less than "
            f"half as many as another run: {listed(thin)}."
        )
    return text


def _placed(runs: Sequence[Row], cost: str) -> list[Row]:
    return [row for row in runs if row["place"] and row["better"] and row[cost] is not None]


def _beats(other: Row, row: Row, cost: str) -> bool:
    # Places already follow the score's direction, and are equal where the results are.
    theirs, ours = ((run["place"], run[cost]) for run in (other, row))
    return bool(theirs != ours and theirs[0] <= ours[0] and theirs[1] <= ours[1])
