"""The tables that rank runs by their answers and by their sessions."""

from tracemart.warehouse.reader import Row

from .. import columns, targets
from ..columns import Column
from ..markup import link
from ..marts import Marts, Query
from ..paged_table import Table
from ..runs import GROUP

# Each task that a run left without a scored answer counts as one attempt.
ACCURACY = "select *, scored + tasks - tasks_scored as attempts from answer_accuracy"


def accuracy_columns() -> list[Column]:
    right = targets.answers(show="right")
    return [
        columns.rate(
            "Accuracy over all tasks", "accuracy_over_all_tasks", "correct", "attempts", to=right
        ),
        columns.rate(
            "Accuracy of scored answers", "accuracy", "correct", "scored", to=right, stacked=True
        ),
        columns.share("Coverage", "coverage", "tasks_scored", "tasks", to=targets.to("tasks")),
        columns.value("Unscored", "unscored", to=targets.answers(show="unscored")),
    ]


def _ranked(basis: str, rate: str, source: str, size: str, runs: list[str]) -> Query:
    """Return a query that ranks runs within their groups, the group with most verdicts first."""
    # As in run_rankings, the order of a sum must not part two equal rates.
    best_first = f"round({rate}, 12) desc"
    return Query(
        f"""
        select
            if({rate} is null, null, rank() over (partition by {GROUP} order by {best_first}))
                as rank,
            *
        from ({source}) left join (
            select run, place, is_tied_with_leader from run_rankings where basis = '{basis}'
        ) using (run)
        qualify run in $runs
        order by sum({size}) over (partition by {GROUP}) desc, {GROUP}, {best_first}, run
        """,
        {"runs": runs},
    )


def answers_ranking(marts: Marts, runs: list[str]) -> Table:
    return Table(
        "Answers",
        "answer_accuracy",
        _ranked("answers", "accuracy_over_all_tasks", ACCURACY, "scored", runs),
        [columns.rank("rank"), columns.run(marts, in_full=True), columns.LEAD, *accuracy_columns()],
        page_size=15,
        note="Ranked with unanswered tasks counted as wrong, so skipping hard ones doesn't pay.",
        group_by=lambda row: marts.runs[row["run"]].group,
    )


def sessions_ranking(marts: Marts, runs: list[str]) -> Table:
    source = """
        select
            success_rates.*, dataset, sessions_with_trace, errors,
            if(sessions_with_trace > 0, sessions_with_error, null) as sessions_with_error,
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
        _ranked("sessions", "success_rate_over_all_sessions", source, "sessions_scored", runs),
        [
            columns.rank("rank"),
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
            erring.if_any().meaning_is(
                "Sessions with an error in any span, even if they went on to succeed."
            ),
            Column("Causes", why, style="tm-tight", meaning="Why it failed."),
        ],
        page_size=15,
        note="Ranked by success rate, with crashes as failures. Click a count for its sessions.",
        group_by=lambda row: marts.runs[row["run"]].group,
    )
