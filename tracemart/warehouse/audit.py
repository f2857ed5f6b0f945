"""Look up what the audit says of each run, as the commands and the report tell it."""

from collections import defaultdict
from collections.abc import Iterator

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
    notes = ((row["run"], describe_audit(row, flags)) for row, flags in _audits(connection))
    return {run: text for run, sentences in notes if (text := " ".join(sentences))}


def fair_rates(connection: Connection) -> dict[str, str]:
    """Return a sentence for each run whose rate counts trials that were never fairly run."""
    notes = ((row["run"], describe_fair_rate(row, flags)) for row, flags in _audits(connection))
    return {run: plain(text) for run, text in notes if text}


def _audits(connection: Connection) -> Iterator[tuple[Row, list[Row]]]:
    flags = defaultdict(list)
    for row in fetch_rows(connection, "from run_audit"):
        flags[row["run"]].append(row)
    for ranking in fetch_rows(connection, _RANKINGS) if flags else ():
        yield ranking, flags[ranking["run"]]
