"""Which runs do best, and can the inputs be trusted?"""

from tracemart.terminal import plural
from tracemart.warehouse.reader import Row

from .. import columns
from ..columns import Column
from ..layout import Figure, figures, notice, title
from ..markup import badge, muted, tag
from ..marts import Marts, Query
from ..paged_table import Table
from ..runs import GROUP
from ..units import number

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
        Figure("Answers", number(totals["answers"]), "Counted answers, in all runs."),
        Figure("Sessions", number(totals["sessions"]), "Sessions, with or without a trace."),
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
    if not totals["runs"]:
        notice("There are no runs. Put answers or traces in the folder, then run: tracemart build")
    if totals["answers"]:
        _answers(marts).show(marts)
    if totals["sessions"]:
        _sessions(marts).show(marts)
    _PROBLEMS.show(marts)
    if totals["unread"]:
        _UNREAD.show(marts)


def _ranked(rate: str, source: str, size: str) -> Query:
    """Groups with the most verdicts come first."""
    return Query(
        f"""
        select
            if({rate} is null, null, rank() over (partition by {GROUP} order by {rate} desc))
                as rank,
            *
        from ({source})
        order by sum({size}) over (partition by {GROUP}) desc, {GROUP}, {rate} desc, run
        """
    )


def _answers(marts: Marts) -> Table:
    return Table(
        "Answers",
        "answer_accuracy",
        _ranked("accuracy_over_all_tasks", "from answer_accuracy", "scored"),
        [
            _RANK,
            columns.run(marts, in_full=True),
            columns.bar("Accuracy over all tasks", "accuracy_over_all_tasks"),
            columns.rate(
                "Accuracy of scored answers",
                "accuracy",
                "correct",
                "scored",
                to=columns.answers(marts),
            ),
            columns.share("Coverage", "coverage", "tasks_scored", "tasks"),
            columns.value("Unscored", "unscored", to=columns.answers(marts, show="unscored")),
        ],
        note="Ranked with unanswered tasks counted as wrong, so skipping hard ones doesn't pay.",
        group_by=lambda row: marts.runs[row["run"]].group,
    )


def _sessions(marts: Marts) -> Table:
    source = """
        select
            success_rates.*, dataset, sessions_with_trace, sessions_with_error, errors,
            nullif(sessions_scored, 0) - successes as failures,
            success_rates.sessions - sessions_scored as sessions_unscored
        from success_rates join dim_runs using (run) left join retry_stats using (run)
    """
    failed = columns.value("Failed", "failures", to=columns.sessions(show="failed"))
    unjudged = columns.value(
        "No verdict", "sessions_unscored", to=columns.sessions(show="unscored")
    )
    erring = columns.value("With errors", "sessions_with_error", to=columns.sessions(show="errors"))
    return Table(
        "Sessions",
        "success_rates",
        _ranked("success_rate", source, "sessions_scored"),
        [
            _RANK,
            columns.run(marts, in_full=True),
            columns.rate(
                "Success", "success_rate", "successes", "sessions_scored", to=columns.sessions()
            ),
            failed.meaning_is("Sessions whose verdict is failure."),
            unjudged.meaning_is("Sessions that nothing judges. They are in no success rate."),
            columns.value(
                "No trace", "sessions_without_trace", to=columns.sessions(show="untraced")
            ),
            erring.meaning_is(
                "Sessions with an error in any span, even if they went on to succeed."
            ),
        ],
        note="Ranked by success rate. Click a count to see its sessions.",
        group_by=lambda row: marts.runs[row["run"]].group,
    )


def _place(row: Row) -> str:
    return f"{row['path']}:{row['line']}" if row["line"] else str(row["path"] or "")


_TONES = {"error": "bad", "warning": "warning"}
_PROBLEMS = Table(
    "Input problems",
    "ingest_problems",
    Query(
        "from ingest_problems order by severity != 'error', severity != 'warning', problem_number"
    ),
    [
        Column(
            "Severity",
            lambda row: badge(row["severity"], _TONES.get(row["severity"], "plain")),
            "severity",
            "tm-tight",
        ),
        Column("File", _place, "path", "tm-wide"),
        columns.text("Problem", "message", shown=400),
    ],
    empty="The build found nothing wrong with the inputs.",
    page_size=10,
)
_UNREAD = Table(
    "Files not recognised",
    "input_files",
    Query("select path from input_files where format is null order by path"),
    [columns.text("File", "path")],
    note="No reader took these, so nothing in them is counted.",
    page_size=5,
)
