"""The Answers page: which answers were right, and why the others missed."""

import streamlit as st

from tracemart.formatting import decimal, number, percent
from tracemart.warehouse.reader import Row

from .. import columns, selection, targets
from ..charts.time_chart import show_accuracy_over_time
from ..columns import Column
from ..layout import notice, title
from ..lists.answers import show_answer_list
from ..markup import Html, join, link, muted, tag
from ..marts import Marts, Query
from ..paged_table import Table
from ..scope import Scope, choose_scope
from ..sections.breakdowns import Breakdown, choose_breakdown, show_breakdown
from ..sections.conclusions import show_conclusions
from ..sections.rankings import ACCURACY, accuracy_columns


def show(marts: Marts) -> None:
    jump = tag("a", "Go to every answer", href="#every-answer")
    title("Answers", join(["Which answers were right, and why the others missed. ", jump]))
    with selection.controls():
        scope = choose_scope(marts, marts.runs_in("answer_accuracy"), "answers")
        if scope is None:
            notice(
                "There are no answers. Put a table with a row for each task in the folder, "
                "beside its ground truth, then run: tracemart build"
            )
            return
        breakdown = choose_breakdown(marts, scope.runs)
    # A link to some answers should land on them, not on the summaries.
    is_list_first = st.query_params.get("first") == "answers"
    if is_list_first:
        show_answer_list(marts, scope)
    _show_summaries(marts, scope, breakdown)
    if not is_list_first:
        show_answer_list(marts, scope)


def _show_summaries(marts: Marts, scope: Scope, breakdown: Breakdown) -> None:
    if not breakdown.score:
        show_conclusions(marts, scope.runs)
    show_breakdown(marts, scope.runs, breakdown)
    if all(marts.runs[run].ranking_score for run in scope.runs):
        return
    _accuracy(marts, scope).show(marts)
    left, right = st.columns(2, gap="large")
    with left:
        order = "try_cast(level as double), level"
        _breakdown(marts, scope, "level", "By level", order).show(marts)
    with right:
        order = "max(tasks) over (partition by tool) desc, tool"
        _breakdown(marts, scope, "tool", "By the tools that a task needs", order).show(marts)
    left, right = st.columns(2, gap="large")
    with left:
        _misses(marts, scope).show(marts)
    with right:
        show_accuracy_over_time(marts, scope.runs)


def _accuracy(marts: Marts, scope: Scope) -> Table:
    return Table(
        "Accuracy",
        "answer_accuracy",
        Query(
            f"{ACCURACY} where run in $runs", scope.parameters, "accuracy_over_all_tasks desc, run"
        ),
        [
            columns.run(marts),
            *accuracy_columns(),
            columns.value("Exact match", "exact_match_rate", percent),
            columns.value("Similarity", "avg_similarity", decimal),
            columns.value("Contains", "contains_rate", percent),
        ],
        page_size=8,
    )


def _breakdown(marts: Marts, scope: Scope, part: str, name: str, order: str) -> Table:
    def label(row: Row) -> str:
        if row[part] is None:
            return f"No {part}"
        return f"Level {row[part]}" if part == "level" else str(row[part])

    wrong = columns.value("Wrong", "wrong", to=targets.answers(part, show="wrong"))
    return Table(
        name,
        f"accuracy_by_{part}",
        Query(
            f"select *, scored - correct as wrong from accuracy_by_{part} where run in $runs",
            scope.parameters,
            f"{order}, accuracy desc, run",
        ),
        [
            columns.run(marts),
            columns.rate(
                "Accuracy",
                "accuracy",
                "correct",
                "scored",
                to=targets.answers(part, show="right"),
                stacked=True,
            ),
            wrong.meaning_is("Counted answers that were scored, and missed."),
            columns.value("Coverage", "coverage", percent),
        ],
        empty=f"The ground truth gives no {part}s for these tasks. Add them to see this.",
        group_by=label,
        page_size=3 * len(scope.runs) if len(scope.runs) <= 4 else 8,
    )


def _misses(marts: Marts, scope: Scope) -> Table:
    def column(reason: str) -> Column:
        def cell(row: Row) -> Html:
            if reason not in row["reasons"]:
                return tag("div", muted("0"))
            misses, share = row["reasons"][reason].values()
            page, where = targets.answers(show="wrong", reason=reason)(row)
            count = link(number(misses), page, **where)
            return tag("div", count, tag("small", f"{share:.0%}"), style=f"--share:{share:.0%}")

        meaning = f"Counted answers whose miss_reason is {reason}, and their share of the misses."
        return Column(reason.replace("_", " ").capitalize(), cell, style="tm-heat", meaning=meaning)

    rows = "from miss_reasons where run in $runs"
    return Table(
        "Why answers miss",
        "miss_reasons",
        Query(
            f"""
            select run, map(list(miss_reason), list({{'n': misses, 'share': share_of_misses}}))
                as reasons
            {rows} group by run, model order by model, run
            """,
            {"runs": scope.runs},
        ),
        [columns.run(marts), *map(column, _reasons(marts, scope))],
        note="Misses by reason, and each reason's share of the run's misses.",
        empty="No scored answer of these runs missed.",
        download=Query(f"{rows} order by run, miss_reason", {"runs": scope.runs}),
        page_size=6,
        style="tm-grid",
    )


def _reasons(marts: Marts, scope: Scope) -> list[str]:
    return marts.values(
        "select miss_reason from miss_reasons where run in $runs "
        "group by 1 order by sum(misses) desc, 1",
        runs=scope.runs,
    )
