"""Put a report together from its sections."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter

from tracemart.checks.rules import OUTCOME_HEADER, CheckResults, failures_first
from tracemart.formatting import plural
from tracemart.formatting.labels import short_labels
from tracemart.formatting.sentences import plain
from tracemart.settings import Settings
from tracemart.warehouse.audit import audit_notes
from tracemart.warehouse.conclusions import conclusions
from tracemart.warehouse.lookup import matching_runs
from tracemart.warehouse.reader import Connection, Row, fetch_rows, sample_note

from . import behaviour, breakdowns, causes, comparisons, inputs, rankings
from .blocks import Block, Heading, Paragraph, Table
from .pivots import pivots

_MOST_CONCLUSIONS = 8
_LONGEST_NAME = 70


@dataclass(frozen=True)
class Report:
    """A report's contents, in no format yet.

    `baselines` are whole run names; without one, a benchmark's best well-judged run is its
    baseline. `warning` is shown under the title.
    """

    connection: Connection
    title: str
    settings: Settings
    checks: CheckResults
    warning: str | None = None
    baselines: Sequence[str] = ()
    with_transcripts: bool = False

    def benchmarks(self) -> dict[str, list[Row]]:
        query = """
            from run_rankings
            order by
                benchmark, basis = 'score', place, round(if(better = 'lower', value, -value), 12),
                attempts desc, run
        """
        rows = fetch_rows(self.connection, query)
        return {name: list(runs) for name, runs in groupby(rows, itemgetter("benchmark"))}

    def against_baseline(self, runs: list[Row]) -> comparisons.BaselineComparison | None:
        settings = self.settings
        named = [check.no_regression_against for check in settings.checks]
        names = [*filter(None, named), *settings.comparisons.baselines]
        wanted = [*self.baselines, *(r for n in names for r in matching_runs(self.connection, n))]
        own = [row["run"] for row in runs]
        baseline = next((run for run in wanted if run in own), None)
        return comparisons.compare_with_baseline(self.connection, runs, baseline)

    def blocks(self, most_runs_explained: int = 20) -> Iterator[Block]:
        benchmarks = self.benchmarks()
        yield Heading(self.title, 1)
        yield Paragraph(self.origin())
        if found := list(self.conclusions()):
            yield Heading("Conclusion")
            yield from found
        yield from self._checks()
        if len(benchmarks) > 1 and (pivot := next(pivots(self.connection), None)):
            _, caption, table = pivot
            yield from (Heading("Models by project"), table, Paragraph(caption, is_note=True))
        audits = audit_notes(self.connection)
        for name, runs in benchmarks.items():
            yield Heading(name)
            yield from rankings.ranking(runs)
            yield from rankings.audit(runs, audits)
            if comparison := self.against_baseline(runs):
                yield from comparisons.against_baseline(comparison)
            yield from breakdowns.scores(self.connection, runs)
            yield from breakdowns.slices(self.connection, runs)
            yield from behaviour.figure_tables(self.connection, runs)
            explained = runs[:most_runs_explained]
            yield from behaviour.limits(self.connection, explained)
            yield from causes.causes(
                self.connection, explained, with_transcripts=self.with_transcripts
            )
            if len(runs) > len(explained):
                yield Paragraph("For the other runs: tracemart why RUN", is_note=True)
        yield from inputs.coverage(self.connection)
        yield from inputs.problems(self.connection)
        yield from inputs.files(self.connection)

    def conclusions(self) -> Iterator[Paragraph]:
        """Yield a headline and a few sentences for each of the largest benchmarks."""
        benchmarks = self.benchmarks()
        runs = [row["run"] for ranking in benchmarks.values() for row in ranking]
        names = short_labels({run: run for run in runs}, _LONGEST_NAME)
        found = conclusions(self.connection, runs, names)
        for subject, headline, paragraphs in found[:_MOST_CONCLUSIONS]:
            about = f"{subject}: " if len(benchmarks) > 1 else ""
            yield Paragraph(f"{about}{plain(headline)}.", is_headline=True)
            yield from (Paragraph(plain(text)) for text in paragraphs if text)
        if smaller := found[_MOST_CONCLUSIONS:]:
            yield Paragraph(
                f"The tables have {plural(len(smaller), 'more benchmark')}.", is_note=True
            )
        query = "select count(*) from ingest_problems where severity = 'error'"
        [(errors,)] = self.connection.execute(query).fetchall()
        if found and errors:
            yield Paragraph(f"Some input was left out of this, for {plural(errors, 'error')}.")

    def origin(self) -> str:
        query = """
            select
                build_info.*, count(*) as runs, sum(answers) as answers, sum(sessions) as sessions
            from build_info, dim_runs group by all
        """
        [row] = fetch_rows(self.connection, query)
        held = [plural(row[f"{noun}s"], noun) for noun in ("answer", "session") if row[f"{noun}s"]]
        notes = [self.warning, sample_note(self.connection)]
        return (
            f"{plural(row['runs'], 'run')} with {' and '.join(held) or 'no results'}, as built on "
            f"{row['built_at']:%Y-%m-%d at %H:%M} UTC by tracemart {row['tracemart_version']}. "
            + " ".join(filter(None, notes))
        ).strip()

    def _checks(self) -> Iterator[Block]:
        outcomes, notes = self.checks
        if outcomes:
            passed = sum(outcome.passed for outcome in outcomes)
            yield Heading(f"Checks: {passed} of {len(outcomes)} passed")
            yield Table(OUTCOME_HEADER, *failures_first(outcomes))
            yield from (Paragraph(note, is_note=True) for note in notes)
