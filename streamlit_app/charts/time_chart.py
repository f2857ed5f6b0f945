"""The line chart of accuracy by day."""

from collections import Counter

import streamlit as st

from tracemart.formatting import interval, percent

from ..layout import heading, notice
from ..marts import Marts, Query
from ..paged_table import download_button

_SHAPES = ["circle", "square", "triangle-up", "diamond", "cross", "triangle-down"]
_DAY_MS = 86_400_000


def show_accuracy_over_time(marts: Marts, runs: list[str]) -> None:
    query = Query(
        """
        select run, model, day, correct, scored, accuracy, accuracy_low, accuracy_high
        from results_over_time where run in $runs and accuracy is not null order by run, day
        """,
        {"runs": runs},
    )
    rows = marts.rows(query.sql, runs=runs)
    days = Counter(row["run"] for row in rows)
    labels = marts.labels(sorted(run for run, _ in days.most_common(len(_SHAPES))), 26)
    note = "Accuracy by day, with 95% intervals."
    if 0 < len(days) < len(runs):
        note += f" {len(runs) - len(days)} of the {len(runs)} runs have no dated result."
    if len(days) > len(labels):
        note += f" The {len(labels)} runs with most days are drawn. Choose runs to see others."
    with st.container(gap="xsmall"):
        st.html(heading("Over time", note))
        if not rows:
            notice(
                "No scored answer has a time. Add a started_at field to the answers to see this, "
                "or name the field that holds it in the setting keys.started_at."
            )
            return
        points = [
            {
                "Run": labels[row["run"]],
                "Day": row["day"].isoformat(),
                "Accuracy": f"{percent(row['accuracy'])} ({row['correct']}/{row['scored']})",
                "Interval": interval(row["accuracy_low"], row["accuracy_high"]),
                "rate": row["accuracy"],
                "low": row["accuracy_low"],
                "high": row["accuracy_high"],
            }
            for row in rows
            if row["run"] in labels
        ]
        spec = _spec(list(labels.values()), [marts.runs[run].colour for run in labels])
        st.vega_lite_chart(points, spec, height=360, alt="Accuracy by day for each run")
        with st.container(horizontal_alignment="right", key="tm-tools-time"):
            download_button(marts, query, "results_over_time")


def _spec(labels: list[str], colours: list[str]) -> dict[str, object]:
    shapes = _SHAPES[: len(labels)]
    legend = {"title": None, "orient": "top", "columns": 2, "labelLimit": 240, "symbolOpacity": 1}
    # Runs of one day stand side by side, or their intervals would hide each other.
    reach = min(3 * len(labels), 18)
    y_axis = {"format": ".0%", "title": "Accuracy (%)", "values": [0, 0.25, 0.5, 0.75, 1]}
    y: dict[str, object] = {"type": "quantitative", "scale": {"domain": [0, 1]}, "axis": y_axis}
    return {
        "encoding": {
            "x": {
                "field": "Day",
                "type": "temporal",
                "scale": {"type": "utc", "padding": 40},
                "axis": {
                    "title": "Day (UTC)",
                    "format": "%Y-%m-%d",
                    "tickCount": 4,
                    "tickMinStep": _DAY_MS,
                },
            },
            "xOffset": {"field": "Run", "scale": {"type": "point", "range": [-reach, reach]}},
            "color": {
                "field": "Run",
                "scale": {"domain": labels, "range": colours},
                "legend": legend,
            },
        },
        "layer": [
            {"mark": {"type": "line", "opacity": 0.45}, "encoding": {"y": {"field": "rate", **y}}},
            {
                "mark": {"type": "rule", "strokeWidth": 2},
                "encoding": {"y": {"field": "low", **y}, "y2": {"field": "high"}},
            },
            {
                "mark": {"type": "point", "filled": True, "size": 90, "opacity": 1},
                "encoding": {
                    "y": {"field": "rate", **y},
                    "shape": {
                        "field": "Run",
                        "scale": {"domain": labels, "range": shapes},
                        "legend": legend,
                    },
                    "tooltip": [{"field": name} for name in ("Run", "Accuracy", "Interval")],
                },
            },
        ],
    }
