"""The answers behind a number."""

import streamlit as st

from tracemart.terminal import NOT_AVAILABLE, decimal
from tracemart.warehouse.reader import Row

from . import columns, selection
from .columns import Column
from .layout import heading
from .markup import Html, folded, join, link, muted, tag
from .marts import Marts, Query
from .paged_table import Table
from .selection import Scope

_VERDICTS = {
    "all": ("All", "is_counted"),
    "right": ("Right", "is_counted and is_correct"),
    "wrong": ("Wrong", "is_counted and not is_correct"),
    "unscored": ("Unscored", "is_counted and is_correct is null"),
    "uncounted": ("Not counted", "not is_counted"),
}


def show_answer_list(marts: Marts, scope: Scope) -> None:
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
    return "yes" if value else muted(NOT_AVAILABLE if value is None else "no")


def _session(row: Row) -> Html:
    return link("Open", "session", id=row["session_id"]) if row["session_id"] else muted("none")
