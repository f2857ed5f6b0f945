"""Make pivot tables of models by projects, as papers have them."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from tracemart.formatting import amount
from tracemart.formatting.rankings import TIE_NOTE, interval_of, lead_of, value_of
from tracemart.warehouse.reader import Connection, Row, fetch_rows

from .blocks import Table
from .figures import figures
from .rankings import ranking_directions

_MOST_SCORES = 5
_RESULTS = (
    "Accuracy or success, or the mean score where there are no verdicts, with 95% intervals. "
    "Unanswered questions and crashed sessions are failures."
)
_BOLD = "The best of a column is bold, which is no test of significance."


class Pivot(NamedTuple):
    name: str
    caption: str
    table: Table


def pivots(connection: Connection) -> Iterator[Pivot]:
    """Yield a table for the headline results, and then one for each other figure."""
    runs = fetch_rows(connection, "from run_rankings order by project, benchmark, model, run")
    results = {row["run"]: _result(row) for row in runs if row["basis"]}
    if results:
        notes = [
            _RESULTS,
            _BOLD if any(map(_is_best, runs)) else "",
            TIE_NOTE if "tied" in map(lead_of, runs) else "",
            ranking_directions(runs),
        ]
        caption = " ".join(filter(None, notes))
        yield Pivot("results", caption, _pivot(runs, results, marks_best=True))
    for figure in figures(connection, [row["run"] for row in runs]):
        caption = f"{figure.title}: {figure.caption} {figure.caveat}".strip()
        yield Pivot(figure.name, caption, _pivot(runs, figure.cells))
    query = """
        select name, list((run, mean)), bool_and(better is not distinct from 'lower')
        from score_summaries where not is_measure
        group by name order by sum(n) desc, name limit ?
    """
    scores = connection.execute(query, [_MOST_SCORES]).fetchall()
    for number, (name, means, is_better_lower) in enumerate(scores, 1):
        cells = {run: amount(mean) for run, mean in means}
        caption = f"Mean {name}, over what was scored."
        if is_better_lower:
            caption += " Lower is better."
        yield Pivot(f"score-{number}", caption, _pivot(runs, cells))


def _result(row: Row) -> str:
    is_partial = row["basis"] != "answers" and row["coverage"] < 1
    judged = f", {row['coverage']:.0%} judged" if is_partial else ""
    tied = ", tied" if lead_of(row) == "tied" else ""
    return f"{value_of(row)} ({interval_of(row)}){judged}{tied}"


def _is_best(row: Row) -> bool:
    return row["place"] == 1 and row["better"] is not None


def _pivot(runs: list[Row], cells: dict[str, str], *, marks_best: bool = False) -> Table:
    """Return the cells as a table. Two runs of one model in a project each get their own row."""
    runs = [row for row in runs if row["run"] in cells]
    places = list(dict.fromkeys((row["project"], row["benchmark"]) for row in runs))
    projects = Counter(project for project, _ in places)
    header = [name if projects[name] == 1 else f"{name} ({part})" for name, part in places]
    rivals = Counter((row["model"], row["project"], row["benchmark"]) for row in runs)
    lines: dict[str, list[str]] = {}
    firsts = []
    for row in runs:
        has_rival = rivals[row["model"], row["project"], row["benchmark"]] > 1
        label = f"{row['model']} ({row['run']})" if has_rival else row["model"]
        column = places.index((row["project"], row["benchmark"])) + 1
        lines.setdefault(label, [label, *[""] * len(places)])[column] = cells[row["run"]]
        if marks_best and _is_best(row):
            firsts.append((label, column))
    labels = sorted(lines)
    bold = frozenset((labels.index(label), column) for label, column in firsts)
    return Table(["Model", *header], [lines[label] for label in labels], bold)
