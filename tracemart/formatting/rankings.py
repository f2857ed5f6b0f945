"""Mark the runs of a ranking that can't be told from its leader, and say which way it goes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from .numbers import amount, amount_interval, interval, percent
from .sentences import Mention
from .tables import Row
from .text import first_few, one_line

# How many runs a sentence names before it counts the rest.
RUNS_NAMED = 3
LEAD = "Lead"
TIE_NOTE = "A tied run can't be told from first place, after Holm's correction for all pairs."


@dataclass(frozen=True)
class Standing:
    """One ranking's rows of run_rankings, with the leader first and those without a place last.

    Each row also has the `caveat` on comparing it with the leader. `names` has each run's label.
    `flags` are the runs' rows of run_audit, or None if there was no audit.
    """

    runs: Sequence[Row]
    names: Mapping[str, str]
    flags: Sequence[Row] | None = None

    @property
    def leader(self) -> Row:
        return self.runs[0]

    @property
    def rivals(self) -> list[Row]:
        return [row for row in self.runs[1:] if row["place"]]

    def name(self, row: Row) -> Mention:
        return Mention(self.names[row["run"]], "runs", [row["run"]])


def well_judged(runs: Sequence[Row], fewest: int = 0) -> list[Row]:
    """Return the runs judged on `fewest` tasks or more, and on half as many as any other."""
    most = max((row["tasks_judged"] for row in runs), default=0)
    return [row for row in runs if row["tasks_judged"] >= max(fewest, most / 2)]


def value_of(row: Row) -> str:
    return amount(row["value"]) if row["basis"] == "score" else percent(row["value"])


def interval_of(row: Row) -> str:
    write = amount_interval if row["basis"] == "score" else interval
    return write(row["value_low"], row["value_high"])


def lead_of(row: Row) -> str:
    """Return the mark of a row that has the `place` and `is_tied_with_leader` of run_rankings.

    A row without `better` is taken to be of a rate.
    """
    if not row["is_tied_with_leader"]:
        return ""
    if row["place"] != 1:
        return "tied"
    return "leads" if row.get("better", "higher") else "highest"


def describe_directions(scores: Sequence[Row]) -> str:
    """Say for which scores lower is better, and for which it is unknown, by `name` and `better`."""
    sentences = []
    if lower := _names(scores, "lower"):
        sentences.append(f"Lower is better for {lower}.")
    if unknown := _names(scores, None):
        sentences.append(
            f"It is unknown whether higher or lower is better for {unknown}. To say which, use the "
            "setting 'scores'."
        )
    return " ".join(sentences)


def _names(scores: Sequence[Row], better: str | None) -> str:
    names = (one_line(row["name"], 40) for row in scores if row["better"] == better)
    return first_few(list(dict.fromkeys(names)), 5)
