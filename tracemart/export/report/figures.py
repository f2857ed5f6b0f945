"""Define the report's figures on trials, retries, paths and spending, once for all formats."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from tracemart.formatting import amount, decimal
from tracemart.formatting.numbers import rate_with_interval
from tracemart.warehouse.reader import Connection, Row, fetch_rows

TRIALS, RETRIES, PATHS = "Repeated trials", "Retries and variety of paths", "Paths and references"
SPENDING = "Tokens and cost"

_ALWAYS_SHOWN_K = 4
# A k is shown only if some run has that many trials of at least half of its tasks.
_PASS_RATES = """
    with rates as (
        select *, max(tasks) over (partition by run) as all_tasks from pass_rates where run in $runs
    ),
    usual as (select run, k from rates where k > 1 and 2 * tasks >= all_tasks)
    from rates
    where k in (select k from usual where k <= $always union select max(k) from usual group by run)
    order by k
"""
_HAS_LOGGED_REFERENCE = """
    from fct_trajectory_scores join dim_references using (reference_id)
    where run in ? and path is null limit 1
"""
_LOGGED_REFERENCE = "A benchmark's own expected actions may hold lookups that no session need make."


class Figure(NamedTuple):
    """A figure's text for each run that has it. `caption` follows the title and a colon."""

    name: str
    topic: str
    title: str
    caption: str
    cells: dict[str, str]
    caveat: str = ""


def _decimal(row: Row, column: str) -> str:
    return decimal(row[column])


def _amount(row: Row, column: str) -> str:
    return amount(row[column])


def _path_entropy(row: Row, column: str) -> str:
    applies = {"by task": row["is_within_tasks"], "all distinct": row["is_saturated"]}
    marks = [mark for mark in applies if applies[mark]]
    return decimal(row[column]) + (f" ({', '.join(marks)})" if marks else "")


# For each topic and its mart: each column's title, its caption and the way to write its value.
_COLUMNS: dict[tuple[str, str], dict[str, tuple[str, str, Callable[[Row, str], str]]]] = {
    (RETRIES, "retry_stats"): {
        "retry_rate": (
            "Retry rate",
            "sessions with a retry, among those with a trace, with 95% intervals.",
            rate_with_interval,
        ),
    },
    (RETRIES, "path_diversity"): {
        "path_entropy": (
            "Path entropy",
            "the variety of whole paths, in bits, and by task where tasks have several trials. "
            "Where all paths are distinct, it measures only their number.",
            _path_entropy,
        ),
        "next_step_entropy": (
            "Next-step entropy",
            "the uncertainty of a step given the one before it, in bits.",
            _decimal,
        ),
    },
    (PATHS, "trajectory_metrics"): {
        "exact_match_rate": (
            "Exact match",
            "paths that match the reference exactly, with 95% intervals.",
            rate_with_interval,
        ),
        "in_order_match_rate": (
            "In order",
            "paths that hold the reference in order, with 95% intervals.",
            rate_with_interval,
        ),
        "avg_precision": (
            "Precision",
            "the mean share of a path's steps that are in the reference.",
            _decimal,
        ),
        "avg_recall": (
            "Recall",
            "the mean share of the reference's steps that are in the path.",
            _decimal,
        ),
        "avg_f1": ("F1", "the mean over the paths, each against its reference.", _decimal),
    },
    (SPENDING, "run_rankings"): {
        "mean_tokens": ("Tokens", "the mean for one session.", _amount),
        "mean_cost_usd": ("Cost", "the mean for one session, in dollars.", _amount),
    },
}


def figures(connection: Connection, runs: list[str]) -> Iterator[Figure]:
    """Yield the figures that any of the runs has, topic by topic."""
    yield from _pass_rates(connection, runs)
    for (topic, mart), columns in _COLUMNS.items():
        rows = fetch_rows(connection, f"from {mart} where run in ?", [runs])
        is_logged = topic == PATHS and fetch_rows(connection, _HAS_LOGGED_REFERENCE, [runs])
        for column, (title, caption, write) in columns.items():
            known = [row for row in rows if row[column] is not None]
            # That no path matches is a result. Other zeros may only mean that little was logged.
            if any(row[column] or topic == PATHS for row in known):
                cells = {row["run"]: write(row, column) for row in known}
                caveat = _LOGGED_REFERENCE if is_logged else ""
                yield Figure(column.replace("_", "-"), topic, title, caption, cells, caveat)


def _pass_rates(connection: Connection, runs: list[str]) -> Iterator[Figure]:
    rows = fetch_rows(connection, _PASS_RATES, {"runs": runs, "always": _ALWAYS_SHOWN_K})
    caption = "the chance that a task is solved in each of that many trials, with 95% intervals."
    for k in dict.fromkeys(row["k"] for row in rows):
        cells = {row["run"]: _pass_rate(row) for row in rows if row["k"] == k}
        yield Figure(f"pass-hat-{k}", TRIALS, f"pass^{k}", caption, cells)


def _pass_rate(row: Row) -> str:
    text = rate_with_interval(row, "pass_hat_k")
    if row["tasks"] < row["all_tasks"]:
        text += f", {row['tasks']:,} of {row['all_tasks']:,} tasks"
    return text
