"""The Overview page: which runs do best, and whether the inputs can be trusted."""

import streamlit as st

from tracemart.formatting import number, plural
from tracemart.warehouse.reader import Row

from .. import columns, selection
from ..charts.cost_chart import show_success_against_cost
from ..layout import Figure, figures, heading, notice, title
from ..lists.problems import problems_table
from ..markup import link, tag
from ..marts import Marts, Query
from ..paged_table import Table
from ..scope import ALL, choose_scope
from ..sections.audit import audit_table, show_flagged_trials
from ..sections.breakdowns import Breakdown, choose_breakdown, show_breakdown
from ..sections.conclusions import show_conclusions
from ..sections.rankings import answers_ranking, sessions_ranking


def show(marts: Marts) -> None:
    title(
        "Overview", f"Which runs do best, within each dataset or project. {marts.describe_build()}."
    )
    [totals] = marts.rows(
        """
        select
            count(*) as runs, count(distinct model) as models,
            coalesce(sum(answers), 0) as answers, coalesce(sum(sessions), 0) as sessions,
            (select count(*) from ingest_problems) as problems,
            (select count(*) from ingest_problems where severity = 'error') as errors,
            (select count(*) from ingest_problems where severity = 'warning') as warnings,
            (select count(*) from input_files where format is null) as unread
        from dim_runs
        """
    )
    if totals["errors"]:
        problems = tag("a", "Input problems", href="#table-ingest_problems")
        notice("Some input was left out of these figures: see ", problems, ".", tone="warning")
    with selection.controls():
        scope = choose_scope(marts, marts.runs, "runs", default=ALL)
        is_list = "flag" in st.query_params
        breakdown = choose_breakdown(marts, scope.runs) if scope and not is_list else Breakdown()
    if scope is None:
        notice("There are no runs. Put answers or traces in the folder, then run: tracemart build")
    elif is_list:
        show_flagged_trials(marts, scope.runs)
        return
    else:
        _show_results(marts, scope.runs, breakdown)
    _show_inputs(marts, totals)


def _show_results(marts: Marts, runs: list[str], breakdown: Breakdown) -> None:
    if not breakdown.score:
        show_conclusions(marts, runs)
    show_breakdown(marts, runs, breakdown)
    judged = [marts.runs[run] for run in runs if not marts.runs[run].ranking_score]
    if answering := [run.name for run in judged if run.answers]:
        answers_ranking(marts, answering).show(marts)
    if with_sessions := [run.name for run in judged if run.sessions]:
        sessions_ranking(marts, with_sessions).show(marts)
    audit_table(marts, runs).show(marts)
    show_success_against_cost(marts, runs)


def _show_inputs(marts: Marts, totals: Row) -> None:
    st.html(heading("What was read"))
    severities = f"{plural(totals['errors'], 'error')}, {plural(totals['warnings'], 'warning')}"
    figures(
        Figure("Runs", number(totals["runs"]), marts.meaning("dim_runs", "run")),
        Figure("Models", number(totals["models"]), "The models that the runs used."),
        Figure(
            "Answers",
            _count(totals["answers"], "answers", first="answers"),
            "Counted answers, in all runs.",
        ),
        Figure(
            "Sessions", _count(totals["sessions"], "session"), "Sessions, with or without a trace."
        ),
        Figure(
            "Input problems",
            number(totals["problems"]),
            "What the build found wrong with the inputs.",
            severities if totals["problems"] else None,
        ),
    )
    problems_table("Input problems").show(marts)
    if totals["unread"]:
        _UNREAD.show(marts)


def _count(count: int, page: str, **choices: str) -> object:
    return link(number(count), page, group=ALL, **choices) if count else "0"


_UNREAD = Table(
    "Files not recognised",
    "input_files",
    Query("select path from input_files where format is null order by path"),
    [columns.text("File", "path")],
    note="No reader took these, so nothing in them is counted.",
    page_size=5,
)
