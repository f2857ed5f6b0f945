"""Say what the audit and the runs' missing results could change in a ranking."""

from collections.abc import Mapping
from typing import Any

from .audit import fair_rate, uncounted, unfair_in_rates
from .numbers import percent
from .rankings import Standing, value_of
from .sentences import Text, fill, joined, listed
from .text import plural

Row = Mapping[str, Any]

_NAMED = 3


def doubts(standing: Standing) -> Text:
    """Return sentences on what the audit and the runs' coverage could change."""
    found = joined([_unfair(standing), _incomplete(standing), _unplaced(standing)])
    if not found and standing.caveat:
        found = fill("Caveat on the first two: {caveat}", caveat=standing.caveat)
    if not found and standing.flags is not None:
        found = ["The audit found nothing that could change this."]
    return joined([found, uncounted(standing.flags or ())])


def is_in_doubt(standing: Standing) -> bool:
    return bool(_close_when_fair(standing) or _incomplete(standing) or _unplaced(standing))


def _unfair(standing: Standing) -> Text:
    if not (trials := unfair_in_rates(standing.flags or ())):
        return []
    leader, close = standing.leader, _close_when_fair(standing)
    fair = [row for row in (leader, *standing.rivals) if _fair(row, "value") is not None]
    best = max(fair, key=lambda row: _fair(row, "value"), default=leader)
    if not fair:
        outcome = "Without those no trial is left."
    elif not standing.rivals:
        outcome = "Without those it is {rate}."
    elif best is not leader:
        outcome = "Without those, {best} would be first, with {rate}."
    elif close:
        outcome = "Without those, {best} has {rate}, and {close} may be as good."
    else:
        outcome = "Without those, {best} is still clearly first, with {rate}."
    return fill(
        ("The rates count {trials}. " if standing.rivals else "It counts {trials}. ") + outcome,
        trials=trials,
        best=standing.name(best),
        rate=fair_rate(best) if best["unfair_attempts"] else value_of(best),
        close=listed([[standing.name(row)] for row in close], _NAMED),
    )


def _close_when_fair(standing: Standing) -> list[Row]:
    """Return the rivals that, on fair trials alone, are not clearly behind the leader.

    No test is run on those trials, so this goes by whether the intervals overlap.
    """
    leader = standing.leader
    if not any(row["unfair_attempts"] for row in standing.runs):
        return []
    low = _fair(leader, "value_low")

    def is_close(row: Row) -> bool:
        if not (row["unfair_attempts"] or leader["unfair_attempts"]):
            return row["is_tied_with_leader"] is not False
        high = _fair(row, "value_high")
        return low is None or high is None or bool(high >= low)

    return list(filter(is_close, standing.rivals))


def _fair(row: Row, column: str) -> Any:
    return row[f"fair_{column}" if row["unfair_attempts"] else column]


def _incomplete(standing: Standing) -> Text:
    """Name the runs whose missing results could change who is first."""
    leader, rivals = standing.leader, standing.rivals

    def matters(row: Row) -> bool:
        if row["basis"] == "score" or not rivals:
            return True
        # Accuracy already counts what is missing as wrong, and a success rate leaves it out.
        worst = row["value"] * (1 if row["basis"] == "answers" else row["coverage"])
        if row is leader:
            return bool(worst <= rivals[0]["value"])
        return bool(worst + 1 - row["coverage"] >= leader["value"])

    runs: list[Text] = [
        [standing.name(row), f" ({percent(row['coverage'])} judged)"]
        for row in (leader, *rivals)
        if row["coverage"] is not None and row["coverage"] < 1 and matters(row)
    ]
    template = "The results that are missing from {runs} could change this."
    return fill(template, runs=listed(runs, _NAMED)) if runs else []


def _unplaced(standing: Standing) -> Text:
    runs: list[Text] = [[standing.name(row)] for row in standing.runs if not row["place"]]
    template = "{count} can't be placed, as crashed sessions lack the score: {runs}."
    return fill(template, count=plural(len(runs), "run"), runs=listed(runs, _NAMED)) if runs else []
