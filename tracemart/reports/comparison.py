"""Two runs side by side."""

from collections.abc import Iterator

import duckdb

from tracemart.terminal import one_line, percent, plural, table
from tracemart.warehouse.reader import Row, fetch_rows

METHODS = {
    "mcnemar": "exact McNemar test",
    "paired_t": "paired t-test on task means",
    "sign": "sign test, as every task differs alike",
    "newcombe": "Newcombe's method, unpaired",
}


def describe_verdict(comparison: Row) -> str:
    run_a, run_b = one_line(comparison["run_a"]), one_line(comparison["run_b"])
    if comparison["verdict"] in ("better", "worse"):
        return f"{run_a} is {comparison['verdict']} than {run_b}"
    return f"No detectable difference between {run_a} and {run_b}"


def describe_difference(comparison: Row) -> str:
    text = f"{comparison['difference'] * 100:+.1f} points"
    if comparison["difference_low"] is not None:
        low, high = comparison["difference_low"] * 100, comparison["difference_high"] * 100
        text += f" (95% interval {low:+.1f} to {high:+.1f})"
    return f"{text}, p = {comparison['p_value']:.4g}"


def describe_sensitivity(comparison: Row) -> str:
    if (smallest := comparison["smallest_detectable"]) is None:
        return "So few tasks could not show any difference"
    return f"Smallest difference that these could show: {smallest * 100:.1f} points"


def describe_comparison(connection: duckdb.DuckDBPyConnection, row: Row, shown_tasks: int) -> str:
    measure = "Accuracy" if row["basis"] == "answers" else "Success"
    scope = f" on {plural(row['tasks'], 'shared task')}" if row["tasks"] else ""
    lines = [
        f"{describe_verdict(row)}.",
        f"{measure}{scope}: {percent(row['rate_a'])} against {percent(row['rate_b'])}",
        f"Difference: {describe_difference(row)} ({METHODS[row['method']]})",
        f"After Holm's correction for all pairs: p = {row['p_value_holm']:.4g}, "
        f"{row['verdict_holm']}",
    ]
    if row["verdict"] not in ("better", "worse"):
        lines.append(describe_sensitivity(row))
    flips = _flips(connection, row, shown_tasks) if row["tasks"] else ()
    return "\n\n".join(["\n  ".join(lines), *flips])


def _flips(connection: duckdb.DuckDBPyConnection, row: Row, limit: int) -> Iterator[str]:
    query = """
        select task_id, successes_a || '/' || trials_a as a, successes_b || '/' || trials_b as b,
            coalesce(question, '')
        from flipped_tasks left join dim_tasks using (dataset, task_id)
        where run_a = ? and run_b = ? and winner = ? order by task_id limit ?
    """
    for winner, count in ((row["run_a"], row["only_a"]), (row["run_b"], row["only_b"])):
        tasks = fetch_rows(connection, query, [row["run_a"], row["run_b"], winner, limit])
        lines = [f"{one_line(winner)} did better on {plural(count, 'task')}{':' if tasks else '.'}"]
        if tasks:
            header = ["Task", "First", "Second", "Question"]
            lines.append(table(header, (list(task.values()) for task in tasks), max_width=60))
        if count > len(tasks):
            lines.append(f"… and {count - len(tasks):,} more (see --tasks)")
        yield "\n".join(lines)
