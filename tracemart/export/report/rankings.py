"""The report's sections that rank a benchmark's runs, and set their results against their cost."""

from collections.abc import Iterator

from tracemart.formatting import NOT_AVAILABLE, amount, dollars, first_few, percent, plural
from tracemart.formatting.best_for_cost import describe_best_for_cost
from tracemart.formatting.labels import run_labels
from tracemart.formatting.numbers import is_mean_by_task
from tracemart.formatting.rankings import (
    LEAD,
    TIE_NOTE,
    describe_directions,
    interval_of,
    lead_of,
    value_of,
)
from tracemart.warehouse.reader import Row

from .blocks import Block, Estimate, Heading, Paragraph, Scatter, Table

_BASES = {
    "answers": "Accuracy is over all of the dataset's tasks, so a skipped task is wrong.",
    "sessions": "A session that crashed or hit a limit before its verdict is a failure.",
}


def _result_title(row: Row) -> str:
    """Return the name of the figure in a row of `run_rankings`, such as `Accuracy`."""
    titles = {"answers": "Accuracy", "score": f"Mean {row['score']}"}
    return titles.get(row["basis"], f"Full marks on {row['score']}" if row["score"] else "Success")


def ranking_directions(runs: list[Row]) -> str:
    """Return the sentences on the direction of the scores that these runs are ranked by."""
    by_score = [row for row in runs if row["basis"] == "score"]
    return describe_directions([row | {"name": row["score"]} for row in by_score])


def main_ranking(runs: list[Row]) -> list[Row]:
    """Return the runs that are placed with the first. Rates and mean scores are ranked apart."""
    is_by_score = runs[0]["basis"] == "score"
    return [row for row in runs if row["place"] and (row["basis"] == "score") == is_by_score]


def ranking(runs: list[Row]) -> Iterator[Block]:
    titles = dict.fromkeys(_result_title(row) for row in runs if row["basis"])
    if not titles:
        names = first_few([row["run"] for row in runs], 10)
        yield Paragraph(f"No run has a verdict or a score, so none is ranked: {names}.")
        return
    title = " or ".join(titles)
    columns = {
        "#": [str(row["place"] or "") for row in runs],
        "Run": [row["run"] for row in runs],
        "Model": [row["model"] for row in runs],
        title: list(map(value_of, runs)),
        "95% interval": list(map(interval_of, runs)),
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
    header = list(columns)
    if any(bars):
        yield Table(header, rows, bars=bars, bar_column=header.index("95% interval"))
    else:
        yield Table(header, rows)
    notes = [_BASES[basis] for basis in _BASES if any(row["basis"] == basis for row in runs)]
    if directions := ranking_directions(runs):
        notes.append(directions)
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
    ranked = main_ranking(runs)
    names = run_labels(runs)
    for cost, cost_title in (("mean_cost_usd", "Dollars"), ("mean_tokens", "Tokens")):
        if len(known := [row for row in ranked if row[cost] is not None]) < 2:
            continue
        labels = [names[row["run"]] if len(known) <= 6 else f"#{row['place']}" for row in known]
        points = [(a, row[cost], _estimate(row)) for a, row in zip(labels, known, strict=True)]
        yield Scatter(points, f"{cost_title} a session", title, is_rate)
        note = describe_best_for_cost(known, cost, names)
        if unplaced := len(ranked) - len(known):
            note += f" {plural(unplaced, 'run')} can't be placed, for want of a cost."
        yield Paragraph(note, is_note=True)
        return


def _count(row: Row) -> str:
    if row["successes"] is None:
        return NOT_AVAILABLE if row["attempts"] is None else f"{row['attempts']:,}"
    is_by_task = is_mean_by_task(row["successes"], row["attempts"], row["value"])
    return f"{row['successes']:,}/{row['attempts']:,}" + (" (by task)" if is_by_task else "")


def _estimate(row: Row) -> Estimate:
    return Estimate(row["value"], row["value_low"], row["value_high"])
