"""List a run's failures by cause, and say how two runs' causes differ."""

from collections.abc import Iterator
from typing import NamedTuple

from tracemart.formatting import one_line, plural, share, table
from tracemart.formatting.findings import quotable
from tracemart.warehouse.reader import Connection, Row


class CauseList(NamedTuple):
    """A run's failures: a title that counts them, and a phrase for each cause with an example."""

    title: str
    causes: list[str]
    note: str | None = None


def cause_lists(facts: Row) -> list[CauseList]:
    """Return a list for the run's sessions and one for its answers, where it has those."""
    name, sessions, answers = one_line(facts["run"]), facts["sessions"], facts["answers"]
    lists = [sessions and _of_sessions(name, sessions), answers and _of_answers(name, answers)]
    return list(filter(None, lists))


def _of_sessions(name: str, sessions: Row) -> CauseList:
    unjudged = plural(sessions["unjudged"], "session")
    if not sessions["counted"]:
        return CauseList(f"{name}: none of its {unjudged} has a verdict", [])
    return CauseList(
        f"{name}: {sessions['failed']:,} of {plural(sessions['counted'], 'session')} failed",
        list(map(_group, sessions["groups"])),
        f"Left out for want of a verdict: {unjudged}." if sessions["unjudged"] else None,
    )


def _of_answers(name: str, answers: Row) -> CauseList:
    if not answers["counted"]:
        return CauseList(
            f"{name}: none of its answers has a verdict, or a truth that it can be matched with", []
        )
    title = f"{name}: {answers['failed']:,} of {plural(answers['counted'], 'answer')} missed"
    return CauseList(title, list(map(_group, answers["groups"])))


def _group(group: Row) -> str:
    line = f"{group['failures']:,} {group['words']}"
    if example := group["example"]:
        where = example["session"] if example["task_id"] is None else f"task {example['task_id']}"
        return f"{line} ({quotable(where, 60)}: {example['finding']})"
    if count := group["without_peer"]:
        return f"{line} ({count:,} had no peer and no expected actions to be compared with)"
    return line


def compare_causes(connection: Connection, run_a: str, run_b: str) -> Iterator[str]:
    """Yield a table of both runs' failures, in which each counts once, under its first finding."""
    query = "select run, sessions_counted from success_rates where run in (?, ?)"
    totals = dict(connection.execute(query, [run_a, run_b]).fetchall())
    if not (totals.get(run_a) and totals.get(run_b)):
        return
    query = """
        select
            cause,
            coalesce(max(first_in_failures) filter (where run = $a), 0) as a,
            coalesce(max(first_in_failures) filter (where run = $b), 0) as b,
            a / $total_a - b / $total_b as change
        from cause_rates
        where run in ($a, $b) and first_in_failures > 0
        group by cause
        order by abs(change) desc, cause
    """
    values = {"a": run_a, "b": run_b, "total_a": totals[run_a], "total_b": totals[run_b]}
    rows = [
        [cause, share(a, totals[run_a]), share(b, totals[run_b]), _change(change)]
        for cause, a, b, change in connection.execute(query, values).fetchall()
    ]
    if rows:
        title = "Failures by their first finding, among all of each run's sessions (not tested):"
        yield f"{title}\n{table(['Cause', 'First', 'Second', 'In the first, it'], rows)}"


def _change(difference: float) -> str:
    if not difference:
        return "is the same"
    return f"{'grew' if difference > 0 else 'shrank'} by {abs(difference) * 100:.1f} points"
