"""Write the text of `tracemart why` from a run's facts: what matters most, and then the tables."""

from collections.abc import Iterator, Sequence

from tracemart.formatting import NOT_AVAILABLE, dollars, one_line, plural, share, table
from tracemart.formatting.failures import Subjects, main_causes
from tracemart.formatting.limits import LIMITS_HEADER, LIMITS_TITLE, mild_limits
from tracemart.formatting.sentences import plain
from tracemart.warehouse.reader import Row

from .causes import CauseList, cause_lists

_TASKS_SHOWN, _SLICES_SHOWN, _CAPS_SHOWN = 5, 3, 4


def describe_failures(facts: Row) -> str:
    first, *others = cause_lists(facts) or [CauseList("", [])]
    heading = "By first finding" if facts["sessions"] else "By reason"
    sections = [
        "\n".join(summary(facts)),
        _as_text(first._replace(title=heading)) if first.causes else None,
        _every_finding(facts),
        *map(_as_text, others),
        _unfair_examples(facts),
        _solved_by_others(facts["failed_tasks_that_others_tried"]),
        _limits(facts["limits"]),
        "To open an example: tracemart explain ID" if facts["causes"] else None,
    ]
    return "\n\n".join(filter(None, sections))


def summary(facts: Row) -> list[str]:
    """Return the few sentences with which `why` opens."""
    listed = next(iter(cause_lists(facts)), None)
    kind: Subjects = "sessions" if facts["sessions"] else "answers"
    failures = facts[kind] or {"groups": []}
    sentences = (
        f"{listed.title}." if listed else f"{one_line(facts['run'])} has no sessions or answers.",
        listed and listed.note,
        facts["audit"] and f"Audit: {one_line(facts['audit'])}",
        plain(main_causes(failures["groups"], kind, [facts["run"]])),
        _near_misses(facts["missed_by_one_test"]),
        _task_record(facts["failed_tasks_that_others_tried"]),
        _weak_slices(facts["weak_slices"]),
        _malformed(facts["malformed"]),
    )
    return [sentence for sentence in sentences if sentence]


def _near_misses(count: int) -> str | None:
    return f"{plural(count, 'failure')} missed by one test." if count else None


def _task_record(tasks: list[Row]) -> str | None:
    if not tasks:
        return None
    solved = sum(task["other_runs_solving"] > 0 for task in tasks)
    tried = f"the {plural(len(tasks), 'failed task')} that other runs tried"
    if not solved:
        return f"No other run solved any of {tried}."
    return f"Of {tried}, they solved {solved:,}, which is where there is most to gain."


def _weak_slices(slices: list[Row]) -> str | None:
    named = [
        f"{one_line(row['attribute'], 40)} {one_line(row['value'], 60)} "
        f"({row['successes']:,} of {row['trials']:,})"
        for row in slices[:_SLICES_SHOWN]
    ]
    return f"It does clearly worse on {' and on '.join(named)}." if named else None


def _malformed(totals: Row | None) -> str | None:
    if not totals:
        return None
    count, cost = totals["malformed_replies"], totals["malformed_cost_usd"]
    replies = "1 reply" if count == 1 else f"{count:,} replies"
    spent = f", which cost {dollars(cost)} of {dollars(totals['cost_usd'])}" if cost else ""
    return f"The harness rejected {replies} as malformed{spent}."


def _as_text(listed: CauseList) -> str:
    lines = [listed.title + (":" if listed.causes else "."), *(f"- {c}" for c in listed.causes)]
    return "\n".join(lines)


def _every_finding(facts: Row) -> str | None:
    rows = [*_cause_rows(facts["causes"]), *_label_rows(facts["labels"])]
    if not rows:
        return None
    header = ["Cause", "In failures", "In successes", "No verdict", "Example"]
    title = "A session can have several findings. Trust those that successes seldom have:"
    return f"{title}\n{_table_of_filled(header, rows)}"


def _cause_rows(causes: list[Row]) -> Iterator[list[object]]:
    for cause in causes:
        names = ("  " + " ".join(filter(None, (k["tool"], k["argument"]))) for k in cause["kinds"])
        for name, row in zip([cause["cause"], *names], [cause, *cause["kinds"]], strict=True):
            in_successes = share(row["successful_sessions"], row["successes"])
            yield [
                name,
                share(row["failed_sessions"], row["failures"]),
                "" if row["cause"] == "unexplained" else in_successes,
                row["unjudged_sessions"],
                row["example_session_id"],
            ]


def _label_rows(labels: list[Row]) -> Iterator[list[object]]:
    for row in labels:
        yield [
            f"your {one_line(row['name'], 25)}: {row['label']}",
            share(row["in_failures"], row["failures"]),
            share(row["in_successes"], row["successes"]),
            row["in_unjudged"],
            row["example_subject_id"],
        ]


def _unfair_examples(facts: Row) -> str | None:
    told = [group["cause"] for group in (facts["sessions"] or {}).get("groups", [])]
    lines = [
        f"- {row['unfair']:,} {row['flag']}, as in {one_line(row['example'], 60)}: "
        f"{one_line(row['example_evidence'])}"
        for row in facts["unfair_trials"]
        if row["flag"] not in told
    ]
    return "\n".join(["Trials that were not fairly run or graded:", *lines]) if lines else None


def _solved_by_others(tasks: list[Row]) -> str | None:
    solved = [task for task in tasks if task["other_runs_solving"]]
    if not solved:
        return None
    rows = [
        [t["task_id"], f"{t['other_runs_solving']}/{t['other_runs']}", t["cause"], t["session_id"]]
        for t in solved[:_TASKS_SHOWN]
    ]
    listed = _table_of_filled(["Task", "Solved by", "Cause", "Example"], rows)
    more = len(solved) - _TASKS_SHOWN
    rest = f"\n… and {more:,} more in task_outcomes" if more > 0 else ""
    return f"Failures that other runs solved:\n{listed}{rest}"


def _limits(effects: list[Row]) -> str | None:
    rows = mild_limits(effects, _CAPS_SHOWN)
    return f"{LIMITS_TITLE}:\n{_table_of_filled(LIMITS_HEADER, rows)}" if rows else None


def _table_of_filled(header: list[str], rows: Sequence[Sequence[object]]) -> str:
    """Return a table without the columns in which no row has anything."""
    filled = [place for place in range(len(header)) if any(row[place] for row in rows)]
    cells = ([NOT_AVAILABLE if row[p] is None else row[p] for p in filled] for row in rows)
    return table([header[place] for place in filled], cells, max_width=60)
