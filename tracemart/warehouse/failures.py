"""Look up all that is known of one run's failures, as plain values that JSON can hold."""

from collections.abc import Iterator, Sequence
from typing import Any

from tracemart.formatting.findings import (
    HOW_THEY_MISSED,
    WHAT_THEY_DID,
    describe_finding,
    describe_miss,
)
from tracemart.ingest import without_escape_codes

from .audit import audit_notes
from .reader import Connection, Row, fetch_rows

_KINDS_KEPT = 3
_LONGEST_ARGUMENTS = 60
_MOST_FIRST = "failed_sessions desc, unjudged_sessions desc, tool, argument"

# What a row of fct_findings is counted under, if it is its session's first.
HEADING = "if(handover_tool is null, if(cause = 'wrong_answer', argument, cause), 'handover')"
# The example of a group has its most common kind of finding, and the shortest values of that kind.
_EXAMPLES = f"""
    with firsts as (
        select
            *, {HEADING} as heading,
            count(*) over (partition by heading, tool, argument) as alike
        from fct_findings join (
            select session_id, session from fct_explanations where not counted_success
        ) using (session_id)
        where run = ? and rank = 1
    )
    from firsts
    qualify 1 = row_number() over (
        partition by heading
        order by alike desc, length(concat(expected, actual)), task_id, session_id
    )
    order by heading
"""
# A wrong answer goes by its miss reason.
_FIRST_FINDINGS = """
    with groups as (
        select
            run, if(cause = 'wrong_answer', argument, cause) as cause,
            first_in_failures - handovers as failures,
            if(cause = 'unexplained', failures_without_peer, 0) as without_peer
        from failure_causes where run in $runs
        union all
        select run, 'handover', handovers, 0 from failure_causes where run in $runs
    )
    select run, cause, sum(failures)::bigint as failures, sum(without_peer)::bigint as without_peer
    from groups group by run, cause having sum(failures) > 0 order by failures desc, cause
"""
_CAUSES = """
    select * exclude (run, project, model) from cause_rates where run = ?
    order by failed_sessions desc, unjudged_sessions desc, successful_sessions desc, cause
"""
_KINDS = f"""
    select * exclude (run, project, model) from failure_causes
    where run = ? and coalesce(tool, argument) is not null
    qualify {_KINDS_KEPT} >= row_number() over (partition by cause order by {_MOST_FIRST})
    order by {_MOST_FIRST}
"""
_ANSWERS = """
    select scored as counted, scored - correct as failed
    from answer_accuracy join run_rankings using (run)
    where run = ? and (scored > 0 or basis is distinct from 'sessions')
"""
_MISSES = """
    select
        miss_reason, misses,
        arg_min(answers, (length(coalesce(predicted_answer, '')), task_id)) as example
    from miss_reasons
    join (from fct_answers where is_counted and not is_correct) as answers using (run, miss_reason)
    where run = ?
    group by all
    order by misses desc, miss_reason
"""
_LABELS = """
    select * exclude (run, project, model) from label_rates where run = ? and in_failures > 0
    order by name, in_failures desc, label
"""
_FAILED_TASKS = """
    with firsts as (
        select task_id, min_by(cause, trial) as cause, min_by(session_id, trial) as session_id
        from fct_explanations where run = $run and not counted_success group by task_id
    )
    select task_id, other_runs, other_runs_solving, other_runs_unfair, cause, session_id
    from task_outcomes left join firsts using (task_id)
    where run = $run and successes < trials and other_runs > 0
    order by other_runs_solving desc, other_runs, task_id
"""
_LIMITS = """
    select * exclude (run, project, model) from limit_effects
    where run = ? and sessions_stopped > 0 order by measure desc, cap
"""
# A slice is named only if it stands out after the correction for trying them all.
_WEAK_SLICES = """
    select attribute, value, successes, trials, rate, other_rate from slice_rates
    where run = ? and p_value_holm < 0.05 and rate < other_rate order by p_value, attribute, value
"""


def failure_facts(connection: Connection, run: str) -> Row:
    """Return what `tracemart why` tells of a run."""

    def rows(query: str) -> list[Row]:
        return fetch_rows(connection, query, [run])

    causes, kinds = rows(_CAUSES), rows(_KINDS)
    audit = "select flag, unfair, example, example_evidence from run_audit where run = ?"
    malformed = (
        "select malformed_replies, malformed_cost_usd, cost_usd from run_costs where run = ?"
    )
    facts: Row = _without_escape_codes(
        {
            **grouped_failures(connection, run),
            "audit": audit_notes(connection).get(run),
            "unfair_trials": rows(f"{audit} and unfair > 0 order by unfair desc, flag"),
            "causes": [
                cause | {"kinds": [kind for kind in kinds if kind["cause"] == cause["cause"]]}
                for cause in causes
            ],
            "labels": rows(_LABELS),
            "missed_by_one_test": sum(cause["missed_by_one_test"] or 0 for cause in causes),
            "failed_tasks_that_others_tried": fetch_rows(connection, _FAILED_TASKS, {"run": run}),
            "weak_slices": rows(_WEAK_SLICES),
            "limits": rows(_LIMITS),
            "malformed": next(iter(rows(f"{malformed} and malformed_replies > 0")), None),
        }
    )
    return facts


def grouped_failures(connection: Connection, run: str) -> Row:
    """Return the run's failed sessions by their first finding, and its misses by their reason."""
    sessions, answers = _session_failures(connection, run), _answer_failures(connection, run)
    return {"run": run, "sessions": sessions, "answers": answers}


def _session_failures(connection: Connection, run: str) -> Row | None:
    query = """
        select
            sessions_counted as counted, coalesce(sessions_counted - successes, 0) as failed,
            sessions - sessions_counted as unjudged
        from success_rates where run = ?
    """
    for totals in fetch_rows(connection, query, [run]):
        return totals | {"groups": list(_with_examples(connection, run))}
    return None


def _answer_failures(connection: Connection, run: str) -> Row | None:
    for totals in fetch_rows(connection, _ANSWERS, [run]):
        return totals | {"groups": list(map(_miss, fetch_rows(connection, _MISSES, [run])))}
    return None


def example_sessions(connection: Connection, run: str) -> list[Row]:
    """Return the sessions that the groups quote, and an unexplained failure if there is one."""
    query = """
        from fct_explanations where run = ? and cause = 'unexplained'
        order by task_id, session_id limit 1
    """
    return fetch_rows(connection, _EXAMPLES, [run]) + fetch_rows(connection, query, [run])


def first_findings(connection: Connection, runs: Sequence[str]) -> list[Row]:
    """Return how many `failures` of each `run` have each `cause` as their first finding."""
    return fetch_rows(connection, _FIRST_FINDINGS, {"runs": runs})


def answer_misses(connection: Connection, runs: Sequence[str]) -> list[Row]:
    """Return the runs' wrong answers by their reason, in rows like those of `first_findings`."""
    query = "select run, miss_reason as cause, misses as failures from miss_reasons where run in ?"
    return fetch_rows(connection, query, [runs])


def _with_examples(connection: Connection, run: str) -> Iterator[Row]:
    examples = {row["heading"]: row for row in fetch_rows(connection, _EXAMPLES, [run])}
    for row in first_findings(connection, [run]):
        del row["run"]
        cause, example = row["cause"], examples.get(row["cause"])
        if example:
            place = {key: example[key] for key in ("task_id", "session", "session_id")}
            example = place | {"finding": describe_finding(_brief(example))}
        yield row | {"words": (HOW_THEY_MISSED | WHAT_THEY_DID)[cause], "example": example}


def _brief(finding: Row) -> Row:
    """Return the finding without a call's long arguments, which would drown its line."""
    arguments = finding["expected"] or finding["actual"] or ""
    is_long = len(arguments) > _LONGEST_ARGUMENTS and finding["cause"].endswith("_action")
    return finding | {"expected": None, "actual": None} if is_long else finding


def _miss(row: Row) -> Row:
    answer, reason = row["example"], row["miss_reason"]
    example = {
        "task_id": answer["task_id"],
        "finding": "its row says that it failed"
        if answer["predicted_answer"] is None and reason != "no_answer"
        else describe_miss(answer["predicted_answer"], answer["actual_answer"]),
    }
    words = HOW_THEY_MISSED[reason]
    return {"cause": reason, "failures": row["misses"], "words": words, "example": example}


def _without_escape_codes(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_escape_codes(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_without_escape_codes, value))
    return without_escape_codes(value) if isinstance(value, str) else value
