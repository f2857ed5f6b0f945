"""Let the user choose a score and an attribute, and show the runs' results by those."""

from dataclasses import dataclass

from tracemart.formatting import p_value

from .. import columns, selection, targets
from ..marts import Marts, Query
from ..paged_table import Table
from .scores import show_chosen_score, show_main_scores


@dataclass(frozen=True)
class Breakdown:
    """A choice of score and attribute. No score means verdicts, and no attribute whole runs."""

    score: str | None = None
    attribute: str | None = None


def choose_breakdown(marts: Marts, runs: list[str], *, shared_by: int = 1) -> Breakdown:
    """Show pickers for the scores and attributes that at least `shared_by` of the runs have."""
    rows = "where run in $runs group by 1 having count(distinct run) >= $shared_by order by"
    values = {"runs": runs, "shared_by": shared_by}
    scores = marts.values(f"select name from score_summaries {rows} min(is_measure), 1", **values)
    only_scores = [run for run in runs if marts.runs[run].ranking_score]
    neither = "Success or accuracy" if len(only_scores) < len(runs) else "The main score"
    score = selection.choose_optional("Score", "score", scores, neither)
    # slice_rates is far smaller, but has only the slices that have verdicts.
    sliced = "fct_slices" if score or only_scores else "slice_rates"
    attributes = marts.values(f"select attribute from {sliced} {rows} 1", **values)
    return Breakdown(score, selection.choose_optional("Slice by", "by", attributes, "Nothing"))


def show_breakdown(marts: Marts, runs: list[str], chosen: Breakdown) -> None:
    """Show the chosen score or slices. Runs that have no verdicts go by their scores anyway."""
    if chosen.score:
        show_chosen_score(marts, runs, chosen.score, chosen.attribute)
        return
    only_scores = [run for run in runs if marts.runs[run].ranking_score]
    if chosen.attribute and len(only_scores) < len(runs):
        _rates(marts, runs, chosen.attribute).show(marts)
    if only_scores:
        show_main_scores(marts, only_scores, chosen.attribute)


def _rates(marts: Marts, runs: list[str], attribute: str) -> Table:
    successes = targets.subjects(marts, "attribute", "value", only_successes=True)
    return Table(
        f"By {attribute}",
        "slice_rates",
        Query(
            "from slice_rates where run in $runs and attribute = $attribute",
            {"runs": runs, "attribute": attribute},
            order_by="try_cast(value as double), value, rate desc, run",
        ),
        [
            columns.run(marts),
            columns.rate("Success or accuracy", "rate", "successes", "trials", to=successes),
            columns.value("Tasks", "tasks"),
            columns.value("p after Holm", "p_value_holm", p_value),
        ],
        note="The p-value sets a slice against the rest of its own run.",
        group_by=lambda row: row["value"],
        page_size=15,
    )
