"""How close do runs stay to the reference path, and where do they leave it?"""

from tracemart.terminal import decimal
from tracemart.warehouse.reader import Row

from .. import columns, selection
from ..alignment import NO_REFERENCE, status_badge
from ..columns import Column, sessions
from ..layout import notice, title
from ..markup import Html, join, tag
from ..marts import Marts, Query
from ..paged_table import Table
from ..path_graph import show_path_graph
from ..session_list import NO_SESSIONS


def show(marts: Marts) -> None:
    title("Trajectories", "How close sessions stay to the reference path, and where they leave it.")
    scope = selection.choose_scope(marts, "path_diversity", prefer="trajectory_metrics")
    if scope is None:
        notice(NO_SESSIONS)
        return
    runs = {"runs": scope.runs}
    scored = marts.values(
        "select run from trajectory_metrics where run in $runs and sessions_scored > 0 "
        "order by exact_match_rate, run",
        **runs,
    )
    if scored:
        _metrics(marts, runs).show(marts)
        _deviations(marts, runs).show(marts)
        show_path_graph(marts, scored)
    else:
        notice(f"No reference scores these runs. {NO_REFERENCE}")
    _diversity(marts, runs).show(marts)


def _metrics(marts: Marts, runs: dict[str, list[str]]) -> Table:
    def match(label: str, name: str) -> Column:
        counts = f"{name}_matches", "sessions_scored"
        column = columns.rate(
            label, f"{name}_match_rate", *counts, to=sessions(match=name), stacked=True
        )
        return column.meaning_is(marts.meaning("trajectory_metrics", counts[0]))

    return Table(
        "Match with the reference",
        "trajectory_metrics",
        Query("from trajectory_metrics where run in $runs order by avg_f1 desc, run", runs),
        [
            columns.run(marts),
            columns.value("Sessions", "sessions"),
            match("Exact", "exact"),
            match("In order", "in_order"),
            match("Any order", "any_order"),
            columns.value("Precision", "avg_precision", decimal),
            columns.value("Recall", "avg_recall", decimal),
            columns.value("F1", "avg_f1", decimal),
            columns.value("Tool use", "avg_single_tool_use", decimal),
        ],
        note="Of the sessions that have a trace and a reference.",
    )


def _deviations(marts: Marts, runs: dict[str, list[str]]) -> Table:
    def success(label: str, side: str) -> Column:
        counts = f"successes_{side}", f"judged_{side}"
        return columns.rate(label, f"success_rate_{side}", *counts, stacked=True)

    return Table(
        "Common deviations",
        "common_deviations",
        Query(
            "from common_deviations where run in $runs "
            "order by share_of_sessions desc, run, deviation_rank, status, step",
            runs,
        ),
        [
            columns.run(marts),
            Column("Deviation", lambda row: status_badge(row["status"]), "status", "tm-tight"),
            Column("Step", lambda row: columns.step(row["step"]), "step"),
            columns.value("Sessions", "sessions_with", to=sessions("status", "step")),
            columns.bar("Share of sessions", "share_of_sessions"),
            success("Success with it", "with"),
            success("Success without it", "without"),
        ],
        empty="Every scored session follows its reference exactly.",
        page_size=8,
    )


def _diversity(marts: Marts, runs: dict[str, list[str]]) -> Table:
    def remarks(row: Row) -> Html:
        within = tag("small", "Ratio and path entropy are means within tasks")
        distinct = tag("small", "Every path differs: read the next-step entropy")
        return join(
            [within if row["is_within_tasks"] else None, distinct if row["is_saturated"] else None]
        )

    return Table(
        "Diversity",
        "path_diversity",
        Query("from path_diversity where run in $runs order by model, run", runs),
        [
            columns.run(marts),
            columns.value("Traced sessions", "sessions_with_trace"),
            columns.value("Distinct paths", "unique_paths"),
            columns.bar("Distinct path ratio", "unique_path_ratio"),
            columns.value("Entropy (bits)", "path_entropy", decimal),
            columns.value("Normalised entropy", "normalized_path_entropy", decimal),
            columns.value("Next-step entropy (bits)", "next_step_entropy", decimal),
            Column("", remarks),
        ],
        note="How much the paths of one run vary. It needs no reference.",
    )
