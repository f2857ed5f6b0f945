"""Rank runs by the mean of a score, as whole runs or within each slice."""

from itertools import groupby

from tracemart.formatting import amount
from tracemart.formatting.comparisons import mean_interval
from tracemart.formatting.rankings import describe_directions
from tracemart.formatting.sentences import Mention, fill
from tracemart.warehouse.conclusions import Conclusion
from tracemart.warehouse.on_demand import slice_means
from tracemart.warehouse.reader import Row

from .. import columns, targets
from ..columns import Column
from ..markup import Html, muted, tag
from ..marts import Marts, Query
from ..paged_table import Table
from .conclusions import show_boxes

_MOST_SCORES = 3
_MEANS = """
    select * exclude (benchmark) from score_summaries
    left join (select run, benchmark from run_rankings) using (run)
    left join (
        select run, score as name, place, is_tied_with_leader from run_rankings
        where basis = 'score'
    ) using (run, name)
    where run in $runs and name = $score
    order by benchmark, if(better = 'lower', mean, -mean), run
"""


def show_chosen_score(marts: Marts, runs: list[str], score: str, attribute: str | None) -> None:
    means = marts.rows(_MEANS, runs=runs, score=score)
    groups = groupby(means, lambda row: marts.runs[row["run"]].group)
    show_boxes(marts, [_conclusion(marts, group, *rows) for group, rows in groups])
    _means_table(marts, runs, score, attribute).show(marts)


def show_main_scores(marts: Marts, runs: list[str], attribute: str | None) -> None:
    """Show each score that ranks one of the runs, and then the commonest others."""
    query = """
        select name from score_summaries where run in $runs and not is_measure
        group by name order by sum(n) desc, name
    """
    ranking = dict.fromkeys(filter(None, (marts.runs[run].ranking_score for run in runs)))
    others = [name for name in marts.values(query, runs=runs) if name not in ranking]
    for number, score in enumerate([*ranking, *others][: max(_MOST_SCORES, len(ranking))]):
        _means_table(marts, runs, score, attribute).show(marts, f"score_summaries{number or ''}")


def _conclusion(marts: Marts, group: str, first: Row, *others: Row) -> Conclusion:
    end = "lowest" if first["better"] == "lower" else "highest"
    template = (
        "{run} has the {end} mean {score}, {mean}"
        if others
        else "{run} has a mean {score} of {mean}"
    )
    run = Mention(marts.names[first["run"]], "runs", [first["run"]])
    headline = fill(template, run=run, end=end, score=first["name"], mean=amount(first["mean"]))
    if not others:
        return Conclusion(group, headline, [])
    second = others[0]
    gap = fill(
        "Next is {run}, with {mean}. {pair} says whether the gap is more than chance.",
        run=Mention(marts.names[second["run"]], "runs", [second["run"]]),
        mean=amount(second["mean"]),
        pair=Mention("Compare", "pair", [first["run"], second["run"]], {"score": first["name"]}),
    )
    return Conclusion(group, headline, [gap])


def _means_table(marts: Marts, runs: list[str], score: str, attribute: str | None) -> Table:
    if attribute:
        rows = slice_means(marts.connection, runs, score, attribute)
    else:
        rows = marts.rows(_MEANS, runs=runs, score=score)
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
            *([] if attribute else [columns.rank("place").if_any()]),
            columns.run(marts),
            *([columns.LEAD] if any(row.get("is_tied_with_leader") for row in rows) else []),
            Column("Mean", mean, "mean", "tm-chart tm-mean", axis=ticks),
            columns.value("Values", "n", to=targets.subjects(marts, *keys, scored=score)),
            *([] if attribute else [columns.value("Without it", "missing")]),
        ],
        note=describe_directions([{"name": score, "better": row["better"]} for row in rows[:1]]),
        group_by=lambda row: row["value"] if attribute else marts.runs[row["run"]].group,
        empty="No answer or session of these runs has both that score and that attribute.",
        page_size=15,
    )
