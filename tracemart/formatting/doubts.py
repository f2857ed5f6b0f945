"""Say what the audit and the runs' missing results could change in a ranking."""

from .audit import describe_fair_rate, uncounted, unfair_in_rates
from .numbers import percent, rate_with_interval, steady
from .rankings import RUNS_NAMED, Standing, value_of
from .sentences import Text, fill, joined, listed
from .tables import Row
from .text import plural


def doubts(standing: Standing) -> Text:
    """Return sentences on what the audit and the runs' coverage could change."""
    found = joined([_unfair(standing), *_other_doubts(standing)])
    if not found and standing.flags is not None:
        found = ["The audit found nothing that could change this."]
    return joined([found, uncounted(standing.flags or ())])


def is_in_doubt(standing: Standing) -> bool:
    return _fair_leader(standing) is not standing.leader or any(_other_doubts(standing))


def _other_doubts(standing: Standing) -> list[Text]:
    return [_incomplete(standing), _unplaced(standing), _caveat(standing)]


def _caveat(standing: Standing) -> Text:
    """Return the first caveat on comparing the leader with a rival, and whom it holds for."""
    caveat = next((row["caveat"] for row in standing.rivals if row["caveat"]), None)
    runs: list[Text] = [[standing.name(row)] for row in standing.rivals if row["caveat"] == caveat]
    template = "Against {runs} there is a caveat: {caveat}"
    return fill(template, runs=listed(runs, RUNS_NAMED), caveat=caveat) if caveat else []


def _unfair(standing: Standing) -> Text:
    """Say who is first on fair trials. Where those change a test's verdict, that is a caveat."""
    if not standing.rivals:
        return describe_fair_rate(standing.leader, standing.flags or ())
    if not (trials := unfair_in_rates(standing.flags or ())):
        return []
    if (best := _fair_leader(standing)) is None:
        return fill("The rates rest on no fair trial: {trials}.", trials=trials)
    return fill(
        "The rates count {trials}. Without those, {best} {outcome} {rate}.",
        trials=trials,
        best=standing.name(best),
        outcome="has" if best is standing.leader else "would be first, with",
        rate=rate_with_interval(best, "fair_value") if best["unfair_attempts"] else value_of(best),
    )


def _fair_leader(standing: Standing) -> Row | None:
    """Return the run that would be first if only fair trials counted, unless no run has any."""
    runs = [standing.leader, *standing.rivals]
    if not any(row["unfair_attempts"] for row in runs):
        return standing.leader
    rates = [(row["fair_value" if row["unfair_attempts"] else "value"], row) for row in runs]
    known = (pair for pair in rates if pair[0] is not None)
    return max(known, key=lambda pair: steady(pair[0]), default=(None, None))[1]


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
    return fill(template, runs=listed(runs, RUNS_NAMED)) if runs else []


def _unplaced(standing: Standing) -> Text:
    runs: list[Text] = [[standing.name(row)] for row in standing.runs if not row["place"]]
    template = "{count} can't be placed, as crashed sessions lack the score: {runs}."
    return (
        fill(template, count=plural(len(runs), "run"), runs=listed(runs, RUNS_NAMED))
        if runs
        else []
    )
