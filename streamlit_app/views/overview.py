"""The Overview page: which runs do best, and whether the inputs can be trusted."""

from tracemart.formatting import number, plural
from tracemart.warehouse.reader import Row

from .. import columns, selection, targets
from ..charts.cost_chart import show_success_against_cost
from ..columns import Column
from ..layout import Figure, figures, notice, title
from ..lists.problems import problems_table
from ..markup import link, muted, tag
from ..marts import Marts, Query
from ..paged_table import Table
from ..runs import GROUP
from ..scope import ALL, Scope, choose_scope
from ..sections.breakdowns import choose_breakdown, show_breakdown
from .answers import ACCURACY, accuracy_columns

_RANK = Column(
    "#",
    lambda row: muted(row["rank"] or "–"),
    style="tm-tight",
    meaning="The run's place in its group. Compare says whether a gap is more than chance.",
)


def show(marts: Marts) -> None:
    title("Overview", f"Runs ranked within each dataset or project. {marts.describe_build()}.")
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
            tag("a", severities, href="#table-ingest_problems") if totals["problems"] else None,
        ),
    )
    if totals["errors"]:
        notice(
            "Some input was left out of these figures: see Input problems below.", tone="warning"
        )
    with selection.controls():
        scope = choose_scope(marts, "dim_runs", "runs", default=ALL)
        breakdown = scope and choose_breakdown(marts, scope.runs)
    if scope and breakdown:
        show_breakdown(marts, scope.runs, breakdown)
        if any(marts.runs[run].answers for run in scope.runs):
            _answers(marts, scope).show(marts)
        if any(marts.runs[run].sessions for run in scope.runs):
            _sessions(marts, scope).show(marts)
        show_success_against_cost(marts, scope.runs)
    else:
        notice("There are no runs. Put answers or traces in the folder, then run: tracemart build")
    problems_table("Input problems").show(marts)
    if totals["unread"]:
        _UNREAD.show(marts)


def _count(count: int, page: str, **choices: str) -> object:
    return link(number(count), page, group=ALL, **choices) if count else "0"


def _ranked(basis: str, rate: str, source: str, size: str, scope: Scope) -> Query:
    """Return a query that ranks runs within their groups, the group with most verdicts first."""
    return Query(
        f"""
        select
            if({rate} is null, null, rank() over (partition by {GROUP} order by {rate} desc))
                as rank,
            *
        from ({source}) left join (
            select run, place, is_tied_with_leader from run_rankings where basis = '{basis}'
        ) using (run)
        qualify run in $runs
        order by sum({size}) over (partition by {GROUP}) desc, {GROUP}, {rate} desc, run
        """,
        scope.parameters,
    )


def _answers(marts: Marts, scope: Scope) -> Table:
    return Table(
        "Answers",
        "answer_accuracy",
        _ranked("answers", "accuracy_over_all_tasks", ACCURACY, "scored", scope),
        [_RANK, columns.run(marts, in_full=True), columns.LEAD, *accuracy_columns()],
        page_size=15,
        note="Ranked with unanswered tasks counted as wrong, so skipping hard ones doesn't pay.",
        group_by=lambda row: marts.runs[row["run"]].group,
    )


def _sessions(marts: Marts, scope: Scope) -> Table:
    source = """
        select
            success_rates.*, dataset, sessions_with_trace, sessions_with_error, errors,
            nullif(sessions_counted, 0) - successes as failures,
            success_rates.sessions - sessions_counted as sessions_unscored
        from success_rates join dim_runs using (run) left join retry_stats using (run)
    """

    def why(row: Row) -> object:
        return link("Why?", "causes", run=row["run"]) if row["failures"] else None

    failed = columns.value("Failed", "failures", to=targets.sessions(show="failed"))
    unjudged = columns.value(
        "No verdict", "sessions_unscored", to=targets.sessions(show="unscored")
    )
    erring = columns.value("With errors", "sessions_with_error", to=targets.sessions(show="errors"))
    return Table(
        "Sessions",
        "success_rates",
        _ranked("sessions", "success_rate_over_all_sessions", source, "sessions_scored", scope),
        [
            _RANK,
            columns.run(marts, in_full=True),
            columns.LEAD,
            columns.rate(
                "Success",
                "success_rate_over_all_sessions",
                "successes",
                "sessions_counted",
                to=targets.sessions(show="succeeded"),
            ),
            failed.meaning_is("Sessions that failed, or crashed before they were judged."),
            unjudged.meaning_is(
                "Sessions that nothing judges, or that were lost to the infrastructure."
            ),
            columns.value(
                "No trace", "sessions_without_trace", to=targets.sessions(show="untraced")
            ),
            erring.meaning_is(
                "Sessions with an error in any span, even if they went on to succeed."
            ),
            Column("Causes", why, style="tm-tight", meaning="Why it failed."),
        ],
        page_size=15,
        note="Ranked by success rate, with crashes as failures. Click a count for its sessions.",
        group_by=lambda row: marts.runs[row["run"]].group,
    )


_UNREAD = Table(
    "Files not recognised",
    "input_files",
    Query("select path from input_files where format is null order by path"),
    [columns.text("File", "path")],
    note="No reader took these, so nothing in them is counted.",
    page_size=5,
)
