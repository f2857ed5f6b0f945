"""Look up what the audit says of each run, as the commands and the report tell it."""

from collections import defaultdict

from tracemart.formatting.audit import describe_audit, describe_fair_rate
from tracemart.formatting.sentences import plain

from .reader import Connection, Row, fetch_rows

# A condition on run_costs. Where a log has no usage at all, there is no figure to doubt.
HAS_USAGE = "coalesce(total_tokens, cost_usd) is not null"
_RANKINGS = f"""
    select rankings.*, {HAS_USAGE} as has_usage
    from run_rankings as rankings left join run_costs using (run)
    order by unfair_attempts desc nulls last, run
"""


def audit_notes(connection: Connection) -> dict[str, str]:
    """Return a few sentences for each run whose audit matters, those with unfair trials first."""
    notes = {run: " ".join(describe_audit(*audit)) for run, audit in audits(connection).items()}
    return {run: text for run, text in notes.items() if text}


def fair_rates(connection: Connection) -> dict[str, str]:
    """Return a sentence for each run whose rate counts trials that were never fairly run."""
    notes = {run: describe_fair_rate(*audit) for run, audit in audits(connection).items()}
    return {run: plain(text) for run, text in notes.items() if text}


def audits(connection: Connection) -> dict[str, tuple[Row, list[Row]]]:
    """Return the row of run_rankings and the rows of run_audit, for each run that has both."""
    flags = defaultdict(list)
    for row in fetch_rows(connection, "from run_audit"):
        flags[row["run"]].append(row)
    rankings = fetch_rows(connection, _RANKINGS) if flags else []
    return {row["run"]: (row, flags[row["run"]]) for row in rankings if row["run"] in flags}
