"""Let the user choose a score and an attribute, and show the runs' results by those."""

from dataclasses import dataclass

from tracemart.formatting import amount, p_value
from tracemart.formatting.comparisons import mean_interval
from tracemart.warehouse.on_demand import slice_means
from tracemart.warehouse.reader import Row

from .. import columns, selection, targets
from ..columns import Column
from ..markup import Html, muted, tag
from ..marts import Marts, Query
from ..paged_table import Table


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
    attributes = marts.values(f"select attribute from slice_rates {rows} 1", **values)
    return Breakdown(
        selection.choose_optional("Score", "score", scores, "Success or accuracy"),
        selection.choose_optional("Slice by", "by", attributes, "Nothing"),
    )


def show_breakdown(marts: Marts, runs: list[str], chosen: Breakdown) -> None:
    if chosen.score:
        _means(marts, runs, chosen.score, chosen.attribute).show(marts)
    elif chosen.attribute:
        _rates(marts, runs, chosen.attribute).show(marts)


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


def _means(marts: Marts, runs: list[str], score: str, attribute: str | None) -> Table:
    if attribute:
        rows = slice_means(marts.connection, runs, score, attribute)
    else:
        query = """
            from score_summaries left join (
                select run, score as name, place, is_tied_with_leader from run_rankings
                where basis = 'score'
            ) using (run, name)
            where run in $runs and name = $score
        """
        rows = marts.rows(query, runs=runs, score=score)
        rows.sort(key=lambda row: (marts.runs[row["run"]].group, -row["mean"], row["run"]))
    ends = [row[end] for row in rows for end in ("mean", "mean_low", "mean_high")]
    ends = [end for end in ends if end is not None] or [0]
    lowest, width = min(ends), (max(ends) - min(ends)) or 1

    def mean(row: Row) -> Html:
        places = (row[end] for end in ("mean_low", "mean_high"))
        low, high = (None if end is None else (end - lowest) / width for end in places)
        line = columns.whisker((row["mean"] - lowest) / width, low, high)
        return tag(
            "div", tag("b", amount(row["mean"])), line, muted(mean_interval(row)), class_="tm-rate"
        )

    ticks = columns.axis(*(amount(lowest + width * part) for part in (0, 0.5, 1)))
    keys = ("attribute", "value") if attribute else ()
    return Table(
        f"Mean {score}" + (f" by {attribute}" if attribute else ""),
        "score_summaries",
        Query.of_rows(rows),
        [
            columns.run(marts),
            *([columns.LEAD] if any(row.get("is_tied_with_leader") for row in rows) else []),
            Column("Mean", mean, "mean", "tm-chart tm-mean", axis=ticks),
            columns.value("Values", "n", to=targets.subjects(marts, *keys, scored=score)),
            *([] if attribute else [columns.value("Without it", "missing")]),
        ],
        group_by=lambda row: row["value"] if attribute else marts.runs[row["run"]].group,
        empty="No answer or session of these runs has both that score and that attribute.",
        page_size=15,
    )
