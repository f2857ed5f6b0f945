"""The report's last sections: what is missing from the results, and what they were built from."""

from collections.abc import Iterator

from tracemart.formatting import percent, plural
from tracemart.formatting.problems import place_of
from tracemart.warehouse.problems import count_totals, worst_problems
from tracemart.warehouse.reader import Connection

from .blocks import Block, Heading, Paragraph, Table

_MOST_PROBLEMS = 30
_GAPS = (
    *("Tasks unanswered", "Answers unscored", "Unfinished sessions, counted as failed"),
    *("Sessions with no verdict, left out", "Sessions with no trace"),
)


def coverage(connection: Connection) -> Iterator[Block]:
    query = """
        select
            run, rankings.coverage, answers.tasks - answers.tasks_scored as unanswered,
            if(basis = 'answers', unscored, null) as unscored,
            sessions_counted - sessions_scored as unfinished,
            if(basis = 'score', null, sessions - sessions_counted) as left_out,
            sessions_without_trace
        from run_rankings as rankings
        left join answer_accuracy as answers using (run)
        left join success_rates using (run)
        where greatest(unanswered, unfinished, left_out, sessions_without_trace) > 0
            or rankings.coverage < 1 or (basis = 'answers' and unscored > 0)
        order by run
    """
    rows = [
        [run, percent(coverage), *("" if count is None else f"{count:,}" for count in counts)]
        for run, coverage, *counts in connection.execute(query).fetchall()
    ]
    yield Heading("Coverage")
    if rows:
        columns = zip(["Run", "Coverage", *_GAPS], *rows, strict=True)
        filled = (column for column in columns if set(column[1:]) - {"", "0"})
        header, *rows = map(list, zip(*filled, strict=True))
        yield Table(header, rows)
        yield Paragraph(
            "Coverage is the share that was judged, of the dataset's tasks or of the run's "
            "sessions. Runs that are not listed have no gap.",
            is_note=True,
        )
    else:
        yield Paragraph("Every run was judged on all of its tasks and sessions.")
    stated, agreeing = count_totals(connection)
    if stated:
        totals = plural(stated, "total")
        yield Paragraph(f"The files state {totals} of their own, and {agreeing:,} agree.")


def problems(connection: Connection) -> Iterator[Block]:
    rows, total = worst_problems(connection, _MOST_PROBLEMS)
    yield Heading("Problems with the inputs")
    if not rows:
        yield Paragraph("None were found.")
        return
    lines = [[row["severity"], place_of(row["path"], row["line"]), row["message"]] for row in rows]
    yield Table(["Severity", "File", "Problem"], lines)
    if more := total - len(rows):
        yield Paragraph(f"The mart ingest_problems has {more:,} more.", is_note=True)


def files(connection: Connection) -> Iterator[Block]:
    query = """
        select coalesce(format, '(not read)'), format('{:,}', count(*)), min(path)
        from input_files group by 1 order by 1
    """
    yield Heading("What it was built from")
    rows = connection.execute(query).fetchall()
    yield Table(["Format", "Files", "For example"], list(map(list, rows)))
    query = """
        select dataset, min(truth_fingerprint) from run_history
        where is_current and truth_fingerprint is not null group by 1 order by 1
    """
    if truths := connection.execute(query).fetchall():
        yield Table(["Ground truth", "Fingerprint"], list(map(list, truths)))
