"""Make pivot tables of models by projects, as papers have them."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from tracemart.formatting import amount, decimal, percent
from tracemart.formatting.rankings import TIE_NOTE, lead_of
from tracemart.warehouse.reader import Connection, Row, fetch_rows

from .blocks import Table
from .rankings import result_of

_MOST_SCORES = 5
_RESULTS = (
    "Accuracy or success, or the mean score where there are no verdicts, with 95% intervals. "
    "Unanswered questions and crashed sessions are failures. The highest of a column is bold, "
    "which is no test of significance."
)
# Each column of a mart, with its table's caption and the way to write a value.
_FIGURES: dict[str, tuple[str, Callable[[float], str]]] = {
    "retry_stats.retry_rate": ("Sessions with a retry, among those with a trace.", percent),
    "trajectory_metrics.exact_match_rate": ("Paths that match the reference exactly.", percent),
    "trajectory_metrics.in_order_match_rate": ("Paths with the reference in order.", percent),
    "trajectory_metrics.avg_f1": ("Mean F1 of the paths against the reference.", decimal),
    "run_rankings.mean_tokens": ("Mean tokens a session.", amount),
    "run_rankings.mean_cost_usd": ("Mean cost of a session, in dollars.", amount),
}


class Pivot(NamedTuple):
    name: str
    caption: str
    table: Table


def pivots(connection: Connection) -> Iterator[Pivot]:
    """Yield a table for the headline results, and then one for each other figure."""
    runs = fetch_rows(connection, "from run_rankings order by project, benchmark, model, run")
    results = {row["run"]: _result(row) for row in runs if row["basis"]}
    if results:
        caption = f"{_RESULTS} {TIE_NOTE}" if "tied" in map(lead_of, runs) else _RESULTS
        yield Pivot("results", caption, _pivot(runs, results, marks_first=True))
    for figure, (caption, write) in _FIGURES.items():
        mart, column = figure.split(".")
        query = f"select run, {column} from {mart} where {column} is not null"
        values = dict(connection.execute(query).fetchall())
        if any(values.values()):
            cells = {run: write(value) for run, value in values.items()}
            yield Pivot(column.replace("_", "-"), caption, _pivot(runs, cells))
    query = """
        select name, list((run, mean)) from score_summaries where not is_measure
        group by name order by sum(n) desc, name limit ?
    """
    for number, (name, means) in enumerate(connection.execute(query, [_MOST_SCORES]).fetchall(), 1):
        cells = {run: amount(mean) for run, mean in means}
        yield Pivot(f"score-{number}", f"Mean {name}, over what was scored.", _pivot(runs, cells))


def _result(row: Row) -> str:
    figure, interval = result_of(row)
    is_partial = row["basis"] != "answers" and row["coverage"] < 1
    judged = f", {row['coverage']:.0%} judged" if is_partial else ""
    return f"{figure} ({interval}){judged}" + (", tied" if lead_of(row) == "tied" else "")


def _pivot(runs: list[Row], cells: dict[str, str], *, marks_first: bool = False) -> Table:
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
        firsts += [(label, column)] if marks_first and row["place"] == 1 else []
    labels = sorted(lines)
    bold = frozenset((labels.index(label), column) for label, column in firsts)
    return Table(["Model", *header], [lines[label] for label in labels], bold)
