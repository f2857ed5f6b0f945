"""The report's sections that give a benchmark's scores and slices."""

from collections.abc import Iterator

from tracemart.formatting import amount
from tracemart.formatting.comparisons import mean_interval
from tracemart.formatting.labels import run_labels
from tracemart.formatting.numbers import ALPHA
from tracemart.formatting.rankings import describe_directions
from tracemart.warehouse.reader import Connection, Row, fetch_rows

from .blocks import Block, Heading, Paragraph, Table

_RUNS_SIDE_BY_SIDE = 5
_SCORES_SIDE_BY_SIDE = 3
_MOST_SCORES = 9
_MOST_ATTRIBUTES = 6


def scores(connection: Connection, runs: list[Row]) -> Iterator[Block]:
    query = """
        from score_summaries where not is_measure and list_contains(?, run)
        order by sum(n) over (partition by name) desc, name
    """
    rows = fetch_rows(connection, query, [[row["run"] for row in runs]])
    if not (names := list(dict.fromkeys(row["name"] for row in rows))):
        return
    cells = {(r["run"], r["name"]): f"{amount(r['mean'])} ({mean_interval(r)})" for r in rows}
    shown = names[:_MOST_SCORES]
    yield Heading("Scores", 3)
    for start in range(0, len(shown), _SCORES_SIDE_BY_SIDE):
        part = shown[start : start + _SCORES_SIDE_BY_SIDE]
        lines = [[row["run"], *(cells.get((row["run"], n), "") for n in part)] for row in runs]
        yield Table(["Run", *part], [line for line in lines if any(line[1:])])
    note = "Means over what was scored, with 95% intervals."
    if lower := [row for row in rows if row["name"] in shown and row["better"] == "lower"]:
        note += f" {describe_directions(lower)}"
    if more := len(names) - len(shown):
        note += f" score_summaries has {more:,} more."
    yield Paragraph(note, is_note=True)


def slices(connection: Connection, runs: list[Row]) -> Iterator[Block]:
    names = dict(list(run_labels(runs).items())[:_RUNS_SIDE_BY_SIDE])
    query = """
        from slice_rates where list_contains(?, run)
        qualify max(tasks) over (partition by run, attribute) > 1
            and count(*) over (partition by run, attribute) > 1
        order by
            attribute not in ('level', 'question_type', 'attachment'),
            min(p_value) over (partition by attribute), attribute, try_cast(value as double), value
    """
    rows = fetch_rows(connection, query, [list(names)])
    attributes = list(dict.fromkeys(row["attribute"] for row in rows))
    if not attributes:
        return
    yield Heading("Slices", 3)
    for attribute in attributes[:_MOST_ATTRIBUTES]:
        yield _slice_table(attribute, [r for r in rows if r["attribute"] == attribute], names)
    note = (
        "Rates on the tasks with a verdict, with 95% intervals. Bold marks a slice that "
        "differs from the run's other tasks, after Holm's correction for all its slices."
    )
    if len(runs) > len(names) or len(attributes) > _MOST_ATTRIBUTES:
        note += " The mart slice_rates has the other runs and attributes."
    yield Paragraph(note, is_note=True)


def _slice_table(attribute: str, rows: list[Row], names: dict[str, str]) -> Table:
    runs = [run for run in names if any(row["run"] == run for row in rows)]
    values = list(dict.fromkeys(row["value"] for row in rows))
    lines, bold = [[value, *[""] * len(runs)] for value in values], set()
    for row in rows:
        line, column = values.index(row["value"]), runs.index(row["run"]) + 1
        ends = f"{row['rate_low'] * 100:.0f}–{row['rate_high'] * 100:.0f}"
        lines[line][column] = f"{row['successes']}/{row['trials']}, {row['rate']:.0%} ({ends})"
        if row["p_value_holm"] is not None and row["p_value_holm"] < ALPHA:
            bold.add((line, column))
    return Table([attribute, *map(names.__getitem__, runs)], lines, frozenset(bold))
