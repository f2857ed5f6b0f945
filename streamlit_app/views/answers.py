"""Which answers were right, and why did the others miss?"""

import streamlit as st

from tracemart.terminal import decimal, percent
from tracemart.warehouse.reader import Row

from .. import columns, selection
from ..answer_list import show_answer_list
from ..columns import Column
from ..layout import notice, title
from ..markup import Html, link, muted, tag
from ..marts import Marts, Query
from ..paged_table import Table
from ..selection import Scope
from ..time_chart import show_accuracy_over_time
from ..units import number


def show(marts: Marts) -> None:
    title("Answers", "Which answers were right, and why the others missed.")
    scope = selection.choose_scope(marts, "answer_accuracy")
    if scope is None:
        notice(
            "There are no answers. Put a file with task_id and answer fields in the folder, beside "
            "its ground truth, then run: tracemart build"
        )
        return
    _accuracy(marts, scope).show(marts)
    # A link to some answers should land on them, not on the charts above.
    sections = [_show_breakdowns, show_answer_list]
    if st.query_params.get("first") == "answers":
        sections.reverse()
    for section in sections:
        section(marts, scope)


def _show_breakdowns(marts: Marts, scope: Scope) -> None:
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
            "from answer_accuracy where run in $runs order by accuracy_over_all_tasks desc, run",
            {"runs": scope.runs},
        ),
        [
            columns.run(marts),
            columns.value("Over all tasks", "accuracy_over_all_tasks", percent),
            columns.rate("Accuracy of scored answers", "accuracy", "correct", "scored"),
            columns.share("Coverage", "coverage", "tasks_scored", "tasks"),
            columns.value("Exact match", "exact_match_rate", percent),
            columns.value("Similarity", "avg_similarity", decimal),
            columns.value("Contains", "contains_rate", percent),
            columns.value("Unscored", "unscored", to=columns.answers(marts, show="unscored")),
        ],
    )


def _breakdown(marts: Marts, scope: Scope, part: str, name: str, order: str) -> Table:
    def label(row: Row) -> str:
        if row[part] is None:
            return f"No {part}"
        return f"Level {row[part]}" if part == "level" else str(row[part])

    return Table(
        name,
        f"accuracy_by_{part}",
        Query(
            f"from accuracy_by_{part} where run in $runs order by {order}, model, run",
            {"runs": scope.runs},
        ),
        [
            columns.run(marts),
            columns.rate("Accuracy", "accuracy", "correct", "scored"),
            columns.value("Coverage", "coverage", percent),
        ],
        empty=f"The ground truth gives no {part}s for these tasks. Add them to see this.",
        group_by=label,
        page_size=len(scope.runs) * (3 if len(scope.runs) <= 10 else 1),
    )


def _misses(marts: Marts, scope: Scope) -> Table:
    def column(reason: str) -> Column:
        def cell(row: Row) -> Html:
            if reason not in row["reasons"]:
                return tag("div", muted("0"))
            misses, share = row["reasons"][reason].values()
            page, where = columns.answers(marts, show="wrong", reason=reason)(row)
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
    )


def _reasons(marts: Marts, scope: Scope) -> list[str]:
    return marts.values(
        "select miss_reason from miss_reasons where run in $runs "
        "group by 1 order by sum(misses) desc, 1",
        runs=scope.runs,
    )
