"""Look up what `tracemart why` tells of a run, as plain values that JSON can hold."""

from typing import Any

from tracemart.formatting.numbers import ALPHA
from tracemart.ingest import without_escape_codes

from .audit import audit_notes
from .failures import grouped_failures
from .reader import Connection, Row, fetch_row, fetch_rows

_KINDS_KEPT = 3
_MOST_FIRST = "failed_sessions desc, unjudged_sessions desc, tool, argument"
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
_UNFAIR_TRIALS = """
    select flag, unfair, example, example_evidence from run_audit
    where run = ? and unfair > 0 order by unfair desc, flag
"""
_MALFORMED = """
    select malformed_replies, malformed_cost_usd, cost_usd from run_costs
    where run = ? and malformed_replies > 0
"""
# A slice is named only if it stands out after the correction for trying them all.
_WEAK_SLICES = f"""
    select attribute, value, successes, trials, rate, other_rate from slice_rates
    where run = ? and p_value_holm < {ALPHA} and rate < other_rate
    order by p_value, attribute, value
"""


def failure_facts(connection: Connection, run: str) -> Row:
    """Return what `tracemart why` tells of a run."""

    def rows(query: str) -> list[Row]:
        return fetch_rows(connection, query, [run])

    causes, kinds = rows(_CAUSES), rows(_KINDS)
    facts: Row = _without_escape_codes(
        {
            **grouped_failures(connection, run),
            "audit": audit_notes(connection).get(run),
            "unfair_trials": rows(_UNFAIR_TRIALS),
            "causes": [
                cause | {"kinds": [kind for kind in kinds if kind["cause"] == cause["cause"]]}
                for cause in causes
            ],
            "labels": rows(_LABELS),
            "missed_by_one_test": sum(cause["missed_by_one_test"] or 0 for cause in causes),
            "failed_tasks_that_others_tried": fetch_rows(connection, _FAILED_TASKS, {"run": run}),
            "weak_slices": rows(_WEAK_SLICES),
            "limits": rows(_LIMITS),
            "malformed": fetch_row(connection, _MALFORMED, [run]),
        }
    )
    return facts


def _without_escape_codes(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_escape_codes(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_without_escape_codes, value))
    return without_escape_codes(value) if isinstance(value, str) else value
