"""The Trajectories page: how close runs stay to the reference, and where they leave it."""

from collections.abc import Mapping

import streamlit as st

from tracemart.formatting import decimal, number, percent, plural
from tracemart.formatting.numbers import steady
from tracemart.warehouse.reader import Row

from .. import columns, selection
from ..charts.path_graph import show_path_graph
from ..columns import Column
from ..layout import heading, notice, show_lead, title
from ..lists.sessions import NO_SESSIONS
from ..markup import Html, join, tag
from ..marts import Marts, Query
from ..paged_table import Table
from ..scope import Scope, choose_scope, choose_totals
from ..session.alignment import status_badge, why_unscored
from ..targets import sessions

# Sessions of different runs are not independent trials, so these sums get no intervals.
_TOTAL_DEVIATIONS = """
    select
        deviations.*, sessions_with / scored as share_of_sessions,
        judged - judged_with as judged_without, successes - successes_with as successes_without,
        successes_with / nullif(judged_with, 0) as success_rate_with,
        successes_without / nullif(judged_without, 0) as success_rate_without
    from (
        select
            status, step, sum(sessions_with)::bigint as sessions_with,
            sum(judged_with)::bigint as judged_with, sum(successes_with)::bigint as successes_with
        from common_deviations where run in $runs group by all
    ) as deviations, (
        select
            count(*) as scored, count(is_success) as judged,
            count_if(is_success)::bigint as successes
        from fct_trajectory_scores where run in $runs
    )
"""


def show(marts: Marts) -> None:
    title("Trajectories", "How close sessions stay to the reference path, and where they leave it.")
    with selection.controls():
        prefer = marts.runs_in("trajectory_metrics")
        scope = choose_scope(marts, marts.with_sessions, "sessions", prefer=prefer)
    if scope is None:
        notice(NO_SESSIONS)
        return
    scored = marts.values(
        "select run from trajectory_metrics where run in $runs and sessions_scored > 0 "
        "order by exact_match_rate, run",
        runs=scope.runs,
    )
    if scored:
        _show_closest(marts, scope)
        _metrics(marts, scope).show(marts)
        st.html(heading("Common deviations"))
        _deviations(marts, scope, choose_totals()).show(marts)
        show_path_graph(marts, scored)
    else:
        query = "from path_diversity where run in $runs and sessions_with_trace > 0 limit 1"
        notice(why_unscored(marts, has_trace=bool(marts.rows(query, runs=scope.runs))))
    _diversity(marts, scope).show(marts)


def _show_closest(marts: Marts, scope: Scope) -> None:
    [best, *others] = marts.rows(
        "from trajectory_metrics where run in $runs and sessions_scored > 0 "
        "order by avg_f1 desc, run limit 2",
        runs=scope.runs,
    )
    name = tag("bdi", marts.names[best["run"]])
    is_ahead = bool(others) and steady(best["avg_f1"]) > steady(others[0]["avg_f1"])
    verb = " stays closest to the reference, with" if is_ahead else " has"
    exact = columns.linked(
        number(best["exact_matches"]),
        best,
        sessions(match="exact") if best["exact_matches"] else None,
    )
    lines = [
        join([exact, f" of its {plural(best['sessions_scored'], 'session')} follow it exactly."])
    ]
    query = f"{_TOTAL_DEVIATIONS} order by sessions_with desc, status, step limit 1"
    for row in marts.rows(query, runs=scope.runs):
        to = sessions("status", "step", scope=scope)
        count = columns.linked(plural(row["sessions_with"], "session"), row, to)
        step = [status_badge(row["status"]), " ", columns.step(row["step"])]
        rates = row["success_rate_with"], row["success_rate_without"]
        effect = "" if None in rates else " Success is {} with it, and {} without."
        words = effect.format(*map(percent, rates))
        lines.append(
            join(
                ["Over these runs, the commonest deviation is ", *step, ", in ", count, ".", words]
            )
        )
    show_lead(join([name, f"{verb} a mean F1 of {decimal(best['avg_f1'])}"]), *lines)


def _metrics(marts: Marts, scope: Scope) -> Table:
    def match(label: str, name: str) -> Column:
        counts = f"{name}_matches", "sessions_scored"
        column = columns.rate(
            label, f"{name}_match_rate", *counts, to=sessions(match=name), stacked=True
        )
        return column.meaning_is(marts.meaning("trajectory_metrics", counts[0]))

    return Table(
        "Match with the reference",
        "trajectory_metrics",
        Query(
            "from trajectory_metrics where run in $runs order by avg_f1 desc, run", scope.parameters
        ),
        [
            columns.run(marts),
            columns.value("Sessions", "sessions", to=sessions()),
            match("Exact", "exact"),
            match("In order", "in_order"),
            match("Any order", "any_order"),
            columns.value("Precision", "avg_precision", decimal),
            columns.value("Recall", "avg_recall", decimal),
            columns.value("F1", "avg_f1", decimal),
            columns.value("Tool use", "avg_single_tool_use", decimal),
        ],
        note="Of the sessions that have a trace and a reference. Only names are matched, unless "
        "the reference has a rule for a call's arguments.",
        page_size=10,
    )


def _deviations(marts: Marts, scope: Scope, in_total: bool) -> Table:
    def success(label: str, side: str) -> Column:
        figures = label, f"success_rate_{side}", f"successes_{side}", f"judged_{side}"

        def to(row: Row) -> tuple[str, Mapping[str, object]]:
            if side == "with":
                return sessions("status", "step", scope=scope, show="succeeded")(row)
            deviation = f"{row['status']} {row['step']}"
            return sessions(scope=scope, show="succeeded", without=deviation)(row)

        return (
            columns.share(*figures, to=to)
            if in_total
            else columns.rate(*figures, to=to, stacked=True)
        )

    each = "from common_deviations where run in $runs"
    order = "share_of_sessions desc, " + ("status, step" if in_total else "run, deviation_rank")
    return Table(
        "",
        "common_deviations",
        Query(_TOTAL_DEVIATIONS if in_total else each, scope.parameters, order),
        [
            *([] if in_total else [columns.run(marts)]),
            Column("Deviation", lambda row: status_badge(row["status"]), "status", "tm-tight"),
            Column("Step", lambda row: columns.step(row["step"]), "step", "tm-prose"),
            columns.value("Sessions", "sessions_with", to=sessions("status", "step", scope=scope)),
            columns.bar("Share of sessions", "share_of_sessions"),
            success("Success with it", "with"),
            success("Success without it", "without"),
        ],
        empty="Every scored session follows its reference exactly.",
        page_size=8,
    )


def _diversity(marts: Marts, scope: Scope) -> Table:
    def remarks(row: Row) -> Html:
        within = tag("small", "Ratio and path entropy are means within tasks")
        distinct = tag("small", "Every path differs: read the next-step entropy")
        return join(
            [within if row["is_within_tasks"] else None, distinct if row["is_saturated"] else None]
        )

    return Table(
        "Diversity",
        "path_diversity",
        Query("from path_diversity where run in $runs order by model, run", scope.parameters),
        [
            columns.run(marts),
            columns.value("Traced sessions", "sessions_with_trace", to=sessions(show="traced")),
            columns.value("Distinct paths", "unique_paths"),
            columns.bar("Distinct path ratio", "unique_path_ratio"),
            columns.value("Entropy (bits)", "path_entropy", decimal),
            columns.value("Normalised entropy", "normalized_path_entropy", decimal),
            columns.value("Next-step entropy (bits)", "next_step_entropy", decimal),
            Column("", remarks),
        ],
        note="How much the paths of one run vary. It needs no reference.",
        page_size=10,
    )
