"""The tables of the time, tokens and money that runs spend."""

from tracemart.formatting import dollars, duration, percent
from tracemart.warehouse.reader import Row

from .. import columns
from ..columns import Column
from ..markup import Html, join, muted, tag
from ..marts import Marts, Query
from ..paged_table import Table
from ..scope import Scope
from ..targets import Target

_TIME_PARTS = {"llm_ms": "LLM", "tool_ms": "tools", "other_ms": "other"}


def costs_table(marts: Marts, scope: Scope) -> Table:
    def partly(column: Column, known: str) -> Column:
        """Say so when a figure rests on only some of the sessions."""

        def cell(row: Row) -> Html:
            is_partial = row[column.source] is not None and row[known] < row["sessions"]
            basis = tag("small", f"{row[known]:,} of {row['sessions']:,} sessions")
            is_estimate = column.source == "cost_usd" and row["cost_usd"] and row["estimated_calls"]
            estimate = tag("small", "estimate from list prices") if is_estimate else None
            return join([column.cell(row), basis if is_partial else None, estimate])

        return Column(column.label, cell, column.source, column.style)

    meaning = "Time in LLM calls (solid), in tools (hatched) and elsewhere (pale), in all sessions."
    return Table(
        "Cost and time",
        "run_costs",
        Query("from run_costs where run in $runs order by model, run", scope.parameters),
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
        page_size=10,
    )


def _time_split(row: Row) -> Html:
    if not (row["llm_ms"] or row["tool_ms"]):
        return muted("The calls are not timed.")
    parts = {label: row[name] for name, label in _TIME_PARTS.items() if row[name]}
    total = sum(parts.values())
    bars = (tag("i", class_=f"tm-{k}", style=f"width:{ms / total:.2%}") for k, ms in parts.items())
    labels = (
        tag("span", tag("i", class_=f"tm-{label}"), f"{label} {duration(ms)}")
        for label, ms in parts.items()
    )
    return tag("div", tag("div", *bars), tag("small", *labels), class_="tm-split")


def calls_table(marts: Marts, scope: Scope, dimension: str) -> Table:
    rows = "from call_costs where run in $runs and dimension = $dimension"
    order = "order by duration_p95_ms desc, calls desc, run, name"
    parameters = {**scope.parameters, "dimension": dimension}

    def calls(show: str, sort: str) -> Target:
        chosen = {"show": show, "sort": sort}
        return lambda row: (
            "spans",
            {"run": row["run"], f"{dimension}_called": row["name"], **chosen},
        )

    return Table(
        "",
        "call_costs",
        Query(f"select *, max(duration_p95_ms) over () as most {rows} {order}", parameters),
        [
            columns.run(marts),
            columns.text("Name", "name"),
            columns.value("Calls", "calls", to=calls("all", "time")),
            columns.value("Failed", "failed_calls", to=calls("failed", "stored")),
            columns.value("Median time", "duration_p50_ms", duration).if_any(),
            columns.bar("95th percentile time", "duration_p95_ms", duration, full="most").if_any(),
            columns.value("Tokens", "total_tokens").if_any(),
            columns.value("Cost", "cost_usd", dollars).if_any(),
        ],
        empty="These runs made no such calls.",
        download=Query(f"{rows} {order}", parameters),
        page_size=10,
    )
