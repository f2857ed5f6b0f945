"""The Compare page: whether one run is really better than another, and on which tasks."""

import streamlit as st

from tracemart.errors import TracemartError
from tracemart.formatting import NOT_AVAILABLE, p_value, points
from tracemart.formatting.comparisons import is_of_verdicts
from tracemart.warehouse.reader import Row
from tracemart.warehouse.run_pair import RunPair

from .. import columns, selection
from ..columns import Column
from ..layout import heading, notice, title
from ..lists.flipped_tasks import show_flipped_tasks
from ..lists.problems import OF_RUNS, problems_table
from ..markup import Html, link, muted, tag
from ..marts import Marts, Query
from ..paged_table import Table
from ..runs import short_labels
from ..sections.breakdowns import Breakdown, choose_breakdown
from ..sections.differences import differences_table, show_verdict
from .causes import causes_by_run

_NAMED = 3


def show(marts: Marts) -> None:
    title("Compare", "Whether the difference between two runs is more than chance.")
    if len(marts.runs) < 2:
        notice("It takes two runs to compare. Add a second, then run: tracemart build")
        return
    with selection.controls():
        pair, partners = _choose_pair(marts)
    runs = [pair.run_a, pair.run_b]
    with selection.controls():
        breakdown = choose_breakdown(marts, runs, shared_by=2)
    try:
        verdicts = _show_comparison(marts, pair, breakdown)
    except TracemartError as error:
        notice(str(error), tone="warning")
        verdicts = None
    if marts.rows(f"{OF_RUNS} limit 1", runs=runs):
        problems_table("What the build noted about these runs", runs).show(marts)
    _others(marts, pair, sorted(marts.runs.keys() - {pair.run_a, *partners})).show(marts)
    if not verdicts:
        return
    query = "select distinct cause from cause_rates where run in $runs and failed_sessions > 0"
    if causes := marts.values(f"{query} order by 1", runs=runs):
        causes_by_run(marts, runs, causes, "Causes of failure").show(marts)
    if verdicts["tasks"] and pair.run_b in partners:
        show_flipped_tasks(marts, verdicts)
    elif not verdicts["tasks"]:
        st.html(heading("Flipped tasks"))
        notice("These sessions share no tasks, so they can't be paired. Give each a task id.")


def _choose_pair(marts: Marts) -> tuple[RunPair, list[str]]:
    """Show the pickers, and return the pair and the runs that the build compared with run A."""
    labels = marts.options(short_labels({run: run for run in marts.runs}, 60))
    fullest = "order by tasks desc, rate_a desc, rate_b desc, run_a, run_b"
    default = marts.values(f"select run_a from run_comparisons {fullest} limit 1")
    a = selection.choose(
        "Run A", "a", list(labels), describe=labels.__getitem__, default=next(iter(default), None)
    )
    partners = marts.values(f"select run_b from run_comparisons where run_a = $a {fullest}", a=a)
    options = sorted(labels.keys() - {a}, key=lambda run: (run not in partners, run))
    b = selection.choose(
        "Run B",
        "b",
        options,
        describe=labels.__getitem__,
        default=next(iter(partners), None),
        asked=[] if st.query_params.get("b") == a else None,
    )
    selection.pin("a", a)
    selection.pin("b", b)
    return RunPair(marts.connection, a, b), partners


def _show_comparison(marts: Marts, pair: RunPair, chosen: Breakdown) -> Row | None:
    """Show the pair's results, and return the comparison of its verdicts if there is one."""
    main = pair.headline(chosen.score)
    if main is None and not pair.scores:
        raise pair.not_comparable()
    if main is None:
        notice("The two runs have no verdicts in common, so only their scores are compared.")
    else:
        show_verdict(marts, main)
    if main and chosen.attribute:
        score = None if is_of_verdicts(main) else main["name"]
        attribute, rows = pair.slices(chosen.attribute, score)
        differences_table(f"By {attribute}", attribute, rows).show(marts, "slices")
    if pair.scores:
        differences_table("Scores and measures", "Score", pair.scores).show(marts)
    return pair.verdicts


def _about_left_out(runs: list[str]) -> str | None:
    if not runs:
        return None
    names = ", ".join(runs) if len(runs) <= _NAMED else f"{len(runs):,} other runs"
    return f"The build did not compare A with {names}. Choose one as B to do so, or to see why not."


def _others(marts: Marts, pair: RunPair, left_out: list[str]) -> Table:
    def difference(row: Row) -> Html:
        values = [row[f"difference{end}"] for end in ("", "_low", "_high")]
        _, low, high = [None if value is None else (value + 1) / 2 for value in values]
        return tag(
            "div",
            tag("b", points(values[0])),
            columns.whisker((values[0] + 1) / 2, low, high),
            muted(NOT_AVAILABLE if low is None else f"{points(values[1])} to {points(values[2])}"),
            class_="tm-rate",
            style=f"--model:{marts.runs[row['run_b']].colour}",
        )

    def verdict(row: Row) -> Html:
        text = row["verdict_holm"]
        text = f"A is {text}" if text in ("better", "worse") else text
        text += ", with a caveat" if row["caveat"] else ""
        return link(text, "compare", a=row["run_a"], b=row["run_b"])

    return Table(
        "A against each run",
        "run_comparisons",
        Query(
            "from run_comparisons where run_a = $run_a order by difference, run_b",
            {"run_a": pair.run_a},
        ),
        [
            columns.run(marts, "run_b"),
            Column(
                "A's lead, in percentage points",
                difference,
                "difference",
                "tm-chart tm-difference",
                axis=columns.axis("−100", "0", "+100"),
            ),
            columns.value("Shared tasks", "tasks"),
            columns.value("p", "p_value", p_value),
            columns.value("p after Holm", "p_value_holm", p_value),
            Column("Verdict after Holm", verdict, "verdict_holm", "tm-prose"),
        ],
        row_attributes=lambda row: {"class_": "tm-chosen" if row["run_b"] == pair.run_b else ""},
        note=_about_left_out(left_out),
        empty="The build compared A with no other run.",
        page_size=10,
    )
