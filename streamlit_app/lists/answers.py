"""The list of answers, with its filters."""

import streamlit as st

from tracemart.formatting import NOT_AVAILABLE, amount, decimal
from tracemart.warehouse.reader import Row

from .. import columns, selection
from ..columns import Column
from ..layout import heading
from ..markup import Html, collapsible, join, link, muted, tag
from ..marts import Marts, Query
from ..paged_table import Table
from ..scope import Scope
from ..targets import NONE
from . import url_filters
from .url_filters import asked, equal

_VERDICTS = {
    "all": ("All", "is_counted"),
    "right": ("Right", "is_counted and is_correct"),
    "wrong": ("Wrong", "is_counted and not is_correct"),
    "unscored": ("Unscored", "is_counted and is_correct is null"),
    "uncounted": ("Not counted", "not is_counted"),
}
# By the key in the URL: its label, the mart and column that have its values, and its condition.
_FILTERS = {
    "level": ("Level", "accuracy_by_level", "level", f"coalesce(level, '{NONE}') in $level"),
    "tool": (
        "Tool needed",
        "accuracy_by_tool",
        "tool",
        "(dataset, task_id) in (select (dataset, task_id) from dim_tasks where tools && $tool)",
    ),
    "reason": ("Miss reason", "miss_reasons", "miss_reason", "miss_reason in $reason"),
}
_OF_SUBJECTS = {
    "fct_slices": equal("attribute", "value"),
    "fct_measures": {"scored": "name = $scored"},
}


def show_answer_list(marts: Marts, scope: Scope) -> None:
    st.html(heading("Every answer", id="every-answer"))
    with selection.controls():
        shown = url_filters.choose_shown(_VERDICTS, "Verdict")
        search = selection.search("Task, question, answer or ground truth")
    conditions, chosen = ["run in $runs", _VERDICTS[shown][1], *asked(equal("task_id"))], {}
    with selection.controls():
        for key, (label, mart, column, condition) in _FILTERS.items():
            query = f"select distinct coalesce({column}, '{NONE}') from {mart} where run in $runs"
            options = marts.values(f"{query} order by 1", runs=scope.runs)
            if options in ([], [NONE]) and key not in st.query_params:
                continue
            chosen[key] = selection.choose_several(label, key, options)
            if chosen[key]:
                conditions.append(condition)
    url_filters.show_chips("task_id", "attribute", "value", "scored")
    conditions += [
        f"(run, task_id, trial) in (select (run, task_id, trial) from {mart} where {where})"
        for mart, tests in _OF_SUBJECTS.items()
        if (where := " and ".join(asked(tests)))
    ]
    if search:
        fields = ("task_id", "question", "predicted_answer", "actual_answer")
        conditions.append(f"({' or '.join(map(url_filters.holds_search, fields))})")
    rows = f"from fct_answers where {' and '.join(conditions)}"
    scores = [
        Column("Exact match", lambda row: _yes(row["exact_match"]), "exact_match", "tm-number"),
        columns.value("Similarity", "similarity_score", decimal),
        Column(
            "Contains", lambda row: _yes(row["contains_answer"]), "contains_answer", "tm-number"
        ),
    ]
    order = "task_id, run, trial, attempt"
    if "scored" in st.query_params:
        order = f"{url_filters.worst_first(marts, scope.runs)}, {order}"
        values = "select run, task_id, trial, value from fct_measures where name = $scored"
        rows = f"from ({rows}) join ({values}) using (run, task_id, trial)"
        score = columns.value(st.query_params["scored"], "value", amount)
        scores = [score.meaning_is("The answer's value of this score.")]
    verdict = Column("Verdict", _verdict, "is_correct")
    parameters = url_filters.parameters(runs=scope.runs, search=search, **chosen)
    Table(
        "",
        "fct_answers",
        Query(rows, parameters, order),
        [
            columns.run(marts),
            Column("Question", _question, "question", "tm-wide"),
            columns.text("Answer", "predicted_answer", shown=100).if_any(),
            columns.text("Ground truth", "actual_answer", shown=100).if_any(),
            verdict.if_any() if "scored" in st.query_params else verdict,
            *(score.if_any() for score in scores),
            Column("Session", _session, "session_id", "tm-tight").if_any(),
        ],
        empty="No answer fits. Clear the search, or choose another verdict.",
        page_size=15,
    ).show(marts)


def _question(row: Row) -> Html:
    again = [
        f" · {name} {row[name]}" for name in ("trial", "attempt") if row[name] not in (1, None)
    ]
    level = row["level"] and tag("span", f" · level {row['level']}")
    return join([collapsible(row["question"] or ""), tag("small", row["task_id"], *again, level)])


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
