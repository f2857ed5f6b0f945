"""The list of sessions, with its filters."""

from functools import partial

import streamlit as st

from tracemart.formatting import amount, dollars, duration, one_line, plural
from tracemart.formatting.findings import describe_finding
from tracemart.warehouse.failures import FAILURE_GROUP
from tracemart.warehouse.reader import Row

from .. import columns, selection
from ..columns import Column
from ..layout import notice, show_lead
from ..markup import Html, dotted, join, link, tag
from ..marts import Marts, Query
from ..paged_table import Table
from ..scope import ALL, choose_scope
from . import url_filters
from .url_filters import FINDINGS, SPAN_KEYS, asked, equal, worst_first

NO_SESSIONS = (
    "There are no sessions. Put traces, benchmark logs or session folders in the folder, then "
    "run: tracemart build"
)

OUTCOMES = {
    "all": ("All", "true"),
    "succeeded": ("Succeeded", "counted_success"),
    "failed": ("Failed", "not counted_success"),
    "unscored": ("No verdict", "counted_success is null"),
}
_SHOWN = OUTCOMES | {
    "errors": ("With errors", "error_count > 0"),
    "retries": ("With retries", "retry_count > 0"),
    "traced": ("With a trace", "has_trace"),
    "untraced": ("No trace", "not has_trace"),
}
_ORDERS = {
    "errors": ("Most errors", "error_origin_count desc, is_success"),
    "retries": ("Most retries", "retry_count desc"),
    "time": ("Slowest", "duration_ms desc"),
    "tokens": ("Most tokens", "total_tokens desc"),
    "cost": ("Most costly", "cost_usd desc"),
    "start": ("Latest", "started_at desc"),
    "name": ("Name", "run, length(session), session"),
}
_FINDING = equal("cause", "tool", "argument", "rank") | {
    "mainly": f"rank = 1 and $mainly = coalesce(nullif({FAILURE_GROUP}, 'wrong'), 'unexplained')"
}
_LIMITED = ("llm_calls", "cost_usd")
# The mart decides under which first findings one failed test is a near miss.
_MISSED_BY_ONE_TEST = """
    failed_tests = 1
    and (run, cause) in (select (run, cause) from cause_rates where missed_by_one_test > 0)
"""
# What links from other pages narrow the list by: a relation, and a condition for each key.
_SPANS = {
    "(from fct_spans where is_error)": equal(*SPAN_KEYS),
    "(from fct_spans where is_retry)": {
        "retried": "kind || ': ' || name = $retried",
        "attempt": "retry_attempt::varchar = $attempt",
    },
    "fct_alignments": equal("status", "step"),
}
_URL_FILTERS = _SPANS | {
    FINDINGS: _FINDING,
    "fct_trajectory_scores": {
        "match": "case $match when 'exact' then exact_match when 'in_order' then in_order_match "
        "when 'any_order' then any_order_match end"
    },
    "fct_trajectory_scores as lacking": {
        "without": "session_id not in "
        "(select session_id from fct_alignments where status || ' ' || step = $without)"
    },
    "fct_slices": equal("attribute", "value"),
    "fct_measures": {"scored": "name = $scored"},
    "fct_sessions": equal("task_id", "end_reason")
    | {f"{used}_over": f"round({used}, 9) > try_cast(${used}_over as double)" for used in _LIMITED},
    "fct_patch_files": {"patch_touches": "kind = $patch_touches"},
    "fct_explanations": {
        "missed_by": f"$missed_by = 'one test' and {_MISSED_BY_ONE_TEST}",
        "solved_by": "$solved_by = if(other_runs_solving > 0, 'others', 'none') and other_runs > 0",
    },
}


def show_session_list(marts: Marts) -> None:
    with selection.controls():
        scope = choose_scope(marts, marts.with_sessions, "sessions", default=ALL)
        if scope is None:
            notice(NO_SESSIONS)
            return
        search = selection.search("Session, task or file")
    with selection.controls():
        shown = url_filters.choose_shown(_SHOWN)
        order = url_filters.choose_order(_ORDERS)
    url_filters.show_chips(*(key for tests in _URL_FILTERS.values() for key in tests))
    of_runs = ["run in $runs"]
    conditions = [*of_runs, _SHOWN[shown][1]]
    conditions += [
        f"session_id in (select session_id from {rows} where {' and '.join([*of_runs, *tests])})"
        for rows, all_tests in _URL_FILTERS.items()
        if (tests := asked(all_tests))
    ]
    if search:
        conditions.append(url_filters.holds_search("session", "session_id", "task_id", "path"))
    rows = f"from fct_sessions where {' and '.join(conditions)}"
    scores = []
    if "scored" in st.query_params:
        values = "select session_id, value from fct_measures where name = $scored and run in $runs"
        rows = f"from ({rows}) join ({values} and subject_id = session_id) using (session_id)"
        score = columns.value(st.query_params["scored"], "value", amount)
        scores.append(score.meaning_is("The session's value of this score."))
    parameters = url_filters.parameters(runs=scope.runs, search=search)
    order_by = f"{order}, session_id"
    if scores and "sort" not in st.query_params:
        order_by = f"{worst_first(marts, scope.runs)}, session_id"
    _show_outcomes(marts, Query(rows, parameters))
    finding = Column("Finding", _finding, style="tm-wide", meaning="What differed or went wrong.")
    causes = "(select session_id, cause as first_finding from fct_explanations) using (session_id)"
    Table(
        "",
        "fct_sessions",
        Query(rows, parameters, order_by),
        [
            Column("Session", _session, "session", "tm-run"),
            columns.run(marts, in_full=True),
            Column("Outcome", outcome, "is_success", "tm-tight"),
            finding,
            *scores,
            columns.value("Error origins", "error_origin_count").if_any(),
            columns.value("Retries", "retry_count").if_any(),
            columns.value("Time", "duration_ms", duration).if_any(),
            columns.value("Tokens", "total_tokens").if_any(),
            columns.value("Cost", "cost_usd", dollars).if_any(),
        ],
        empty="No session fits. Clear the search, or show all.",
        with_details=partial(_with_places, marts),
        download=Query(f"from ({rows}) left join {causes}", parameters, order_by),
    ).show(marts)


def _show_outcomes(marts: Marts, sessions: Query) -> None:
    [row] = marts.rows(f"{url_filters.count_each(OUTCOMES)} {sessions.sql}", **sessions.parameters)
    words = {"succeeded": "succeeded", "failed": "failed", "unscored": "with no verdict"}
    parts = [f"{row[key]:,} {text}" for key, text in words.items() if row[key]]
    if len(parts) > 1:
        show_lead(f"{plural(row['all'], 'session')}: {', '.join(parts)}")
    elif parts:
        show_lead(parts[0].replace(f"{row['all']:,}", plural(row["all"], "session")))


def outcome(session: Row) -> Html:
    ending = (session.get("end_reason") or "completed").replace("_", " ")
    verdict = columns.verdict(session["counted_success"], "succeeded", "failed", "no verdict")
    return join([verdict, tag("small", ending) if ending != "completed" else None])


def _with_places(marts: Marts, rows: list[Row]) -> list[Row]:
    """Add to each row the finding and the span that match the filters, for its links."""
    parameters = url_filters.parameters(shown=[row["session_id"] for row in rows])

    def first_in(relation: str, tests: list[str], order: str) -> dict[str, Row]:
        query = f"from {relation} where {' and '.join(['session_id in $shown', *tests])}"
        return {
            row["session_id"]: row
            for row in marts.rows(f"{query} order by {order} desc", **parameters)
        }

    findings = first_in(FINDINGS, asked(_FINDING), "rank")
    spans: dict[str, Row] = {}
    for relation, tests in _SPANS.items():
        order = "step_number" if relation == "fct_alignments" else "is_error_origin, position"
        if conditions := asked(tests):
            spans |= first_in(relation, conditions, order)
    return [
        row | {"finding": findings.get(key), "span": spans.get(key, {}).get("span_id")}
        for row in rows
        for key in [row["session_id"]]
    ]


def _session(row: Row) -> Html:
    name = link(one_line(row["session"], 48), "session", id=row["session_id"], span=row["span"])
    task = row["task_id"] and f"task {one_line(row['task_id'], 60)}"
    return join([name, tag("small", task, title=row["path"]) if task else None])


def _finding(row: Row) -> Html | None:
    if not (finding := row["finding"]):
        return None
    cause = columns.cause(finding["cause"])
    if finding["cause"] == "unexplained":
        return cause
    index = finding["message_index"]
    place = index is not None and link(
        f"message {index}", "session", id=row["session_id"], message=index
    )
    return join([cause, tag("small", dotted(one_line(describe_finding(finding), 140), place))])
