"""The Reliability page's conclusion: where errors begin, and what retries and limits are worth."""

from tracemart.formatting import number, percent, plural
from tracemart.formatting.limits import describe_cap
from tracemart.warehouse.reader import Row

from .. import columns, targets
from ..layout import show_lead
from ..markup import Html, join, tag
from ..marts import Marts
from ..scope import Scope
from .limits import over_cap

_TOTALS = """
    select
        coalesce(sum(sessions_with_trace), 0)::bigint as traced,
        coalesce(sum(sessions_with_error), 0)::bigint as erring,
        coalesce(sum(retries), 0)::bigint as retries,
        (select sum(recoveries)::bigint from retry_recovery where run in $runs) as recoveries
    from retry_stats where run in $runs
"""
_COMMONEST_ORIGIN = """
    select kind, name, sum(error_origins)::bigint as origins from errors_by_location
    where run in $runs group by all having origins > 0 order by origins desc, kind, name limit 1
"""
# A limit is worth naming if it saves something and loses at most this share of the successes.
_MOST_LOST = 0.05


def show_reliability(marts: Marts, scope: Scope, limits: list[Row]) -> None:
    [totals] = marts.rows(_TOTALS, runs=scope.runs)

    def count(value: int | None, to: targets.Target, row: Row = totals) -> object:
        return columns.linked(number(value or 0), row, to if value else None)

    if not totals["traced"]:
        show_lead("These runs have no traces, so their errors and retries are unknown")
        return
    erring = count(totals["erring"], targets.sessions(scope=scope, show="errors"))
    lines: list[object] = []
    for row in marts.rows(_COMMONEST_ORIGIN, runs=scope.runs):
        to = targets.spans("kind", "name", scope=scope, show="origins")
        step = columns.span_name(row)
        lines += ["Errors begin most often in ", step, " (", count(row["origins"], to, row), "). "]
    if totals["retries"]:
        recoveries, retries = (
            count(totals[name], targets.spans(scope=scope, show=name))
            for name in ("recoveries", "retries")
        )
        lines += ["Retries succeeded in ", recoveries, " of ", retries, " cases."]
    headline = join([erring, f" of {plural(totals['traced'], 'traced session')} had an error"])
    show_lead(headline, join(lines), _best_limit(marts, limits))


def _best_limit(marts: Marts, limits: list[Row]) -> Html | None:
    mild = [
        row
        for row in limits
        if row["cost_saved_share"] and row["successes"]
        if row["run"] == limits[0]["run"] and row["successes_lost"] <= _MOST_LOST * row["successes"]
    ]
    if not mild:
        return None
    row = max(mild, key=lambda row: row["cost_saved_share"])
    lost = row["successes_lost"]
    return join(
        [
            tag("a", f"A limit of {describe_cap(row)}", href="#limits"),
            " would have saved ",
            tag("bdi", marts.names[row["run"]]),
            f" {percent(row['cost_saved_share'])} of its cost, and lost ",
            columns.linked(number(lost), row, over_cap(show="succeeded") if lost else None),
            f" of its {row['successes']:,} successes.",
        ]
    )
