"""The Causes page: why sessions fail."""

from .. import columns, selection, targets
from ..columns import Column
from ..layout import notice, show_lead, title
from ..lists.sessions import NO_SESSIONS
from ..markup import link
from ..marts import Marts, Query
from ..paged_table import Table
from ..scope import Scope, choose_scope
from ..sections.failures import (
    TOTALS,
    causes_by_run,
    share_bar,
    show_patches,
    show_solved_by_others,
    show_why,
)


def show(marts: Marts) -> None:
    title("Causes", "Why sessions failed. Trust the causes that successes seldom have.")
    with selection.controls():
        prefer = marts.runs_in("cause_rates where failed_sessions > 0 and cause != 'wrong_answer'")
        scope = choose_scope(marts, marts.with_sessions, "sessions", prefer=prefer)
    if scope is None:
        notice(NO_SESSIONS, "\nFor why answers miss, see ", link("Answers", "answers"), ".")
        return
    causes = marts.values(
        "select cause from cause_rates where run in $runs group by 1 "
        "order by sum(failed_sessions) desc, sum(unjudged_sessions) desc, 1",
        runs=scope.runs,
    )
    if not causes:
        show_lead(_why_none(marts, scope))
        return
    show_why(marts, scope)
    _across_runs(marts, scope, "In these runs together", "cause_rates", ["cause"]).show(marts)
    if len(scope.runs) > 1:
        causes_by_run(marts, scope.runs, causes, "By run").show(marts, "causes_by_run")
    show_solved_by_others(marts, scope)
    show_patches(marts, scope)
    with selection.controls():
        only = selection.choose_optional("Tools and arguments of", "cause", causes, "All causes")
    keys = ["cause", "tool", "argument"]
    _across_runs(marts, scope, "", "failure_causes", keys, only).show(marts)


def _why_none(marts: Marts, scope: Scope) -> str:
    [totals] = marts.rows(TOTALS, runs=scope.runs)
    if totals["successes"]:
        return "No session of these runs failed, and none has a finding."
    return "No session of these runs has a verdict, an error or expected actions to differ from."


def _across_runs(
    marts: Marts, scope: Scope, name: str, mart: str, keys: list[str], cause: str | None = None
) -> Table:
    def count(label: str, column: str, **narrowed: object) -> Column:
        return columns.value(label, column, to=targets.sessions(*keys, scope=scope, **narrowed))

    def share(label: str, side: str, column: str, show: str) -> Column:
        return share_bar(label, side, column, targets.sessions(*keys, scope=scope, show=show))

    counts = ("failed_sessions", "successful_sessions", "unjudged_sessions", "first_in_failures")
    query = f"""
        select
            *, failed_sessions / nullif(failures, 0) as share_of_failures,
            successful_sessions / nullif(successes, 0) as share_of_successes
        from (
            select {", ".join([*keys, *(f"sum({n})::bigint as {n}" for n in counts)])}
            from {mart} where run in $runs and cause = coalesce($cause, cause) group by all
        ), ({TOTALS})
    """
    order = f"failed_sessions desc, unjudged_sessions desc, {', '.join(keys)}"
    return Table(
        name,
        mart,
        Query(query, {"runs": scope.runs, "cause": cause}, order),
        [
            columns.CAUSE,
            *(columns.text(key.title(), key, shown=60, absent="") for key in keys[1:]),
            share("In failures", "failures", "failed_sessions", "failed"),
            share("In successes", "successes", "successful_sessions", "succeeded"),
            count("First finding of", "first_in_failures", show="failed", rank=1),
            count("No verdict", "unjudged_sessions", show="unscored"),
        ],
        note="A session can have several findings. Click a count for its sessions.",
        page_size=15,
    )
