"""The sessions behind a number."""

import streamlit as st

from tracemart.terminal import one_line
from tracemart.warehouse.reader import Row

from . import columns, selection
from .columns import Column
from .layout import notice
from .markup import Html, join, link, tag
from .marts import Marts, Query
from .paged_table import Table
from .units import dollars, duration

NO_SESSIONS = (
    "There are no sessions. Put traces, benchmark logs or session folders in the folder, then "
    "run: tracemart build"
)
_SHOWN = {
    "all": ("All", "true"),
    "succeeded": ("Succeeded", "is_success"),
    "failed": ("Failed", "not is_success"),
    "unscored": ("No verdict", "is_success is null"),
    "errors": ("With errors", "error_count > 0"),
    "retries": ("With retries", "retry_count > 0"),
    "untraced": ("No trace", "not has_trace"),
}
_ORDERS = {
    "errors": ("Most errors", "error_origin_count desc, is_success"),
    "retries": ("Most retries", "retry_count desc"),
    "time": ("Slowest", "duration_ms desc"),
    "tokens": ("Most tokens", "total_tokens desc"),
    "start": ("Latest", "started_at desc"),
    "name": ("Name", "run, length(session), session"),
}
# What links from other pages narrow the list by: a mart's rows, and a condition for each URL key.
_NARROWINGS = {
    ("an error", "fct_spans where is_error"): {
        name: f"{name} = ${name}"
        for name in ("agent", "kind", "error_location", "name", "error_type")
    },
    ("a retry", "fct_spans where is_retry"): {
        "retried": "kind || ': ' || name = $retried",
        "attempt": "retry_attempt::varchar = $attempt",
    },
    ("a deviation", "fct_alignments where true"): {
        "status": "status = $status",
        "step": "step = $step",
    },
    ("a path", "fct_trajectory_scores where true"): {
        "match": "case $match when 'exact' then exact_match when 'in_order' then in_order_match "
        "when 'any_order' then any_order_match end"
    },
}


def show_session_list(marts: Marts) -> None:
    names = marts.values("select run from dim_runs where sessions > 0 order by run")
    if not names:
        notice(NO_SESSIONS)
        return
    left, right = st.columns(2)
    with left:
        runs = selection.choose_several("Runs", "run", names, lambda r: marts.runs[r].full_label)
    with right:
        search = selection.search("Session or task")
    with st.container(horizontal=True):
        shown = selection.switch("Show", "show", {key: one[0] for key, one in _SHOWN.items()})
        order = selection.choose("Sort by", "sort", list(_ORDERS), describe=lambda k: _ORDERS[k][0])
    conditions = [_SHOWN[shown][1], *_narrowings(bool(runs))]
    if runs:
        conditions.append("run in $runs")
    if search:
        conditions.append(
            "contains(lower(concat_ws(' ', session, session_id, task_id)), lower($search))"
        )
    Table(
        "",
        "fct_sessions",
        Query(
            f"from fct_sessions where {' and '.join(conditions)}",
            {**st.query_params.to_dict(), "runs": runs, "search": search},
            order_by=f"{_ORDERS[order][1]}, session_id",
        ),
        [
            Column("Session", _session, "session", "tm-run"),
            columns.run(marts, in_full=True),
            Column("Outcome", outcome, "is_success", "tm-tight"),
            columns.value("Spans", "span_count"),
            columns.value("Error origins", "error_origin_count"),
            columns.value("Retries", "retry_count"),
            columns.value("Time", "duration_ms", duration),
            columns.value("Tokens", "total_tokens"),
            columns.value("Cost", "cost_usd", dollars),
        ],
        empty="No session fits. Clear the search, or show all.",
    ).show(marts)


def outcome(session: Row) -> Html:
    return columns.verdict(session["is_success"], "succeeded", "failed", "no verdict")


def _narrowings(has_runs: bool) -> list[str]:
    conditions = []
    for (what, rows), tests in _NARROWINGS.items():
        if asked := {key: st.query_params[key] for key in tests if key in st.query_params}:
            where = [tests[key] for key in asked] + ["run in $runs"] * has_runs
            conditions.append(
                f"session_id in (select session_id from {rows} and {' and '.join(where)})"
            )
            said = ", ".join(f"{key.replace('_', ' ')} “{text}”" for key, text in asked.items())
            notice(f"Only sessions that have {what} with {said}. ", link("Show all", "session"))
    return conditions


def _session(row: Row) -> Html:
    name = link(one_line(row["session"], 48), "session", id=row["session_id"])
    task = tag("small", "task ", row["task_id"]) if row["task_id"] else None
    return join([name, task])
