"""The report's sections on how runs went about their tasks: trials, retries, paths and limits."""

from collections.abc import Iterator
from itertools import groupby
from operator import attrgetter, itemgetter

from tracemart.formatting import NOT_AVAILABLE
from tracemart.formatting.limits import LIMITS_HEADER, LIMITS_TITLE, mild_limits
from tracemart.warehouse.reader import Connection, Row, fetch_rows

from .blocks import Block, Heading, Paragraph, Table
from .figures import SPENDING, figures


def figure_tables(connection: Connection, runs: list[Row]) -> Iterator[Block]:
    names = [row["run"] for row in runs]
    # The ranking already has the tokens and the cost.
    wanted = (figure for figure in figures(connection, names) if figure.topic != SPENDING)
    for topic, group in groupby(wanted, attrgetter("topic")):
        shown = list(group)
        rows = [
            [run, *(figure.cells.get(run, NOT_AVAILABLE) for figure in shown)]
            for run in names
            if any(run in figure.cells for figure in shown)
        ]
        notes = [
            f"{', '.join(figure.title for figure in alike)}: {caption}"
            for caption, alike in groupby(shown, attrgetter("caption"))
        ]
        yield Heading(topic, 3)
        yield Table(["Run", *(figure.title for figure in shown)], rows)
        yield Paragraph(" ".join([*notes, shown[0].caveat]).strip(), is_note=True)


def limits(connection: Connection, runs: list[Row]) -> Iterator[Block]:
    query = """
        from limit_effects where run in $runs and sessions_stopped > 0
        order by list_position($runs, run), measure desc, cap
    """
    effects = fetch_rows(connection, query, {"runs": [row["run"] for row in runs]})
    rows = [
        [run, *(cell or NOT_AVAILABLE for cell in cells)]
        for run, own in groupby(effects, itemgetter("run"))
        for cells in mild_limits(list(own), most=1)
    ]
    if rows:
        yield Heading(LIMITS_TITLE, 3)
        yield Table(["Run", *LIMITS_HEADER], rows)
        yield Paragraph(
            "These are the lowest limits that would have lost less than a quarter of the "
            "successes. For higher ones: tracemart why RUN",
            is_note=True,
        )
