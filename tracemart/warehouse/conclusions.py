"""Look up the conclusion on each benchmark, with which the dashboard and the report open."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from tracemart.formatting.conclusions import certainty, headline
from tracemart.formatting.doubts import doubts
from tracemart.formatting.failures import describe_failures
from tracemart.formatting.rankings import Standing
from tracemart.formatting.sentences import Mention, Text, fill

from .failures import answer_misses, first_findings
from .migrations import missing_marts
from .reader import Connection, Row, fetch_rows

# Rates and mean scores are ranked apart. Where a benchmark has both, the rates are its ranking.
_RANKINGS = """
    with ranked as (
        from run_rankings
        where basis is not null
            and benchmark in (select benchmark from run_rankings where run in $runs)
        qualify (basis = 'score') = bool_and(basis = 'score') over (partition by benchmark)
    ),
    led as (
        select
            *, first(run) over (whole order by place, attempts desc, run) as leader,
            max(attempts) over whole as size,
            bool_or(basis = 'sessions') over whole as has_sessions
        from ranked
        window whole as (partition by benchmark)
    )
    select led.*, caveat from led left join run_comparisons on run_a = leader and run_b = run
    order by size desc, has_sessions desc, benchmark, place, attempts desc, run
"""


class Conclusion(NamedTuple):
    subject: str
    headline: Text
    paragraphs: list[Text]


def conclusions(
    connection: Connection, runs: Sequence[str], names: Mapping[str, str]
) -> list[Conclusion]:
    """Return a conclusion for each benchmark that one of the runs is ranked on, the largest first.

    It covers all of the benchmark's runs, and explains the failures of the best of those given that
    has any. `names` has every run's label.
    """
    rows = fetch_rows(connection, _RANKINGS, {"runs": runs})
    rankings = [list(group) for _, group in groupby(rows, itemgetter("benchmark"))]
    has_audit = "run_audit" not in missing_marts(connection)
    flags = fetch_rows(connection, "from run_audit")
    failures, misses = first_findings(connection, runs), answer_misses(connection, runs)
    found = []
    for ranked in rankings:
        own = {row["run"] for row in ranked}
        own_flags = [row for row in flags if row["run"] in own] if has_audit else None
        standing = Standing(ranked, names, own_flags)
        whys = (
            _why(standing.name(row), row, failures, misses) for row in ranked if row["run"] in runs
        )
        paragraphs = [certainty(standing), doubts(standing), next(filter(None, whys), [])]
        found.append(Conclusion(standing.leader["benchmark"], headline(standing), paragraphs))
    return found


def _why(name: Mention, run: Row, failures: list[Row], misses: list[Row]) -> Text:
    if run["basis"] != "score":
        return describe_failures(name, failures, misses)
    results = Mention(f"{run['attempts']:,}", "results", name.runs, {"scored": run["score"]})
    template = "{name} has no verdicts, so none of its {results} results counts as a failure."
    return fill(template, name=name, results=results)
