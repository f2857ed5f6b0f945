"""The headline results of a build."""

from collections.abc import Iterator
from heapq import nlargest
from operator import itemgetter

import duckdb

from tracemart.ingest import Problem
from tracemart.terminal import (
    NOT_AVAILABLE,
    decimal,
    interval,
    one_line,
    percent,
    plural,
    share,
    table,
)
from tracemart.warehouse.reader import Row, fetch_rows

from .answers import describe_accuracy
from .problems import SHOWN_PROBLEMS, describe_problems

_SHOWN_RUNS = 30
_SHOWN_FILES = 5
_NAME_END = 16


def summarize(connection: duckdb.DuckDBPyConnection, counted_attempt: str) -> str:
    sections = [
        *_answers(connection, counted_attempt),
        *_sessions(connection),
        *_unrecognised(connection),
        *_problems(connection),
    ]
    return "\n\n".join(sections)


def _answers(connection: duckdb.DuckDBPyConnection, counted_attempt: str) -> Iterator[str]:
    query = "from answer_accuracy order by dataset, accuracy_over_all_tasks desc, run"
    rows = fetch_rows(connection, query)
    for row in rows[:_SHOWN_RUNS]:
        yield describe_accuracy(row | {"counted_attempt": counted_attempt}, row["run"])
    yield from _more_runs(rows, "answer_accuracy")


def _sessions(connection: duckdb.DuckDBPyConnection) -> Iterator[str]:
    rows = fetch_rows(
        connection,
        """
        select
            success_rates.*, sessions_with_retry, sessions_with_trace, errors,
            exact_match_rate, in_order_match_rate, avg_f1,
            count(*) over (partition by success_rates.project, success_rates.model) > 1
                as needs_run_name
        from success_rates
        join retry_stats using (run)
        left join trajectory_metrics using (run)
        order by success_rates.project, success_rate desc, success_rates.model, run
        """,
    )
    if not rows:
        return
    largest = {row["run"] for row in nlargest(_SHOWN_RUNS, rows, key=itemgetter("sessions"))}
    shown = [row for row in rows if row["run"] in largest]
    columns = {
        "Project": [_short(row["project"]) for row in shown],
        "Model": [_short(row["model"]) for row in shown],
        "Sessions": [row["sessions"] for row in shown],
        "No trace": [row["sessions_without_trace"] for row in shown],
        "Success": [share(row["successes"], row["sessions_scored"]) for row in shown],
        "95% interval": [interval(r["success_rate_low"], r["success_rate_high"]) for r in shown],
        "With retry": [share(r["sessions_with_retry"], r["sessions_with_trace"]) for r in shown],
        "Errors": [NOT_AVAILABLE if row["errors"] is None else row["errors"] for row in shown],
    }
    if any(row["avg_f1"] is not None for row in shown):
        columns["Exact path"] = [percent(row["exact_match_rate"]) for row in shown]
        columns["In order"] = [percent(row["in_order_match_rate"]) for row in shown]
        columns["F1"] = [decimal(row["avg_f1"]) for row in shown]
    if any(row["needs_run_name"] for row in shown):
        columns["Run"] = [row["run"] if row["needs_run_name"] else "" for row in shown]
    yield "Sessions by model:\n" + table(list(columns), zip(*columns.values(), strict=True))
    yield from _more_runs(rows, "success_rates")


def _short(name: str) -> str:
    """Long names tend to differ at their ends, so the middle goes."""
    return name if len(name) <= 2 * _NAME_END + 1 else f"{name[:_NAME_END]}…{name[-_NAME_END:]}"


def _more_runs(rows: list[Row], mart: str) -> Iterator[str]:
    if len(rows) > _SHOWN_RUNS:
        yield f'… and {plural(len(rows) - _SHOWN_RUNS, "more run")}: tracemart sql "from {mart}"'


def _unrecognised(connection: duckdb.DuckDBPyConnection) -> Iterator[str]:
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


def _problems(connection: duckdb.DuckDBPyConnection) -> Iterator[str]:
    query = """
        select *, count(*) over () as total from ingest_problems
        order by severity != 'error', severity != 'warning', problem_number limit ?
    """
    if rows := fetch_rows(connection, query, [SHOWN_PROBLEMS]):
        problems = [(r["path"], Problem(r["message"], r["line"], r["severity"])) for r in rows]
        yield describe_problems(problems, rows[0]["total"])
