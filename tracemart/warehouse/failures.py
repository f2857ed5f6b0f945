"""Group runs' failures by their first finding or miss reason, and pick an example of each."""

from collections.abc import Iterator, Sequence

from tracemart.formatting.findings import CAUSE_PHRASES, describe_finding, describe_miss

from .reader import Connection, Row, fetch_row, fetch_rows

_LONGEST_ARGUMENTS = 60
# A wrong answer goes by its miss reason.
_CAUSE = "if(cause = 'wrong_answer', argument, cause)"
# What a row of fct_findings is counted under, if it is its session's first.
FAILURE_GROUP = f"if(handover_tool is null, {_CAUSE}, 'handover')"
# The example of a group has its most common kind of finding, and the shortest values of that kind.
_EXAMPLES = f"""
    with firsts as (
        select
            *, {FAILURE_GROUP} as failure_group,
            count(*) over (partition by failure_group, tool, argument) as alike
        from fct_findings join (
            select session_id, session from fct_explanations where not counted_success
        ) using (session_id)
        where run = ? and rank = 1
    )
    from firsts
    qualify 1 = row_number() over (
        partition by failure_group
        order by alike desc, length(concat(expected, actual)), task_id, session_id
    )
    order by failure_group
"""
_FIRST_FINDINGS = f"""
    with groups as (
        select
            run, {_CAUSE} as cause,
            first_in_failures - handovers as failures,
            if(cause = 'unexplained', failures_without_peer, 0) as without_peer
        from failure_causes where run in $runs
        union all
        select run, 'handover', handovers, 0 from failure_causes where run in $runs
    )
    select run, cause, sum(failures)::bigint as failures, sum(without_peer)::bigint as without_peer
    from groups group by run, cause having sum(failures) > 0 order by failures desc, cause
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
    totals = fetch_row(connection, query, [run])
    return totals and totals | {"groups": list(_with_examples(connection, run))}


def _answer_failures(connection: Connection, run: str) -> Row | None:
    totals = fetch_row(connection, _ANSWERS, [run])
    return totals and totals | {"groups": list(map(_miss, fetch_rows(connection, _MISSES, [run])))}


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
    examples = {row["failure_group"]: row for row in fetch_rows(connection, _EXAMPLES, [run])}
    for row in first_findings(connection, [run]):
        del row["run"]
        cause, example = row["cause"], examples.get(row["cause"])
        if example:
            place = {key: example[key] for key in ("task_id", "session", "session_id")}
            example = place | {"finding": describe_finding(_brief(example))}
        yield row | {"words": CAUSE_PHRASES[cause], "example": example}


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
    words = CAUSE_PHRASES[reason]
    return {"cause": reason, "failures": row["misses"], "words": words, "example": example}
