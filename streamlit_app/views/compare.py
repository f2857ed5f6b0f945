"""The Compare page: whether one run is really better than another, and on which tasks."""

import streamlit as st

from tracemart.errors import TracemartError
from tracemart.formatting.comparisons import is_of_verdicts
from tracemart.formatting.labels import short_labels
from tracemart.warehouse.reader import Row
from tracemart.warehouse.run_pair import RunPair

from .. import selection
from ..layout import heading, notice, title
from ..lists.flipped_tasks import show_flipped_tasks
from ..lists.problems import OF_RUNS, problems_table
from ..lists.score_gaps import score_gaps_table
from ..marts import Marts
from ..sections.breakdowns import Breakdown, choose_breakdown
from ..sections.differences import differences_table, show_verdict
from ..sections.failures import causes_by_run
from ..sections.rivals import rivals_table

# The pairs that the build compared, with those that have verdicts and most tasks first.
_PAIRS = """
    select run_a, run_b from (
        select run_a, run_b, true as has_verdicts, tasks, rate_a as a, rate_b as b
        from run_comparisons
        union all
        select run_a, run_b, false, tasks, -a.place, -b.place
        from score_comparisons
        join run_rankings as a on run_a = a.run and name = a.score and a.basis = 'score'
        join run_rankings as b on run_b = b.run
    )
    where run_a = coalesce($a, run_a)
    order by has_verdicts desc, tasks desc, a desc, b desc, run_a, run_b
"""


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
        compared = _show_comparison(marts, pair, breakdown)
    except TracemartError as error:
        notice(str(error), tone="warning")
        compared = None
    if marts.rows(f"{OF_RUNS} limit 1", runs=runs):
        problems_table("What the build noted about these runs", runs).show(marts)
    rivals_table(marts, pair.run_a, pair.run_b, compared).show(marts, "run_comparisons")
    if compared and is_of_verdicts(compared):
        _show_failures(marts, compared, is_built=pair.run_b in partners)
    elif compared and compared["tasks"]:
        score_gaps_table(marts, compared).show(marts)


def _show_failures(marts: Marts, verdicts: Row, *, is_built: bool) -> None:
    runs = [verdicts["run_a"], verdicts["run_b"]]
    query = "select distinct cause from cause_rates where run in $runs and failed_sessions > 0"
    if causes := marts.values(f"{query} order by 1", runs=runs):
        causes_by_run(marts, runs, causes, "Causes of failure").show(marts)
    if verdicts["tasks"] and is_built:
        show_flipped_tasks(marts, verdicts)
    elif not verdicts["tasks"]:
        st.html(heading("Flipped tasks"))
        notice("These sessions share no tasks, so they can't be paired. Give each a task id.")


def _choose_pair(marts: Marts) -> tuple[RunPair, list[str]]:
    """Show the pickers, and return the pair and the runs that the build compared with run A."""
    labels = marts.options(short_labels({run: run for run in marts.runs}, 60))
    default = marts.values(f"select run_a from ({_PAIRS} limit 1)", a=None)
    a = selection.choose(
        "Run A", "a", list(labels), describe=labels.__getitem__, default=next(iter(default), None)
    )
    partners = [row["run_b"] for row in marts.rows(_PAIRS, a=a)]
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


def _show_comparison(marts: Marts, pair: RunPair, chosen: Breakdown) -> Row:
    """Show the pair's results, and return the comparison that the page is about."""
    main = pair.headline(chosen.score) or next(iter(pair.scores), None)
    if main is None:
        raise pair.not_comparable()
    show_verdict(marts, main)
    if chosen.attribute:
        score = None if is_of_verdicts(main) else main["name"]
        attribute, rows = pair.slices(chosen.attribute, score)
        name = f"Mean {score} by {attribute}" if score else f"By {attribute}"
        differences_table(name, attribute, rows).show(marts, "slices")
    if pair.scores:
        differences_table("Scores and measures", "Score", pair.scores).show(marts)
    return main
