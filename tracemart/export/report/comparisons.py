"""The report's section that compares each run with a baseline."""

from collections.abc import Iterator
from typing import NamedTuple

from tracemart.formatting import first_few
from tracemart.formatting.comparisons import (
    both_figures,
    describe_interval,
    explain_interval,
    has_changed,
    is_of_verdicts,
    relative_change,
    signed_difference,
    verdict_cell,
    with_unit,
)
from tracemart.formatting.numbers import ALPHA
from tracemart.formatting.rankings import lead_of, well_judged
from tracemart.warehouse.reader import Connection, Row
from tracemart.warehouse.run_pair import RunPair

from .blocks import Block, Bullets, Heading, Paragraph, Table
from .rankings import main_ranking

_FIGURES = ("Its result", "Baseline's", "Difference")
_MOST_CHANGES = 4


class BaselineComparison(NamedTuple):
    """Each run against a baseline. `changes` lists the other scores and measures that differ."""

    baseline: str
    table: Table
    method: str
    caveats: list[str]
    changes: Table


def compare_with_baseline(
    connection: Connection, runs: list[Row], named: str | None
) -> BaselineComparison | None:
    """Compare the runs with the `named` one, or else the default. Return None if none can be."""
    baseline = named or _default_baseline(runs)
    pairs = [RunPair(connection, row["run"], baseline) for row in runs if row["run"] != baseline]
    mains = [(pair, main) for pair in pairs if (main := pair.headline())]
    if not mains:
        return None
    # A baseline that was picked for its result needs the correction for all pairs.
    is_corrected = not named and all(main.get("verdict_holm") for _, main in mains)
    verdict, p_value = ("verdict_holm", "p_value_holm") if is_corrected else ("verdict", "p_value")
    is_paired = any(main["tasks"] for _, main in mains)
    header = ["Run", *(["Tasks"] if is_paired else []), *_FIGURES, "95% interval"]
    header += ["Corrected p" if is_corrected else "p", "Verdict"]
    lines = [
        [
            pair.run_a,
            *([str(main["tasks"] or "")] if is_paired else []),
            *both_figures(main),
            signed_difference(main),
            describe_interval(main),
            f"{main[p_value]:.2g}",
            verdict_cell(main, main[verdict], is_corrected=is_corrected)
            + (", but tied after correction" if _is_tied_though_apart(main, runs, p_value) else ""),
        ]
        for pair, main in mains
    ]
    bold = {(n, len(header) - 1) for n, (_, main) in enumerate(mains) if main[p_value] < ALPHA}
    apart = sorted({pair.run_a for pair in pairs} - {pair.run_a for pair, _ in mains})
    method = (
        f"Each test is {'on the tasks that both runs share' if is_paired else 'unpaired'}, at the "
        f"5% level, {'with' if is_corrected else 'without'} Holm's correction for all pairs."
    )
    if any(is_of_verdicts(main) for _, main in mains):
        method += " A difference of rates is in percentage points."
    conflicts = (explain_interval(main, is_corrected=is_corrected) for _, main in mains)
    for sentence in sorted(set(filter(None, conflicts))):
        method += f" Where noted, {sentence[0].lower()}{sentence[1:]}"
    if apart:
        method += f" Not compared, for want of results in common: {first_few(apart, 10)}."
    caveats = [f"{pair.run_a}: {main['caveat']}" for pair, main in mains if main["caveat"]]
    changes = [line for pair, main in mains for line in _changes(pair, main)]
    return BaselineComparison(
        baseline,
        Table(header, lines, frozenset(bold)),
        method,
        caveats,
        Table(["Run", "What else changed", *_FIGURES, "p"], changes),
    )


def _default_baseline(runs: list[Row]) -> str:
    """Return the best well-judged run, since comparisons have only the tasks that it has."""
    return str((well_judged(main_ranking(runs)) or runs)[0]["run"])


def _is_tied_though_apart(main: Row, runs: list[Row], p_value: str) -> bool:
    """Return whether this test parts a run from the first, though the ranking's test doesn't."""
    own = next(row for row in runs if row["run"] == main["run_a"])
    is_of_ranking = is_of_verdicts(main) != (own["basis"] == "score")
    is_same_test = is_of_ranking and main["run_b"] == runs[0]["run"]
    return bool(is_same_test and lead_of(own) == "tied" and main[p_value] < ALPHA)


def against_baseline(comparison: BaselineComparison) -> Iterator[Block]:
    yield Heading(f"Against {comparison.baseline}", 3)
    yield comparison.table
    yield Paragraph(comparison.method, is_note=True)
    if comparison.caveats:
        yield Bullets([f"Caveat for {caveat}" for caveat in comparison.caveats])
    if comparison.changes.rows:
        yield comparison.changes


def _changes(pair: RunPair, main: Row) -> Iterator[list[str]]:
    changed = [row for row in pair.scores if row is not main and has_changed(row)]
    changed.sort(key=lambda row: (not row["is_measure"], row["p_value"]))
    for number, row in enumerate(changed[:_MOST_CHANGES]):
        change = relative_change(row) if row["is_measure"] else ""
        change = change or with_unit(row, row["difference"], "+")
        run = "" if number else pair.run_a
        yield [run, row["name"], *both_figures(row), change, f"{row['p_value']:.2g}"]
