"""Write the headline results that `tracemart build` prints."""

from collections.abc import Iterable, Iterator, Sequence
from heapq import nlargest
from itertools import groupby
from operator import itemgetter

from tracemart.formatting import (
    NOT_AVAILABLE,
    amount,
    decimal,
    interval,
    one_line,
    percent,
    plural,
    share,
    table,
    without_middle,
)
from tracemart.formatting.accuracy import describe_accuracy, describe_repeats
from tracemart.formatting.comparisons import mean_interval
from tracemart.formatting.problems import SHOWN_PROBLEMS, describe_problems
from tracemart.formatting.rankings import LEAD, TIE_NOTE, describe_directions, lead_of
from tracemart.formatting.readings import describe_readings
from tracemart.ingest import Problem
from tracemart.warehouse.audit import audit_notes
from tracemart.warehouse.problems import count_totals, describe_masking, worst_problems
from tracemart.warehouse.reader import Connection, Row, fetch_rows

_SHOWN_RUNS = 30
_RUNS_IN_FULL = 6
_SHOWN_NOTES = 5
_SHOWN_FILES = 5
_SHOWN_AUDITS = 8
_TABLES = "select path, column_roles from input_files where column_roles is not null order by path"
_RANKING_LINES = {
    "leads": "\n  Ranking: leads",
    "tied": "\n  Ranking: can't be told from the leader",
}
_RATE = "success_rate_over_all_sessions"


def summarize(connection: Connection, counted_attempt: str) -> str:
    sections = [
        *_answers(connection, counted_attempt),
        *_sessions(connection),
        *_scores(connection),
        *_audit(connection),
        *_source_totals(connection),
        *describe_readings(fetch_rows(connection, _TABLES)),
        *describe_masking(connection),
        *_unrecognised(connection),
        *_problems(connection),
    ]
    return "\n\n".join(sections)


def _answers(connection: Connection, counted_attempt: str) -> Iterator[str]:
    # A run that has verdicts or scores of its own, and no truth, has nothing to say here.
    query = """
        select answer_accuracy.*, place, if(basis = 'answers', is_tied_with_leader, null)
            as is_tied_with_leader
        from answer_accuracy join run_rankings using (run)
        where scored > 0 or basis is null
        order by dataset, accuracy_over_all_tasks desc, run
    """
    rows = fetch_rows(connection, query)
    is_brief = len(rows) > _RUNS_IN_FULL
    listed = [row for row in rows if is_brief or row["correct_by"] in ("score", "own_verdict")]
    for row in (row for row in rows if row not in listed):
        text = describe_accuracy(row | {"counted_attempt": counted_attempt}, row["run"])
        yield text + _RANKING_LINES.get(lead_of(row), "")
    shown = _leading(listed, "dataset", "scored")
    lines = [
        [
            row["run"],
            row["correct_by"],
            share(row["correct"], row["scored"], row["accuracy"]),
            interval(row["accuracy_low"], row["accuracy_high"]),
            row["tasks"],
            percent(row["accuracy_over_all_tasks"]),
        ]
        for row in shown
    ]
    if lines:
        header = ["Run", "Judged by", "Right", "95% interval", "Tasks", "Over all tasks"]
        repeats = sum(row["uncounted_attempts"] for row in listed)
        note = f"\n{describe_repeats(counted_attempt, repeats)}" if repeats else ""
        yield "Answers:\n" + _ranking(header, lines, shown) + note
    yield from _more_runs(listed, "answer_accuracy")


def _scores(connection: Connection) -> Iterator[str]:
    query = """
        select
            summaries.*, benchmark, place, name is not distinct from score as is_main,
            if(basis = 'score' and is_main, is_tied_with_leader, null) as is_tied_with_leader
        from score_summaries as summaries
        join run_rankings as rankings on summaries.run = rankings.run
        where name = score or not is_measure and (basis = 'score' or (summaries.run, name) in (
            select (run, name) from fct_scores join answer_accuracy using (run)
            where source = 'row' and session_id is null and correct_by != 'own_verdict'
        ))
        order by
            benchmark, not is_main, name, if(summaries.better = 'lower', mean, -mean), summaries.run
    """
    rows = fetch_rows(connection, query)
    main = [row for row in rows if row["is_main"]]
    # Without verdicts of its own, a table's result may be any score, so all are shown if they fit.
    shown = rows if len(rows) <= _SHOWN_RUNS else _leading(main, "benchmark", "n")
    lines = [
        [row["run"], row["name"], row["n"], row["missing"], amount(row["mean"]), mean_interval(row)]
        for row in shown
    ]
    if lines:
        header = ["Run", "Score", "Scored", "Unscored", "Mean", "95% interval"]
        note = describe_directions(shown)
        yield "Scores:\n" + _ranking(header, lines, shown) + (f"\n{note}" if note else "")
    yield from _more_runs(main, "score_summaries")


def _sessions(connection: Connection) -> Iterator[str]:
    rows = fetch_rows(
        connection,
        """
        select
            success_rates.*, sessions_with_retry, sessions_with_trace, errors,
            exact_match_rate, in_order_match_rate, avg_f1, place, is_tied_with_leader
        from success_rates
        join retry_stats using (run)
        left join (
            select run, place, is_tied_with_leader from run_rankings where basis = 'sessions'
        ) using (run)
        left join (
            -- A benchmark's own expected actions hold lookups that no session need make.
            from trajectory_metrics
            where run not in (
                select run from dim_runs join dim_references using (dataset) where path is null
            ) or run in (
                select run from fct_trajectory_scores join dim_references using (reference_id)
                where path is not null
            )
        ) using (run)
        order by
            success_rates.project, success_rate_over_all_sessions desc, success_rates.model, run
        """,
    )
    if not rows:
        return
    shown = _leading(rows, "project", "sessions")
    columns = {
        "Run": [row["run"] for row in shown],
        "Model": [without_middle(row["model"], 16, 33) for row in shown],
        "Sessions": [row["sessions"] for row in shown],
        "No trace": [row["sessions_without_trace"] for row in shown],
        "Success": [share(r["successes"], r["sessions_counted"], r[_RATE]) for r in shown],
        "95% interval": [interval(row[f"{_RATE}_low"], row[f"{_RATE}_high"]) for row in shown],
        "With retry": [share(r["sessions_with_retry"], r["sessions_with_trace"]) for r in shown],
        "Errors": [NOT_AVAILABLE if row["errors"] is None else row["errors"] for row in shown],
    }
    if any(row["avg_f1"] is not None for row in shown):
        columns["Exact path"] = [percent(row["exact_match_rate"]) for row in shown]
        columns["In order"] = [percent(row["in_order_match_rate"]) for row in shown]
        columns["F1"] = [decimal(row["avg_f1"]) for row in shown]
    if all(row["model"] in row["run"] for row in shown):
        del columns["Model"]
    lines = zip(*columns.values(), strict=True)
    yield "Sessions by model:\n" + _ranking(list(columns), lines, shown)
    yield from _more_runs(rows, "success_rates")
    notes = [note for row in shown for note in _unjudged(row)]
    if len(notes) > _SHOWN_NOTES:
        notes[_SHOWN_NOTES:] = ["… and more like these: see crashed and coverage in success_rates."]
    if any(row["successes"] < row["sessions_counted"] for row in shown):
        notes.append("To see why a run's sessions failed: tracemart why RUN")
    if notes:
        yield "\n".join(notes)


def _unjudged(row: Row) -> Iterator[str]:
    run, scored, counted = one_line(row["run"]), row["sessions_scored"], row["sessions_counted"]
    if counted > scored:
        judged = share(row["successes"], scored, row["success_rate"])
        yield (
            f"{run}: {plural(counted - scored, 'session')} crashed or hit a limit before a "
            f"verdict, counted here as failed. Of those judged: {judged}."
        )
    if not counted and row["crashed"] == row["sessions"]:
        yield f"{run}: every session crashed before a verdict."
    if counted and row["sessions"] > counted:
        yield f"{run}: {plural(row['sessions'] - counted, 'session')} with no verdict left out."


def _audit(connection: Connection) -> Iterator[str]:
    lines = [f"{one_line(run)}: {note}" for run, note in audit_notes(connection).items()]
    if len(lines) > _SHOWN_AUDITS:
        lines[_SHOWN_AUDITS:] = [f"… and {plural(len(lines) - _SHOWN_AUDITS, 'more run')}"]
    if lines:
        yield "\n  ".join(['Audit (tracemart sql "from run_audit"):', *lines])


def _source_totals(connection: Connection) -> Iterator[str]:
    compared, agreeing = count_totals(connection)
    if compared:
        verb = "agrees" if agreeing == 1 else "agree"
        yield f"The files state {plural(compared, 'total')}, and {agreeing:,} {verb} with ours."


def _ranking(header: list[str], lines: Iterable[Sequence[object]], runs: list[Row]) -> str:
    """Return the table, with a last column that marks the leaders and the runs tied with them."""
    marks = list(map(lead_of, runs))
    if not any(marks):
        return table(header, lines)
    text = table([*header, LEAD], ([*line, mark] for line, mark in zip(lines, marks, strict=True)))
    return f"{text}\n{TIE_NOTE}" if "tied" in marks else text


def _leading(ranked: list[Row], group: str, size: str) -> list[Row]:
    """Return the first runs of each group. A larger group gets more of the table's lines."""
    claims: dict[str, float] = {}
    for _, members in groupby(ranked, itemgetter(group)):
        rows = list(members)
        total = sum(row[size] for row in rows)
        claims |= {row["run"]: total / place for place, row in enumerate(rows, 1)}
    shown = set(nlargest(_SHOWN_RUNS, claims, key=claims.__getitem__))
    return [row for row in ranked if row["run"] in shown]


def _more_runs(rows: list[Row], mart: str) -> Iterator[str]:
    if len(rows) > _SHOWN_RUNS:
        yield f'… and {plural(len(rows) - _SHOWN_RUNS, "more run")}: tracemart sql "from {mart}"'


def _unrecognised(connection: Connection) -> Iterator[str]:
    # Data files come first: among a hundred logs, they are the ones meant as input.
    query = """
        select path from input_files
        where format is null and path not in (select path from ingest_problems)
        order by not regexp_matches(lower(path), '[.](jsonl?|[ct]sv|xlsx?|parquet|gz|zip)$'), path
    """
    paths = [one_line(row["path"]) for row in fetch_rows(connection, query)]
    if paths:
        more = ", … (see input_files)" if len(paths) > _SHOWN_FILES else ""
        shown = ", ".join(paths[:_SHOWN_FILES])
        yield f"{plural(len(paths), 'file')} not recognised: {shown}{more}"


def _problems(connection: Connection) -> Iterator[str]:
    rows, total = worst_problems(connection, SHOWN_PROBLEMS)
    if rows:
        problems = [(r["path"], Problem(r["message"], r["line"], r["severity"])) for r in rows]
        yield describe_problems(problems, total)
