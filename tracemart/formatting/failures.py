"""Say in a few sentences how many of some runs' sessions or answers failed, and why."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal

from .findings import CAUSE_PHRASES
from .sentences import Mention, Text, fill, joined
from .tables import Row

Subjects = Literal["sessions", "answers"]

# These say that something failed, and not why.
_NO_CAUSES = ("unexplained", "wrong")
_MAIN_CAUSES = 2


def describe_failures(name: Mention, failures: Sequence[Row], misses: Sequence[Row]) -> Text:
    """Return sentences on one run's failed sessions or, if it has none, on its wrong answers."""
    kinds: list[tuple[Sequence[Row], Subjects, str]] = [
        (failures, "sessions", "{name} failed in {count} of its sessions."),
        (misses, "answers", "{name} got {count} of its answers wrong."),
    ]
    for groups, kind, template in kinds:
        if own := [group for group in groups if group["run"] in name.runs]:
            opening = fill(template, name=name, count=count_failures(own, kind, name.runs))
            return joined([opening, main_causes(own, kind, name.runs)])
    return []


def count_failures(groups: Sequence[Row], kind: Subjects, runs: Sequence[str]) -> Mention:
    """Return the number of failures. Each of `groups` has a `cause` and its `failures`."""
    total = sum(group["failures"] for group in groups)
    return Mention(f"{total:,}", kind, runs, {"show": "failed" if kind == "sessions" else "wrong"})


def main_causes(groups: Sequence[Row], kind: Subjects, runs: Sequence[str]) -> Text:
    """Return sentences on the commonest causes, and on the failures that have none."""
    counts: Counter[str] = Counter()
    for group in groups:
        counts[group["cause"]] += group["failures"]
    failed = count_failures(groups, kind, runs)

    def mention(count: int, cause: str) -> Mention:
        key = "mainly" if kind == "sessions" else "reason"
        return failed._replace(words=f"{count:,}", filters={**failed.filters, key: cause})

    causes = sorted(counts.keys() - _NO_CAUSES, key=lambda cause: (-counts[cause], cause))
    told = joined(
        ([mention(counts[c], c), f" {CAUSE_PHRASES[c]}"] for c in causes[:_MAIN_CAUSES]), ", and "
    )
    untold = sum(counts[cause] for cause in _NO_CAUSES)
    rest = mention(untold, "unexplained" if kind == "sessions" else "wrong")
    return joined(
        [
            fill("Above all, {told}.", told=told) if told else [],
            fill("Nothing was found that says why {rest} failed.", rest=rest) if untold else [],
        ]
    )
