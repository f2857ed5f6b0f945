"""The report's sections that rank a benchmark's runs, and give their scores and slices."""

from collections import Counter
from collections.abc import Iterator

from tracemart.formatting import (
    NOT_AVAILABLE,
    amount,
    dollars,
    first_few,
    interval,
    percent,
    plural,
)
from tracemart.formatting.comparisons import mean_interval
from tracemart.formatting.numbers import amount_interval, is_mean_by_task
from tracemart.formatting.rankings import LEAD, TIE_NOTE, lead_of
from tracemart.scoring.statistics import ALPHA
from tracemart.warehouse.reader import Connection, Row, fetch_rows

from .blocks import Block, Estimate, Heading, Paragraph, Scatter, Table

_RUNS_SIDE_BY_SIDE = 5
_SCORES_SIDE_BY_SIDE = 3
_MOST_SCORES = 9
_MOST_ATTRIBUTES = 6
_BASES = {
    "answers": "Accuracy is over all of the dataset's tasks, so a skipped task is wrong.",
    "sessions": "A session that crashed or hit a limit before its verdict is a failure.",
}


def result_title(row: Row) -> str:
    """Return the name of the figure in a row of `run_rankings`, such as `Accuracy`."""
    titles = {"answers": "Accuracy", "score": f"Mean {row['score']}"}
    return titles.get(row["basis"], f"Full marks on {row['score']}" if row["score"] else "Success")


def result_of(row: Row) -> tuple[str, str]:
    """Return the figure and the interval of a row of `run_rankings`, as text."""
    if row["basis"] == "score":
        return amount(row["value"]), amount_interval(row["value_low"], row["value_high"])
    return percent(row["value"]), interval(row["value_low"], row["value_high"])


def short_names(runs: list[Row]) -> dict[str, str]:
    """Return each run's label: its model if no other run has that, and else its name."""
    models = Counter(row["model"] for row in runs)
    return {row["run"]: row["model" if models[row["model"]] == 1 else "run"] for row in runs}


def ranking(runs: list[Row]) -> Iterator[Block]:
    titles = dict.fromkeys(result_title(row) for row in runs if row["basis"])
    if not titles:
        names = first_few([row["run"] for row in runs], 10)
        yield Paragraph(f"No run has a verdict or a score, so none is ranked: {names}.")
        return
    title = " or ".join(titles)
    columns = {
        "#": [str(row["place"] or "") for row in runs],
        "Run": [row["run"] for row in runs],
        "Model": [row["model"] for row in runs],
        title: [result_of(row)[0] for row in runs],
        "95% interval": [result_of(row)[1] for row in runs],
        "Fair trials only": [percent(row["fair_value"]) for row in runs],
        "Count": [_count(row) for row in runs],
        "Coverage": [percent(row["coverage"]) for row in runs],
        "Tokens": [amount(row["mean_tokens"]) for row in runs],
        "Cost": [dollars(row["mean_cost_usd"]) for row in runs],
        LEAD: list(map(lead_of, runs)),
    }
    if all(row["model"] in row["run"] for row in runs):
        del columns["Model"]
    if not any(row["unfair_attempts"] for row in runs):
        del columns["Fair trials only"]
    if not any(columns[LEAD]):
        del columns[LEAD]
    columns = {name: cells for name, cells in columns.items() if set(cells) != {NOT_AVAILABLE}}
    bars = [_estimate(row) if row["basis"] not in (None, "score") else None for row in runs]
    rows = list(map(list, zip(*columns.values(), strict=True)))
    yield Table(list(columns), rows, bars=bars if any(bars) else [])
    notes = [_BASES[basis] for basis in _BASES if any(row["basis"] == basis for row in runs)]
    if "tied" in columns.get(LEAD, ()):
        notes.append(TIE_NOTE)
    if any(row["basis"] and not row["place"] for row in runs):
        notes.append("A run has no place if its mean leaves out sessions that crashed.")
    if any(is_mean_by_task(row["successes"], row["attempts"], row["value"]) for row in runs):
        notes.append("Tasks have unequal trials, so a rate is the mean of the tasks' own rates.")
    if columns.keys() & {"Tokens", "Cost"}:
        notes.append("Tokens and cost are means for one session.")
    if notes:
        yield Paragraph(" ".join(notes), is_note=True)
    yield from _against_cost(runs, title)


def audit(runs: list[Row], notes: dict[str, str]) -> Iterator[Block]:
    if rows := [[row["run"], notes[row["run"]]] for row in runs if row["run"] in notes]:
        yield Heading("Audit", 3)
        yield Table(["Run", "Found"], rows)
        yield Paragraph("The mart fct_trial_flags has each trial's evidence.", is_note=True)


def _against_cost(runs: list[Row], title: str) -> Iterator[Block]:
    is_rate = runs[0]["basis"] != "score"
    ranked = [row for row in runs if row["place"] and (row["basis"] != "score") == is_rate]
    names = short_names(runs)
    for cost, cost_title in (("mean_cost_usd", "Dollars"), ("mean_tokens", "Tokens")):
        if len(known := [row for row in ranked if row[cost] is not None]) < 2:
            continue
        labels = [names[row["run"]] if len(known) <= 6 else f"#{row['place']}" for row in known]
        points = [(a, row[cost], _estimate(row)) for a, row in zip(labels, known, strict=True)]
        yield Scatter(points, f"{cost_title} a session", title, is_rate)
        best = [row for row in known if not any(_beats(other, row, cost) for other in known)]
        text = first_few([names[row["run"]] for row in best], 10)
        note = f"Best for their cost, in that no other run did as well for less: {text}."
        if unplaced := len(ranked) - len(known):
            note += f" {plural(unplaced, 'run')} can't be placed, for want of a cost."
        yield Paragraph(note, is_note=True)
        return


def _beats(other: Row, row: Row, cost: str) -> bool:
    return bool(other["value"] >= row["value"] and other[cost] < row[cost])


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
    if more := len(names) - len(shown):
        note += f" score_summaries has {more:,} more."
    yield Paragraph(note, is_note=True)


def slices(connection: Connection, runs: list[Row]) -> Iterator[Block]:
    names = dict(list(short_names(runs).items())[:_RUNS_SIDE_BY_SIDE])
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
    if attributes:
        yield Heading("Slices", 3)
    for attribute in attributes[:_MOST_ATTRIBUTES]:
        yield _slice_table(attribute, [r for r in rows if r["attribute"] == attribute], names)
    if attributes:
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


def _count(row: Row) -> str:
    if row["successes"] is None:
        return NOT_AVAILABLE if row["attempts"] is None else f"{row['attempts']:,}"
    is_by_task = is_mean_by_task(row["successes"], row["attempts"], row["value"])
    return f"{row['successes']:,}/{row['attempts']:,}" + (" (by task)" if is_by_task else "")


def _estimate(row: Row) -> Estimate:
    return Estimate(row["value"], row["value_low"], row["value_high"])
