"""Is one run really better than another, and on which tasks do they differ?"""

import streamlit as st

from tracemart.reports.comparison import (
    METHODS,
    describe_difference,
    describe_sensitivity,
    describe_verdict,
)
from tracemart.terminal import NOT_AVAILABLE, percent, plural
from tracemart.warehouse.reader import Row

from .. import columns, selection
from ..columns import Column
from ..flipped_tasks import show_flipped_tasks
from ..layout import Figure, figures, heading, notice, title
from ..markup import Html, link, muted, tag
from ..marts import Marts, Query
from ..paged_table import Table
from ..units import p_value, points


def show(marts: Marts) -> None:
    title("Compare", "Whether the difference between two runs is more than chance.")
    pair = _choose_pair(marts)
    if pair is None:
        notice(
            "There is nothing to compare. It takes two runs with verdicts on the same tasks, or of "
            "the same project. Add a second run, then run: tracemart build"
        )
        return
    _show_verdict(marts, pair)
    _others(marts, pair).show(marts)
    if pair["tasks"]:
        show_flipped_tasks(marts, pair)
    else:
        st.html(heading("Flipped tasks"))
        notice("These sessions name no tasks, so they can't be paired. Give each a task id.")


def _choose_pair(marts: Marts) -> Row | None:
    def describe(run: str) -> str:
        return marts.runs[run].full_label

    firsts = marts.values("select distinct run_a from run_comparisons order by 1")
    if not firsts:
        return None
    largest = "select {} from run_comparisons {} order by tasks desc, {} desc, 1 limit 1"
    left, right = st.columns(2)
    with left:
        [default] = marts.values(largest.format("run_a", "", "rate_a"))
        a = selection.choose("Run A", "a", firsts, describe=describe, default=default, resets=["b"])
    seconds = marts.values("select run_b from run_comparisons where run_a = $a order by 1", a=a)
    with right:
        [default] = marts.values(largest.format("run_b", "where run_a = $a", "rate_b"), a=a)
        b = selection.choose("Run B", "b", seconds, describe=describe, default=default)
    selection.pin("a", a)
    selection.pin("b", b)
    return marts.rows("from run_comparisons where run_a = $a and run_b = $b", a=a, b=b)[0]


def _show_verdict(marts: Marts, pair: Row) -> None:
    def meaning(column: str) -> str:
        return marts.meaning("run_comparisons", column)

    a, b = marts.runs[pair["run_a"]], marts.runs[pair["run_b"]]
    measure = "Accuracy" if pair["basis"] == "answers" else "Success"
    scope = (
        f"on {plural(pair['tasks'], 'shared task')}" if pair["tasks"] else "of all judged sessions"
    )
    verdict = describe_verdict(pair | {"run_a": a.label, "run_b": b.label})
    lines = [f"{measure} {scope}: {describe_difference(pair)}."]
    if pair["verdict"] not in ("better", "worse"):
        lines.append(f"{describe_sensitivity(pair)}.")
    elif pair["verdict_holm"] != pair["verdict"]:
        lines.append("It does not survive Holm's correction for all the pairs of runs.")
    st.html(tag("div", tag("h2", verdict), tag("p", " ".join(lines)), class_="tm-verdict"))
    figures(
        Figure(f"{measure} of A", percent(pair["rate_a"]), meaning("rate_a"), columns.run_name(a)),
        Figure(f"{measure} of B", percent(pair["rate_b"]), meaning("rate_b"), columns.run_name(b)),
        Figure("A − B", points(pair["difference"]), meaning("difference"), "percentage points"),
        Figure("p", p_value(pair["p_value"]), meaning("p_value"), METHODS[pair["method"]]),
        Figure(
            "p after Holm",
            p_value(pair["p_value_holm"]),
            meaning("p_value_holm"),
            pair["verdict_holm"],
        ),
    )


def _others(marts: Marts, pair: Row) -> Table:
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
        return link(text, "compare", a=row["run_a"], b=row["run_b"])

    return Table(
        f"{marts.runs[pair['run_a']].label} against each run",
        "run_comparisons",
        Query("from run_comparisons where run_a = $run_a order by difference, run_b", pair),
        [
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
            Column("Verdict after Holm", verdict, "verdict_holm", "tm-tight"),
        ],
        row_attributes=lambda row: {"class_": "tm-chosen" * (row["run_b"] == pair["run_b"])},
        page_size=10,
    )
