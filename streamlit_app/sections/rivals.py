"""Set one run against each run that the build compared it with, by verdicts or by a score."""

from tracemart.formatting import NOT_AVAILABLE, p_value, points
from tracemart.formatting.comparisons import is_of_verdicts, verdict_cell
from tracemart.warehouse.reader import Row

from .. import columns
from ..columns import Column
from ..markup import Html, link, muted, tag
from ..marts import Marts, Query
from ..paged_table import Table
from .differences import difference_columns

_NAMED = 3
_ON_SCORE = """
    from score_comparisons
    join (select run as run_a, name, better from score_summaries) using (run_a, name)
    where run_a = $run_a and name = $score
"""


def rivals_table(marts: Marts, run_a: str, run_b: str, compared: Row | None) -> Table:
    """Return A against each run, by whatever the row `compared` compares A and B on."""
    score = compared["name"] if compared and not is_of_verdicts(compared) else None
    mart = "score_comparisons" if score else "run_comparisons"
    rows = _ON_SCORE if score else "from run_comparisons where run_a = $run_a"
    parameters = {"run_a": run_a, "score": score}
    known = {run_a, *marts.values(f"select run_b {rows}", **parameters)}
    # B needs no note where the page has just compared it.
    left_out = sorted(marts.runs.keys() - known - {run_b if compared else None})

    def rival(row: Row) -> Html:
        name = columns.run_name(marts.runs[row["run_b"]])
        return link(name, "compare", a=run_a, b=row["run_b"], score=score)

    return Table(
        "A against each run" + (f", on {score}" if score else ""),
        mart,
        Query(rows, parameters, "difference, run_b"),
        [Column("Run", rival, style="tm-run"), *difference_columns()]
        if score
        else _of_rates(marts),
        row_attributes=lambda row: {"class_": "tm-chosen" if row["run_b"] == run_b else ""},
        note=_about_left_out(left_out),
        empty=None,
        page_size=10,
    )


def _about_left_out(runs: list[str]) -> str | None:
    if not runs:
        return None
    names = ", ".join(runs) if len(runs) <= _NAMED else f"{len(runs):,} other runs"
    return f"The build did not compare A with {names}. Choose one as B to do so, or to see why not."


def _of_rates(marts: Marts) -> list[Column]:
    def difference(row: Row) -> Html:
        values = [row[f"difference{end}"] for end in ("", "_low", "_high")]
        _, low, high = [None if value is None else (value + 1) / 2 for value in values]
        return tag(
            "div",
            tag("b", points(values[0])),
            columns.whisker((values[0] + 1) / 2, low, high),
            muted(NOT_AVAILABLE if low is None else f"{points(values[1])} to {points(values[2])}"),
            class_="tm-rate",
            style=f"--model:{marts.runs[row['run_b']].colour}",
        )

    def verdict(row: Row) -> Html:
        text = row["verdict_holm"]
        text = f"A is {text}" if text in ("better", "worse") else text
        text = verdict_cell(row, text, is_corrected=True)
        text += ", with a caveat" if row["caveat"] else ""
        return link(text, "compare", a=row["run_a"], b=row["run_b"])

    return [
        columns.run(marts, "run_b"),
        Column(
            "A's lead, in percentage points",
            difference,
            "difference",
            "tm-chart tm-difference",
            axis=columns.axis("−100", "0", "+100"),
        ),
        columns.value("Shared tasks", "tasks"),
        columns.value("p", "p_value", p_value),
        columns.value("p after Holm", "p_value_holm", p_value),
        Column("Verdict after Holm", verdict, "verdict_holm", "tm-prose"),
    ]
