"""Show a comparison of two runs, as a headline verdict or as a table."""

from collections.abc import Iterator

from tracemart.formatting import p_value, plural
from tracemart.formatting.audit import describe_fair_rate
from tracemart.formatting.comparisons import (
    METHODS,
    NO_DIFFERENCE,
    both_figures,
    describe_difference,
    describe_interval,
    describe_sensitivity,
    describe_verdict,
    explain_interval,
    is_of_verdicts,
    signed_difference,
    verdict_cell,
    what_is_compared,
)
from tracemart.formatting.failures import describe_failures
from tracemart.formatting.numbers import ALPHA
from tracemart.formatting.rankings import describe_directions
from tracemart.formatting.sentences import Mention, joined
from tracemart.warehouse.audit import audits
from tracemart.warehouse.failures import answer_misses, first_findings
from tracemart.warehouse.reader import Row

from .. import columns
from ..columns import Column
from ..layout import Figure, figures, notice, show_lead
from ..markup import Html, badge, collapsible, join, muted, tag
from ..marts import Marts, Query
from ..paged_table import Table
from .conclusions import linked


def show_verdict(marts: Marts, pair: Row) -> None:
    is_rate = is_of_verdicts(pair)
    mart, column = ("run_comparisons", "rate") if is_rate else ("score_comparisons", "mean")

    def figure(label: str, name: str, value: object, detail: object = None) -> Figure:
        return Figure(label, value, marts.meaning(mart, name), detail)

    labels = marts.labels([pair["run_a"], pair["run_b"]], 70)
    verdict = describe_verdict(pair | {key: labels[pair[key]] for key in ("run_a", "run_b")})
    measure = what_is_compared(pair)
    scope = f"on {plural(pair['tasks'], 'shared task')}" if pair["tasks"] else "of all sessions"
    lines = [f"{measure} {scope}: {describe_difference(pair)}."]
    has_differed, corrected = pair["p_value"] < ALPHA, pair["p_value_holm"]
    if is_rate and not has_differed:
        lines.append(f"{describe_sensitivity(pair)}.")
    elif has_differed and corrected is not None and corrected >= ALPHA:
        family = "pairs of runs" if is_rate else "scores"
        lines.append(f"It does not survive Holm's correction for all the {family}.")
    lines.append(explain_interval(pair, is_corrected=False))
    if is_rate:
        show_lead(verdict, " ".join(lines).strip(), *_about_runs(marts, pair, labels))
    else:
        show_lead(verdict, " ".join([*lines, describe_directions([pair])]).strip())
    if pair["caveat"]:
        notice(f"Caveat: {pair['caveat']}", tone="warning")
    sides = (
        figure(f"{measure} of {side.upper()}", f"{column}_{side}", text, columns.run_name(run))
        for side, text in zip("ab", both_figures(pair), strict=True)
        for run in [marts.runs[pair[f"run_{side}"]]]
    )
    figures(
        *sides,
        figure("A − B", "difference", _difference(pair), "percentage points" if is_rate else None),
        figure("p", "p_value", p_value(pair["p_value"]), METHODS[pair["method"]]),
        figure("p after Holm", "p_value_holm", p_value(corrected), pair.get("verdict_holm")),
    )


def _about_runs(marts: Marts, pair: Row, labels: dict[str, str]) -> Iterator[Html]:
    """Yield for each run what the audit says of its rate, and why its failures failed."""
    runs = [pair["run_a"], pair["run_b"]]
    failures = first_findings(marts.connection, runs)
    misses = answer_misses(marts.connection, runs)
    audited = audits(marts.connection)
    for run in runs:
        why = describe_failures(Mention(labels[run], "runs", [run]), failures, misses)
        fair_rate = describe_fair_rate(*audited[run]) if run in audited else []
        yield linked(marts, joined([why, fair_rate]))


def differences_table(title: str, label: str, rows: list[Row]) -> Table:
    """Return a table of rows like those of score_comparisons, each for a score or a slice."""

    def name(row: Row) -> Html:
        caveat = row.get("caveat")  # A slice has only that of the whole comparison.
        return join([row["name"], tag("small", collapsible(caveat, 80)) if caveat else None])

    return Table(
        title,
        "score_comparisons",
        Query.of_rows(rows),
        [Column(label, name, "name", "tm-prose"), *difference_columns()],
        empty="No value of it has results in both runs.",
        page_size=10,
    )


def difference_columns() -> list[Column]:
    return [
        Column("A", lambda row: both_figures(row)[0], "mean_a", "tm-number"),
        Column("B", lambda row: both_figures(row)[1], "mean_b", "tm-number"),
        Column("A − B", _difference, "difference", "tm-number"),
        Column("95% interval", describe_interval, "difference_low", "tm-number"),
        columns.value("Shared tasks", "tasks"),
        columns.value("p after Holm", "p_value_holm", p_value),
        Column("Verdict after Holm", _verdict, "p_value_holm", "tm-prose"),
    ]


def _verdict(row: Row) -> Html:
    if row["p_value_holm"] >= ALPHA:
        return muted(verdict_cell(row, NO_DIFFERENCE, is_corrected=True))
    side = "lower" if row["difference"] < 0 else "higher"
    note = verdict_cell(row, side, is_corrected=True).removeprefix(side)
    return join([badge(f"A is {side}"), muted(note) if note else None])


def _difference(row: Row) -> str:
    return signed_difference(row).replace("-", "−")
