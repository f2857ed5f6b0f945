"""The Reliability page: how often runs succeed, where they fail, and what they cost."""

import streamlit as st

from tracemart.formatting import duration, number
from tracemart.warehouse.reader import Row

from .. import columns, selection
from ..columns import Column
from ..layout import heading, notice, title
from ..lists.sessions import NO_SESSIONS
from ..markup import Html, link
from ..marts import Marts, Query
from ..paged_table import Table
from ..scope import Scope, choose_scope, choose_totals
from ..sections.limits import LIMITS, show_limits
from ..sections.reliability import show_reliability
from ..sections.spending import calls_table, costs_table
from ..targets import sessions, spans

_ERROR_KEYS = {
    "agent": {"agent": "Agent", "kind": "Kind"},
    "kind": {"kind": "Kind"},
    "location": {"error_location": "Under", "kind": "Kind", "name": "Span"},
    "type": {"error_type": "Type"},
}


def show(marts: Marts) -> None:
    title("Reliability", "How often sessions succeed, where they fail, and what they cost.")
    with selection.controls():
        scope = choose_scope(marts, marts.with_sessions, "sessions")
    if scope is None:
        notice(NO_SESSIONS)
        return
    limits = marts.rows(LIMITS, runs=scope.runs)
    show_reliability(marts, scope, limits)
    _outcomes(marts, scope).show(marts)
    if marts.rows("from pass_rates where run in $runs and k > 1 limit 1", runs=scope.runs):
        _passes(marts, scope).show(marts)
    st.html(heading("Errors", "One failure marks its ancestors too; origins count it once."))
    with selection.controls():
        by = selection.switch("Count by", "by", {key: key.title() for key in _ERROR_KEYS})
        in_total = choose_totals()
    _errors(marts, scope, by, in_total).show(marts)
    _recovery(marts, scope).show(marts)
    if marts.rows("from fct_loops where run in $runs limit 1", runs=scope.runs):
        _loops(marts, scope).show(marts)
    costs_table(marts, scope).show(marts)
    show_limits(marts, limits)
    st.html(heading("Slow and costly calls", "A tool has tokens only if it called a model itself."))
    dimensions = {"tool": "Tools", "llm": "LLMs", "agent": "Agents"}
    calls_table(marts, scope, selection.switch("Calls of", "calls", dimensions)).show(marts)


def _outcomes(marts: Marts, scope: Scope) -> Table:
    def of_traced(label: str, name: str, count: str, show: str) -> Column:
        to = sessions(show=show)
        column = columns.rate(label, name, count, "sessions_with_trace", to=to, stacked=True)
        return column.meaning_is(marts.meaning("retry_stats", name))

    return Table(
        "Success, errors and retries",
        "success_rates",
        Query(
            """
            select success_rates.*, retry_stats.* exclude (run, project, model, sessions)
            from success_rates left join retry_stats using (run)
            where run in $runs order by success_rate_over_all_sessions desc, run
            """,
            scope.parameters,
        ),
        [
            columns.run(marts),
            columns.value("Sessions", "sessions", to=sessions()),
            columns.value("No trace", "sessions_without_trace", to=sessions(show="untraced")),
            columns.rate(
                "Success",
                "success_rate_over_all_sessions",
                "successes",
                "sessions_counted",
                to=sessions(show="succeeded"),
                stacked=True,
            ),
            of_traced("With an error", "error_rate", "sessions_with_error", "errors"),
            of_traced("With a retry", "retry_rate", "sessions_with_retry", "retries"),
            columns.value("Retries", "retries", to=spans(show="retries")).meaning_is(
                marts.meaning("retry_stats", "retries")
            ),
        ],
        note="A crash counts as a failure. Errors and retries are of the sessions with a trace.",
        page_size=10,
    )


def _passes(marts: Marts, scope: Scope) -> Table:
    repeated = "from pass_rates where run in $runs qualify max(k) over (partition by run) > 1"
    return Table(
        "Over repeated trials",
        "pass_rates",
        Query(repeated, scope.parameters, order_by="model, run, k"),
        [
            columns.run(marts),
            columns.value("k", "k"),
            columns.rate("Right at least once (pass@k)", "pass_at_k", None, "tasks"),
            columns.rate("Right every time (pass^k)", "pass_hat_k", None, "tasks"),
        ],
        page_size=12,
    )


def _errors(marts: Marts, scope: Scope, by: str, in_total: bool) -> Table:
    keys = _ERROR_KEYS[by]
    groups = ", ".join([*keys] if in_total else ["run", *keys])
    sums = (f"sum({n})::bigint as {n}" for n in ("error_origins", "errors", "sessions_with_error"))
    rows = f"select {groups}, {', '.join(sums)} from errors_by_{by} where run in $runs group by all"
    order = f"error_origins desc, errors desc, {groups}"
    origins = spans(*keys, scope=scope, show="origins")
    return Table(
        "",
        f"errors_by_{by}",
        Query(
            f"select *, max(error_origins) over () as most from ({rows})", scope.parameters, order
        ),
        [
            *([] if in_total else [columns.run(marts)]),
            *(columns.text(label, name) for name, label in keys.items()),
            columns.bar("Origins", "error_origins", number, full="most", to=origins),
            columns.value("All errors", "errors", to=spans(*keys, scope=scope, show="errors")),
            columns.value("Sessions", "sessions_with_error", to=sessions(*keys, scope=scope)),
        ],
        empty="No span of these runs has an error.",
        download=Query(rows, scope.parameters, order),
        page_size=10,
    )


def _recovery(marts: Marts, scope: Scope) -> Table:
    keys = "kind", "name", "retry_attempt"
    return Table(
        "Recovery",
        "retry_recovery",
        Query(
            "from retry_recovery where run in $runs "
            "order by retries desc, run, kind, name, retry_attempt",
            scope.parameters,
        ),
        [
            columns.run(marts),
            Column("Call", columns.span_name, "name", "tm-prose"),
            columns.value("Retry number", "retry_attempt"),
            columns.rate(
                "Recovered",
                "recovery_rate",
                "recoveries",
                "retries",
                to=spans(*keys, show="recoveries"),
            ),
            columns.value("Retries", "retries", to=spans(*keys, show="retries")),
        ],
        note="How often a retry succeeds, for the calls that are retried most.",
        empty="These runs retried nothing.",
        page_size=10,
    )


def _loops(marts: Marts, scope: Scope) -> Table:
    def call(row: Row) -> Html:
        return link(row["name"], "session", id=row["session_id"], span=row["span_id"])

    return Table(
        "Loops",
        "fct_loops",
        Query(
            "from fct_loops where run in $runs",
            scope.parameters,
            order_by="calls desc, session_id, span_id",
        ),
        [
            columns.run(marts),
            Column("Call", call, "name", "tm-prose"),
            columns.text("Agent", "agent"),
            columns.text("Arguments", "arguments", shown=80),
            columns.value("Calls", "calls"),
            columns.value("Time", "duration_ms", duration).if_any(),
        ],
        note="Where an agent made the same call again and again.",
        page_size=5,
    )
