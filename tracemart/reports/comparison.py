"""Write the text of `tracemart compare`."""

from collections.abc import Iterator

from tracemart.formatting import first_few, one_line, plural, table
from tracemart.formatting.comparisons import (
    METHODS,
    both_figures,
    describe_difference,
    describe_interval,
    describe_sensitivity,
    describe_verdict,
    explain_interval,
    has_changed,
    is_of_verdicts,
    merit,
    relative_change,
    signed_difference,
    verdict_cell,
    what_is_compared,
)
from tracemart.formatting.numbers import ALPHA
from tracemart.warehouse.audit import fair_rates
from tracemart.warehouse.reader import Connection, Row, fetch_rows
from tracemart.warehouse.run_pair import RunPair

from .causes import compare_causes

_MOST_ROWS = 15
_HEADER = ("First", "Second", "Difference", "95% interval", "p", "Corrected p")


def describe_comparison(pair: RunPair, score: str | None, shown_tasks: int) -> str:
    if score is not None:
        return _headline(pair.score(score))
    main = pair.headline()
    if main is None and not pair.scores:
        raise pair.not_comparable()
    sections = [_headline(main) if main else "The two runs have no verdicts in common."]
    if main is None and pair.caveat:
        sections.append(f"Caveat: {one_line(pair.caveat)}")
    notes = fair_rates(pair.connection)
    sections += [f"{one_line(r)}: {notes[r]}" for r in (pair.run_a, pair.run_b) if r in notes]
    others = [row for row in pair.scores if row is not pair.main_score]
    sections += _changes("Scores and measures that changed:", "Score", others, pair)
    sections += _tools(pair)
    if main is not None and main is not pair.main_score:
        sections += compare_causes(pair.connection, pair.run_a, pair.run_b)
        if main["tasks"] and main["p_value_holm"] is not None:
            sections += _flips(pair.connection, main, shown_tasks)
    return "\n\n".join(sections)


def describe_slices(pair: RunPair, attribute: str, score: str | None) -> str:
    main = pair.headline(score)
    if main is None:
        raise pair.not_comparable()
    attribute, rows = pair.slices(attribute, None if is_of_verdicts(main) else main["name"])
    if not rows:
        return f"{_headline(main)}\n\nNo value of {one_line(attribute)} has results in both runs."
    lines = [
        [row["name"], row["tasks"] or "", *_figures(row), _corrected_verdict(row)] for row in rows
    ]
    header = [attribute, "Tasks", *_HEADER, "The first is"]
    note = f"The last two columns have Holm's correction for the {plural(len(rows), 'slice')}."
    return "\n\n".join([_headline(main), table(header, lines, max_width=60), note])


def _headline(row: Row) -> str:
    scope = f" on {plural(row['tasks'], 'shared task')}" if row["tasks"] else ""
    lines = [
        f"{describe_verdict(row)}.",
        *([f"Caveat: {one_line(row['caveat'])}"] if row["caveat"] else []),
        f"{what_is_compared(row)}{scope}: {' against '.join(both_figures(row))}",
        f"Difference: {describe_difference(row)} ({METHODS[row['method']]})",
    ]
    lines.append(explain_interval(row, is_corrected=False))
    if judged := merit(row, row["verdict"]):
        lines.append(f"On this score {row['better']} is better, so the first run is {judged}.")
    if is_of_verdicts(row) and row["p_value_holm"] is not None:
        corrected = f"p = {row['p_value_holm']:.4g}, {row['verdict_holm']}"
        lines.append(f"After Holm's correction for all pairs: {corrected}")
        if row["verdict_holm"] != row["verdict"]:
            lines.append(explain_interval(row, is_corrected=True))
    if is_of_verdicts(row) and row["verdict"] not in ("better", "worse"):
        lines.append(describe_sensitivity(row))
    return "\n  ".join(filter(None, lines))


def _figures(row: Row) -> list[str]:
    p_values = (f"{row[name]:.2g}" for name in ("p_value", "p_value_holm"))
    return [*both_figures(row), signed_difference(row), describe_interval(row), *p_values]


def _corrected_verdict(row: Row) -> str:
    words = ("better", "worse") if is_of_verdicts(row) else ("higher", "lower")
    differs = row["p_value_holm"] < ALPHA
    verdict = words[row["difference"] < 0] if differs else "not detectably different"
    return verdict_cell(row, verdict, is_corrected=True)


def _changes(title: str, kind: str, rows: list[Row], pair: RunPair) -> Iterator[str]:
    changed = list(filter(has_changed, rows))
    lines = [title, _table(kind, changed)] if changed else []
    if same := [one_line(row["name"], 40) for row in rows if not has_changed(row)]:
        lines.append(f"No detectable change in {first_few(same, _MOST_ROWS)}.")
    # The headline already has the caveat that all scores share, and the main score's own.
    own = pair.score_caveats if any(row["caveat"] for row in changed) else {}
    in_headline = own.get(pair.main_score["name"]) if pair.main_score else None
    caveats = {own.get(row["name"]) for row in changed} - {in_headline}
    lines += [f"Caveat: {one_line(caveat)}" for caveat in sorted(filter(None, caveats))]
    if lines:
        yield "\n".join(lines)


def _tools(pair: RunPair) -> Iterator[str]:
    """Yield a table of the tools whose use changed, after Holm's correction for their number."""
    if changed := [row for row in pair.tools() if row["p_value_holm"] < ALPHA]:
        yield f"Tools whose use changed, in calls a session:\n{_table('Tool', changed)}"


def _table(kind: str, rows: list[Row]) -> str:
    shown = sorted(rows, key=lambda row: row["p_value"])[:_MOST_ROWS]
    lines = ([row["name"], *_figures(row), relative_change(row)] for row in rows if row in shown)
    more = f"\n… and {len(rows) - len(shown):,} more" if len(rows) > len(shown) else ""
    return table([kind, *_HEADER, "Change"], lines, max_width=60) + more


def _flips(connection: Connection, row: Row, limit: int) -> Iterator[str]:
    query = """
        select task_id, successes_a || '/' || trials_a as a, successes_b || '/' || trials_b as b,
            coalesce(question, '')
        from flipped_tasks left join dim_tasks using (dataset, task_id)
        where run_a = ? and run_b = ? and winner = ? order by task_id limit ?
    """
    for winner, count in ((row["run_a"], row["only_a"]), (row["run_b"], row["only_b"])):
        tasks = fetch_rows(connection, query, [row["run_a"], row["run_b"], winner, limit])
        lines = [f"{one_line(winner)} did better on {plural(count, 'task')}{':' if tasks else '.'}"]
        if tasks:
            header = ["Task", "First", "Second", "Question"]
            lines.append(table(header, (list(task.values()) for task in tasks), max_width=60))
        if count > len(tasks):
            lines.append(f"… and {count - len(tasks):,} more (see --tasks)")
        yield "\n".join(lines)
