"""Show what a limit on each session's calls or cost would have lost and saved."""

import streamlit as st

from tracemart.formatting import dollars, percent
from tracemart.formatting.limits import LIMITS_TITLE, describe_cap
from tracemart.warehouse.reader import Row

from .. import columns, selection, targets
from ..colours import PALETTE
from ..columns import Column
from ..layout import heading
from ..marts import Marts, Query
from ..paged_table import Table

LIMITS = """
    from limit_effects where run in $runs and sessions_stopped > 0
    order by successes desc, run, measure desc, cap
"""
_MEASURES = {"llm_calls": "Model calls", "cost_usd": "Cost"}
_KEPT, _SPENT = "Successes kept", "Cost still spent"


def show_limits(marts: Marts, effects: list[Row]) -> None:
    """Show the curves and the table for one of the runs in `effects`, which LIMITS selects."""
    if not effects:
        return
    note = "A success is lost if it used more than the limit. The agent might have adapted to one."
    st.html(heading(LIMITS_TITLE, note, id="limits"))
    with selection.controls():
        labels = marts.options(marts.labels(dict.fromkeys(row["run"] for row in effects)))
        run = selection.choose("Limits on", "of", list(labels), describe=labels.__getitem__)
        own = [row for row in effects if row["run"] == run]
        measures = {row["measure"]: _MEASURES[row["measure"]] for row in own}
        measure = selection.switch("Limit by", "limit", measures)
    rows = [row for row in own if row["measure"] == measure]
    left, right = st.columns(2, gap="large")
    with left:
        spec = _spec(f"Limit on a session's {measures[measure].lower()}")
        alt = "The shares of successes and of cost that each limit keeps"
        st.vega_lite_chart([p for row in rows for p in _points(row)], spec, height=320, alt=alt)
    with right:
        _table(rows).show(marts)


def over_cap(**fixed: str) -> targets.Target:
    """Return a link to the sessions that the cap in a row of limit_effects would have stopped."""
    return lambda row: (
        "session",
        {"run": row["run"], f"{row['measure']}_over": row["cap"], **fixed},
    )


def _table(rows: list[Row]) -> Table:
    return Table(
        "",
        "limit_effects",
        Query.of_rows(rows),
        [
            Column("Limit", describe_cap, "cap", "tm-number"),
            columns.value("Sessions stopped", "sessions_stopped", to=over_cap()),
            columns.value(
                "Successes lost", "successes_lost", to=over_cap(show="succeeded")
            ).if_any(),
            columns.value("Saved", "cost_saved_usd", dollars).if_any(),
            columns.value("Share saved", "cost_saved_share", percent).if_any(),
        ],
        page_size=20,
    )


def _points(row: Row) -> list[Row]:
    lost = row["successes_lost"] / row["successes"] if row["successes"] else None
    shares = {_KEPT: lost, _SPENT: row["cost_saved_share"]}
    return [
        {"cap": row["cap"], "Limit": describe_cap(row), "Of": name, "Share": 1 - gone}
        for name, gone in shares.items()
        if gone is not None
    ]


def _spec(title: str) -> dict[str, object]:
    series = {"field": "Of", "legend": {"title": None, "orient": "top", "symbolType": "stroke"}}
    names = [_KEPT, _SPENT]
    share = {"field": "Share", "type": "quantitative"}
    return {
        "mark": {"type": "line", "point": True},
        "encoding": {
            "x": {"field": "cap", "type": "quantitative", "title": title},
            "y": share | {"scale": {"domain": [0, 1]}, "axis": {"format": ".0%", "title": None}},
            "color": series | {"scale": {"domain": names, "range": PALETTE[1::-1]}},
            "strokeDash": series | {"scale": {"domain": names, "range": [[1, 0], [5, 3]]}},
            "tooltip": [{"field": "Limit"}, {"field": "Of"}, share | {"format": ".1%"}],
        },
    }
