"""Show what the audit found: its counts for each run, and the trials behind a count."""

from tracemart.formatting import percent
from tracemart.formatting.problems import place_of
from tracemart.warehouse.audit import HAS_USAGE
from tracemart.warehouse.reader import Row

from .. import columns, targets
from ..columns import Column
from ..lists import url_filters
from ..lists.url_filters import asked, equal
from ..markup import Html, collapsible, join, link, tag
from ..marts import Marts, Query
from ..paged_table import Table

_FILTERS = equal("flag") | {
    "trials": """
        case $trials
            when 'unfair_in_rate' then is_unfair and is_in_rate
            when 'in_no_rate' then is_unfair and not is_in_rate
            when 'left_out' then not is_counted
        end
    """
}
_FINDINGS = f"""
    select run_audit.*, value, if(unfair_attempts > 0, fair_value, null) as fair_value
    from run_audit left join run_rankings using (run) left join run_costs using (run)
    where run in $runs and (flag != 'no_usage' or {HAS_USAGE})
"""


def audit_table(marts: Marts, runs: list[str]) -> Table:
    def count(label: str, name: str, trials: str | None = None) -> Column:
        return columns.value(label, name, to=targets.to("overview", "flag", trials=trials))

    def run_and_rates(row: Row) -> str:
        name = (
            marts.runs[row["run"]].short_name if marts.shows_all_groups else marts.names[row["run"]]
        )
        if row["fair_value"] is None:
            return name
        return f"{name}: {percent(row['value'])}, and {percent(row['fair_value'])} on fair trials"

    order = "sum(unfair_in_rate) over (partition by run) desc, run, records desc, flag"
    return Table(
        "Audit",
        "run_audit",
        Query(f"from ({_FINDINGS})", {"runs": runs}, order),
        [
            Column("Flag", lambda row: columns.cause(row["flag"]), "flag", "tm-tight"),
            count("Trials", "records"),
            count("Unfair, and in the rate", "unfair_in_rate", trials="unfair_in_rate"),
            count("Left out", "left_out", trials="left_out"),
            columns.text("What it means", "explanation", style="tm-widest"),
        ],
        note="Trials that were not fairly run or graded, or not counted. Click a count for them.",
        empty=None,
        group_by=run_and_rates,
        page_size=10,
    )


def show_flagged_trials(marts: Marts, runs: list[str]) -> None:
    """Show the trials that the URL asks for, each with its evidence."""
    url_filters.show_chips(*_FILTERS)
    Table(
        "Flagged trials",
        "fct_trial_flags",
        Query(
            f"from fct_trial_flags where {' and '.join(['run in $runs', *asked(_FILTERS)])}",
            url_filters.parameters(runs=runs),
            "run, flag, name, trial_id",
        ),
        [
            Column("Trial", _trial, "name", "tm-run"),
            columns.run(marts),
            Column("Flag", lambda row: columns.cause(row["flag"]), "flag", "tm-tight"),
            Column("Evidence", _evidence, "evidence", "tm-widest"),
        ],
        note="The link of a copy or a replaced attempt leads to the trial that counts instead.",
        empty="No trial of these runs has that flag.",
    ).show(marts)


def _trial(row: Row) -> Html:
    if row["session_id"]:
        return link(row["name"], "session", id=row["session_id"])
    page, selection = targets.answers("task_id")(row)
    return link(row["name"], page, **selection)


def _evidence(row: Row) -> Html:
    place = place_of(row["path"], row["line"])
    return join([collapsible(row["evidence"] or "", 300), tag("small", place)])
