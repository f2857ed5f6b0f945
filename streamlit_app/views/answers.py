"""Which answers were right, and why did the others miss?"""

import streamlit as st

from tracemart.terminal import decimal, percent
from tracemart.warehouse.reader import Row

from .. import columns, selection
from ..columns import Column
from ..layout import heading, notice, title
from ..markup import Html, folded, join, link, muted, tag
from ..marts import Marts, Query
from ..paged_table import Table
from ..selection import Scope
from ..time_chart import show_accuracy_over_time
from ..units import number

_VERDICTS = {
    "all": ("All", "is_counted"),
    "right": ("Right", "is_counted and is_correct"),
    "wrong": ("Wrong", "is_counted and not is_correct"),
    "unscored": ("Unscored", "is_counted and is_correct is null"),
    "uncounted": ("Not counted", "not is_counted"),
}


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
    sections = [_show_breakdowns, _show_answers]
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
            columns.value(
                "Unscored", "unscored", to=lambda row: _list(scope, row, show="unscored")
            ),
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
            page, where = _list(scope, row, show="wrong", reason=reason)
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


def _list(scope: Scope, row: Row, **more: str) -> tuple[str, dict[str, object]]:
    return "answers", {"group": scope.group, "run": row["run"], "first": "answers", **more}


def _show_answers(marts: Marts, scope: Scope) -> None:
    st.html(heading("Every answer"))
    with st.container(horizontal=True):
        shown = selection.switch("Verdict", "show", {k: v[0] for k, v in _VERDICTS.items()})
        reasons = marts.values("select distinct miss_reason from miss_reasons order by 1")
        reasons = selection.choose_several("Miss reason", "reason", reasons)
        search = selection.search("Task, question, answer or ground truth")
    conditions = ["run in $runs", _VERDICTS[shown][1]]
    if reasons:
        conditions.append("miss_reason in $reasons")
    if search:
        fields = ("task_id", "question", "predicted_answer", "actual_answer")
        found = " or ".join(f"contains(lower({field}), lower($search))" for field in fields)
        conditions.append(f"({found})")
    Table(
        "",
        "fct_answers",
        Query(
            f"from fct_answers where {' and '.join(conditions)}",
            {"runs": scope.runs, "reasons": reasons, "search": search},
            order_by="task_id, run, trial, attempt",
        ),
        [
            columns.run(marts),
            Column("Question", _question, "question", "tm-wide"),
            columns.text("Answer", "predicted_answer", style="tm-prose", shown=100),
            columns.text("Ground truth", "actual_answer", style="tm-prose", shown=100),
            Column("Verdict", _verdict, "is_correct"),
            Column("Exact match", lambda row: _yes(row["exact_match"]), "exact_match", "tm-number"),
            columns.value("Similarity", "similarity_score", decimal),
            Column(
                "Contains", lambda row: _yes(row["contains_answer"]), "contains_answer", "tm-number"
            ),
            Column("Session", _session, "session_id", "tm-tight"),
        ],
        empty="No answer fits. Clear the search, or choose another verdict.",
        page_size=15,
    ).show(marts)


def _question(row: Row) -> Html:
    again = [
        f" · {name} {row[name]}" for name in ("trial", "attempt") if row[name] not in (1, None)
    ]
    return join([folded(row["question"] or ""), tag("small", row["task_id"], *again)])


def _verdict(row: Row) -> Html:
    why = row["unscored_reason"] or row["miss_reason"]
    if row["suspect_pass"] and not why:
        why = f"suspect: {row['suspect_pass']}"
    verdict = columns.verdict(row["is_correct"], "right", "wrong", "unscored")
    return join(
        [verdict, tag("small", why.replace("_", " ")) if why not in (None, "wrong") else None]
    )


def _yes(value: bool | None) -> object:
    return "yes" if value else muted("N/A" if value is None else "no")


def _session(row: Row) -> Html:
    return link("Open", "session", id=row["session_id"]) if row["session_id"] else muted("none")
