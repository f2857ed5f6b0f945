"""The scatter chart of success against cost."""

import streamlit as st

from tracemart.formatting import dollars, number, percent, plural
from tracemart.formatting.best_for_cost import describe_best_for_cost
from tracemart.formatting.numbers import rate_with_interval
from tracemart.warehouse.reader import Row

from .. import columns
from ..columns import Column
from ..layout import heading
from ..markup import muted
from ..marts import Marts, Query
from ..paged_table import Table

_RUNS = """
    with costed as (
        from run_rankings
        where run in $runs and basis != 'score' and coalesce(mean_cost_usd, mean_tokens) is not null
    )
    select row_number() over (order by place, run) as point, * from costed
    where benchmark = (select benchmark from costed group by 1 order by count(*) desc, 1 limit 1)
    order by point
"""


def show_success_against_cost(marts: Marts, runs: list[str]) -> None:
    """Draw the chart for the benchmark that has most of the runs, if two or more have a cost."""
    rows = marts.rows(_RUNS, runs=runs)
    costs, tokens = (
        [row for row in rows if row[n] is not None] for n in ("mean_cost_usd", "mean_tokens")
    )
    has_costs = len(costs) >= len(tokens)
    column, shown = ("mean_cost_usd", costs) if has_costs else ("mean_tokens", tokens)
    if len(shown) < 2:
        return
    title = "Mean cost of a session ($)" if has_costs else "Mean tokens of a session"
    note = (
        f"The runs of {rows[0]['benchmark']}, by their number in the table. Up and left is better."
    )
    ranked = "from run_rankings where run in $runs and benchmark = $benchmark"
    if missing := len(marts.rows(ranked, runs=runs, benchmark=rows[0]["benchmark"])) - len(shown):
        lacking = "cost" if has_costs else "tokens"
        note += f" Not drawn, for want of a rate or of its {lacking}: {plural(missing, 'run')}."
    note += f" {describe_best_for_cost(rows, column, marts.names)}"
    st.html(heading("Success against cost", note))
    left, right = st.columns(2, gap="large")
    with left:
        points = [_point(marts, row, column) for row in shown]
        st.vega_lite_chart(points, _spec(title), height=340, alt="Success against cost, by run")
    with right:
        Table(
            "",
            "run_rankings",
            Query(_RUNS, {"runs": runs}),
            [
                Column(
                    "#", lambda row: muted(row["point"]), style="tm-tight", meaning="Its point."
                ),
                columns.run(marts),
                columns.value("Result", "value", percent),
                columns.value("Mean tokens", "mean_tokens", number),
                columns.value("Mean cost", "mean_cost_usd", dollars),
            ],
            page_size=8,
        ).show(marts)


def _point(marts: Marts, row: Row, column: str) -> Row:
    result = rate_with_interval(row, "value")
    labels = {"Run": row["run"], "Result": result, "colour": marts.runs[row["run"]].colour}
    places = {name: row[name] for name in ("point", "value", "value_low", "value_high")}
    return labels | places | {"cost": row[column]}


def _spec(cost_title: str) -> dict[str, object]:
    axis = {"format": ".0%", "title": "Success or accuracy (%)", "tickCount": 5}
    y = {"type": "quantitative", "scale": {"domain": [0, 1]}, "axis": axis}
    colour = {"field": "colour", "type": "nominal", "scale": None}
    dot = {"y": {"field": "value", **y}, "tooltip": [{"field": "Run"}, {"field": "Result"}]}
    whisker = {"y": {"field": "value_low", **y}, "y2": {"field": "value_high"}, "color": colour}
    x_axis = {"title": cost_title, "tickCount": 5}
    return {
        "encoding": {"x": {"field": "cost", "type": "quantitative", "axis": x_axis}},
        "layer": [
            {"mark": {"type": "rule", "opacity": 0.5, "strokeWidth": 2}, "encoding": whisker},
            {
                "mark": {"type": "circle", "size": 330, "opacity": 1},
                "encoding": dot | {"color": colour},
            },
            {
                "mark": {"type": "text", "color": "white", "fontSize": 10, "fontWeight": "bold"},
                "encoding": dot | {"text": {"field": "point"}},
            },
        ],
    }
