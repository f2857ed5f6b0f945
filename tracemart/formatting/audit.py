"""Describe what the audit found in runs, where that bears on their figures."""

from collections.abc import Iterator, Sequence

from .numbers import percent, rate_with_interval
from .sentences import Mention, Text, fill, joined, listed, plain
from .tables import Row
from .text import plural

# Each follows a number of trials.
_FAULTS = {
    "agent_never_ran": "whose agent never ran",
    "grader_never_ran": "whose grader never ran",
    "infrastructure": "whose infrastructure failed",
    "ungraded": "never graded",
}
_LEFT_OUT = {"duplicate": "copied trial", "superseded": "replaced attempt"}
_GAPS = {"lost": "lost spans or attributes", "no_usage": "unknown tokens or cost"}


def describe_fair_rate(ranking: Row, flags: Sequence[Row]) -> Text:
    """Return the unfair trials in a run's rate and the rate without them, if it has any."""
    if not ranking["unfair_attempts"]:
        return []
    template = "Its {rate} counts {trials}. Without those it is {fair}."
    if ranking["fair_value"] is None:
        template = "Its {rate} rests on no fair trial: {trials}."
    rate, trials = percent(ranking["value"]), unfair_in_rates(flags)
    return fill(template, rate=rate, trials=trials, fair=rate_with_interval(ranking, "fair_value"))


def describe_audit(ranking: Row, flags: Sequence[Row]) -> Iterator[str]:
    """Yield sentences on a run, from its row of run_rankings and its rows of run_audit."""
    yield from map(plain, filter(None, [describe_fair_rate(ranking, flags), uncounted(flags)]))
    by_flag = {row["flag"]: row for row in flags}
    for flag, gap in _GAPS.items():
        if flag in by_flag and (flag == "lost" or ranking["has_usage"]):
            yield f"{plural(by_flag[flag]['records'], 'trial')} with {gap}."


def unfair_in_rates(flags: Sequence[Row]) -> Text:
    """Return a list of the unfair trials that rates count, from rows of run_audit."""
    return _faults(flags, "unfair_in_rate")


def uncounted(flags: Sequence[Row]) -> Text:
    """Return sentences on the trials that are in no rate."""
    # The trials that merely lack a verdict are told with the run's coverage.
    unjudged = [
        {**row, "in_no_rate": row["unfair"] - row["unfair_in_rate"]}
        for row in flags
        if row["flag"] != "ungraded"
    ]
    faults = _faults(unjudged, "in_no_rate")
    counts = (_count(flags, flag, "left_out", noun) for flag, noun in _LEFT_OUT.items())
    left_out = listed([count for count in counts if count])
    return joined(
        [
            faults and fill("In no rate: {faults}.", faults=faults),
            left_out and fill("Left out: {trials}.", trials=left_out),
        ]
    )


def _faults(flags: Sequence[Row], column: str) -> Text:
    phrases: list[Text] = []
    for flag, words in _FAULTS.items():
        if count := _count(flags, flag, column, "" if phrases else "trial"):
            phrases.append([*count, f" {words}"])
    return listed(phrases)


def _count(flags: Sequence[Row], flag: str, column: str, noun: str) -> Text:
    rows = [row for row in flags if row["flag"] == flag and row[column]]
    total, runs = sum(row[column] for row in rows), [row["run"] for row in rows]
    words = plural(total, noun) if noun else f"{total:,}"
    return [Mention(words, "flags", runs, {"flag": flag, "trials": column})] if rows else []
