"""How often do runs succeed, where do they fail, and what does it cost?"""

import streamlit as st

from tracemart.terminal import NOT_AVAILABLE, percent
from tracemart.warehouse.reader import Row

from .. import columns, selection
from ..columns import Column, sessions
from ..layout import heading, notice, title
from ..markup import Html, join, link, muted, tag
from ..marts import Marts, Query
from ..paged_table import Table
from ..session_list import NO_SESSIONS
from ..units import dollars, duration, number

_ERROR_KEYS = {
    "agent": {"agent": "Agent", "kind": "Kind"},
    "kind": {"kind": "Kind"},
    "location": {"error_location": "Under", "kind": "Kind", "name": "Span"},
    "type": {"error_type": "Type"},
}
_TIME_PARTS = {"llm_ms": "LLM", "tool_ms": "tools", "other_ms": "other"}


def show(marts: Marts) -> None:
    title("Reliability", "How often sessions succeed, where they fail, and what they cost.")
    scope = selection.choose_scope(marts, "success_rates")
    if scope is None:
        notice(NO_SESSIONS)
        return
    runs = {"runs": scope.runs}
    _outcomes(marts, runs).show(marts)
    if marts.rows("from pass_rates where run in $runs and k > 1 limit 1", **runs):
        _passes(marts, runs).show(marts)
    st.html(heading("Errors", "One failure marks its ancestors too; origins count it once."))
    by = selection.switch("Count by", "by", {key: key.title() for key in _ERROR_KEYS})
    _errors(marts, runs, by).show(marts)
    _recovery(marts, runs).show(marts)
    if marts.rows("from fct_loops where run in $runs limit 1", **runs):
        _loops(marts, runs).show(marts)
    _costs(marts, runs).show(marts)
    st.html(heading("Slow and costly calls"))
    dimensions = {"tool": "Tools", "llm": "LLMs", "agent": "Agents"}
    _calls(marts, runs, selection.switch("Calls of", "calls", dimensions)).show(marts)


def _outcomes(marts: Marts, runs: dict[str, list[str]]) -> Table:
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
            where run in $runs order by success_rate desc, run
            """,
            runs,
        ),
        [
            columns.run(marts),
            columns.value("Sessions", "sessions", to=sessions()),
            columns.value("No trace", "sessions_without_trace", to=sessions(show="untraced")),
            columns.rate(
                "Success",
                "success_rate",
                "successes",
                "sessions_scored",
                to=sessions(show="succeeded"),
                stacked=True,
            ),
            of_traced("With an error", "error_rate", "sessions_with_error", "errors"),
            of_traced("With a retry", "retry_rate", "sessions_with_retry", "retries"),
            columns.value("Retries", "retries").meaning_is(marts.meaning("retry_stats", "retries")),
        ],
        note="Success is of the sessions that have a verdict; the rest, of those with a trace.",
    )


def _passes(marts: Marts, runs: dict[str, list[str]]) -> Table:
    return Table(
        "Over repeated trials",
        "pass_rates",
        Query("from pass_rates where run in $runs order by model, run, k", runs),
        [
            columns.run(marts),
            columns.value("k", "k"),
            columns.rate("Right at least once (pass@k)", "pass_at_k", None, "tasks"),
            columns.rate("Right every time (pass^k)", "pass_hat_k", None, "tasks"),
        ],
        page_size=12,
    )


def _errors(marts: Marts, runs: dict[str, list[str]], by: str) -> Table:
    keys = _ERROR_KEYS[by]
    rows = f"from errors_by_{by} where run in $runs"
    order = f"order by error_origins desc, errors desc, run, {', '.join(keys)}"
    return Table(
        "",
        f"errors_by_{by}",
        Query(f"select *, max(error_origins) over () as most {rows} {order}", runs),
        [
            columns.run(marts),
            *(columns.text(label, name) for name, label in keys.items()),
            columns.bar("Origins", "error_origins", number, full="most"),
            columns.value("All errors", "errors"),
            columns.value("Sessions", "sessions_with_error", to=sessions(*keys)),
        ],
        empty="No span of these runs has an error.",
        download=Query(f"{rows} {order}", runs),
        page_size=10,
    )


def _recovery(marts: Marts, runs: dict[str, list[str]]) -> Table:
    def retried(row: Row) -> tuple[str, dict[str, object]]:
        call = f"{row['kind']}: {row['name']}"
        return "session", {"run": row["run"], "retried": call, "attempt": row["retry_attempt"]}

    return Table(
        "Recovery",
        "retry_recovery",
        Query(
            "from retry_recovery where run in $runs "
            "order by retries desc, run, kind, name, retry_attempt",
            runs,
        ),
        [
            columns.run(marts),
            Column("Call", lambda row: columns.step(f"{row['kind']}: {row['name']}"), "name"),
            columns.value("Retry number", "retry_attempt"),
            columns.rate("Recovered", "recovery_rate", "recoveries", "retries", to=retried),
        ],
        note="How often a retry succeeds, for the calls that are retried most.",
        empty="These runs retried nothing.",
        page_size=10,
    )


def _loops(marts: Marts, runs: dict[str, list[str]]) -> Table:
    def call(row: Row) -> Html:
        return link(row["name"], "session", id=row["session_id"], span=row["span_id"])

    return Table(
        "Loops",
        "fct_loops",
        Query(
            "from fct_loops where run in $runs", runs, order_by="calls desc, session_id, span_id"
        ),
        [
            columns.run(marts),
            Column("Call", call, "name"),
            columns.text("Agent", "agent"),
            columns.text("Arguments", "arguments", shown=80),
            columns.value("Calls", "calls"),
            columns.value("Time", "duration_ms", duration),
        ],
        note="Where an agent made the same call again and again.",
        page_size=5,
    )


def _costs(marts: Marts, runs: dict[str, list[str]]) -> Table:
    def partly(column: Column, known: str) -> Column:
        """Say so when a figure rests on only some of the sessions."""

        def cell(row: Row) -> Html:
            is_partial = row[column.source] is not None and row[known] < row["sessions"]
            basis = tag("small", f"{row[known]:,} of {row['sessions']:,} sessions")
            return join([column.cell(row), basis if is_partial else None])

        return Column(column.label, cell, column.source, column.style)

    meaning = "Time in LLM calls (solid), in tools (hatched) and elsewhere (pale), in all sessions."
    return Table(
        "Cost and time",
        "run_costs",
        Query("from run_costs where run in $runs order by model, run", runs),
        [
            columns.run(marts),
            partly(columns.value("Median time", "duration_p50_ms", duration), "sessions_timed"),
            columns.value("95th pct. time", "duration_p95_ms", duration),
            Column("Where the time goes", _time_split, style="tm-wide", meaning=meaning),
            columns.value("Time in retries", "retry_time_share", percent),
            partly(columns.value("Median tokens", "tokens_p50"), "sessions_with_tokens"),
            columns.value("Tokens per success", "tokens_per_success"),
            columns.value("Tokens in retries", "retry_token_share", percent),
            partly(columns.value("Total cost", "cost_usd", dollars), "sessions_with_cost"),
            columns.value("Cost per success", "cost_per_success_usd", dollars),
        ],
        note="Percentiles are of sessions. Costs need a price, in the trace or the settings.",
    )


def _time_split(row: Row) -> Html:
    parts = {label: row[name] for name, label in _TIME_PARTS.items() if row[name]}
    if not parts:
        return muted(NOT_AVAILABLE)
    total = sum(parts.values())
    bars = (tag("i", class_=f"tm-{k}", style=f"width:{ms / total:.2%}") for k, ms in parts.items())
    labels = (
        tag("span", tag("i", class_=f"tm-{label}"), f"{label} {duration(ms)}")
        for label, ms in parts.items()
    )
    return tag("div", tag("div", *bars), tag("small", *labels), class_="tm-split")


def _calls(marts: Marts, runs: dict[str, list[str]], dimension: str) -> Table:
    rows = "from call_costs where run in $runs and dimension = $dimension"
    order = "order by duration_p95_ms desc, calls desc, run, name"
    parameters = {**runs, "dimension": dimension}
    spending = [columns.value("Tokens", "total_tokens"), columns.value("Cost", "cost_usd", dollars)]
    return Table(
        "",
        "call_costs",
        Query(f"select *, max(duration_p95_ms) over () as most {rows} {order}", parameters),
        [
            columns.run(marts),
            columns.text("Name", "name"),
            columns.value("Calls", "calls"),
            columns.value("Failed", "failed_calls"),
            columns.value("Median time", "duration_p50_ms", duration),
            columns.bar("95th percentile time", "duration_p95_ms", duration, full="most"),
            *([] if dimension == "tool" else spending),
        ],
        empty="These runs made no such calls.",
        download=Query(f"{rows} {order}", parameters),
        page_size=10,
    )
