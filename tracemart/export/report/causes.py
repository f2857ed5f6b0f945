"""The report's section on why runs failed."""

from collections.abc import Iterator

from tracemart.formatting import share
from tracemart.reports.causes import cause_lists
from tracemart.reports.transcript import transcript
from tracemart.warehouse.failures import example_sessions, grouped_failures
from tracemart.warehouse.reader import Connection, Row, fetch_rows

from .blocks import Block, Bullets, Heading, Paragraph, Table, Transcript


def causes(connection: Connection, runs: list[Row], *, with_transcripts: bool) -> Iterator[Block]:
    failing = [row["run"] for row in runs if row["successes"] != row["attempts"]]
    sections = [block for run in failing for block in _causes_of(connection, run, with_transcripts)]
    if sections:
        yield Heading("Why runs failed", 3)
        yield Paragraph(
            "Each failure is listed once, under its first finding and with an example. A finding "
            "is what differed, which may come some turns after the mistake. Trust those that "
            "successes seldom have.",
            is_note=True,
        )
        yield from sections


def _causes_of(connection: Connection, run: str, with_transcripts: bool) -> Iterator[Block]:
    for title, items, note in cause_lists(grouped_failures(connection, run)):
        if items:
            yield from (Heading(title, 4), Bullets(items))
        if items and note:
            yield Paragraph(note, is_note=True)
    query = """
        from cause_rates where run = ? and failed_sessions > 0 and cause != 'unexplained'
        order by failed_sessions desc, cause
    """
    rates = [
        [
            row["cause"].replace("_", " "),
            share(row["failed_sessions"], row["failures"]),
            share(row["successful_sessions"], row["successes"]),
        ]
        for row in fetch_rows(connection, query, [run])
    ]
    if rates:
        yield Table(["Any finding", "In failures", "In successes"], rates)
    if with_transcripts:
        for session in example_sessions(connection, run):
            yield Transcript(f"Transcript of {session['session']}", transcript(connection, session))
