"""The kinds of column that the dashboard's tables have, such as text, rates and bars."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from tracemart.formatting import NOT_AVAILABLE, interval, number, one_line, percent, rankings
from tracemart.warehouse.reader import Row

from .markup import Html, badge, collapsible, join, link, muted, tag
from .marts import Marts
from .runs import Run
from .targets import Target


@dataclass(frozen=True)
class Column:
    """A table's column. Its help is `meaning`, or else the comment on the mart's `source`."""

    label: str
    cell: Callable[[Row], object]
    source: str = ""
    style: str = ""
    meaning: str = ""
    axis: Html | None = None
    applies_to: Callable[[Row], object] | None = None

    def if_any(self, applies_to: Callable[[Row], object] | None = None) -> "Column":
        """Return a column that is left out if it applies to no row on screen.

        By default it applies to the rows that have its `source`.
        """
        return replace(self, applies_to=applies_to or (lambda row: row[self.source] is not None))

    def meaning_is(self, meaning: str) -> "Column":
        return replace(self, meaning=meaning)


LEAD = Column(rankings.LEAD, rankings.lead_of, style="tm-tight", meaning=rankings.TIE_NOTE)


def rank(name: str) -> Column:
    meaning = "The run's place in its group. Compare says whether a gap is more than chance."
    return Column("#", lambda row: muted(row[name] or "–"), name, "tm-tight", meaning)


def text(
    label: str, name: str, *, style: str = "tm-prose", shown: int = 160, absent: str = NOT_AVAILABLE
) -> Column:
    def cell(row: Row) -> Html:
        if row[name] is None:
            return muted(absent) if absent else Html()
        return collapsible(str(row[name]), shown)

    return Column(label, cell, name, style)


def value(
    label: str, name: str, write: Callable[[Any], str] = number, *, to: Target | None = None
) -> Column:
    """Return a column of numbers. `to` links a count to the list of what it counts."""

    def cell(row: Row) -> object:
        if row[name] is None:
            return muted(NOT_AVAILABLE)
        return linked(write(row[name]), row, to if row[name] else None)

    return Column(label, cell, name, "tm-number")


def value_if_any(
    label: str,
    name: str,
    write: Callable[[Any], str],
    is_expected: Callable[[Row], bool] = lambda row: False,
) -> Column:
    """Return a column of numbers that says N/A only in the rows where one `is_expected`.

    It is left out if no row has a number.
    """
    column = value(label, name, write)

    def cell(row: Row) -> object:
        return column.cell(row) if row[name] is not None or is_expected(row) else None

    return replace(column, cell=cell).if_any()


def share(label: str, name: str, count: str, total: str, *, to: Target | None = None) -> Column:
    def cell(row: Row) -> Html:
        if row[name] is None:
            return muted(NOT_AVAILABLE)
        counts = linked(_fraction(row, count, total), row, to if row[count] else None)
        return join([percent(row[name]), " ", tag("span", counts, class_="tm-counts tm-muted")])

    return Column(label, cell, name, "tm-number")


def rate(
    label: str,
    name: str,
    count: str | None,
    total: str,
    *,
    to: Target | None = None,
    stacked: bool = False,
) -> Column:
    """Return a column that has a rate as a dot on an axis, with its interval and its counts.

    `to` links the counts to the list of what the first of them counts.
    """

    def cell(row: Row) -> Html:
        if row[name] is None:
            return muted(NOT_AVAILABLE)
        low, high = row[f"{name}_low"], row[f"{name}_high"]
        counts = _fraction(row, count, total) if count else f"n = {number(row[total])}"
        return tag(
            "div",
            tag("b", percent(row[name])),
            whisker(row[name], low, high),
            muted(interval(low, high)),
            tag(
                "span", linked(counts, row, to if row[count or total] else None), class_="tm-counts"
            ),
            class_="tm-rate",
        )

    style = "tm-chart tm-stacked" if stacked else "tm-chart"
    return Column(label, cell, name, style, axis=axis("0%", "50%", "100%"))


def bar(
    label: str,
    name: str,
    write: Callable[[Any], str] = percent,
    *,
    full: str = "",
    to: Target | None = None,
) -> Column:
    """Return a column of bars, which are full at 1 or at the value of the column `full`."""

    def cell(row: Row) -> Html:
        if row[name] is None:
            return muted(NOT_AVAILABLE)
        length = row[name] / ((row[full] or 1) if full else 1)
        track = tag("span", tag("i", style=f"width:{length:.2%}"))
        figure = linked(write(row[name]), row, to if row[name] else None)
        return tag("div", tag("b", figure), track, class_="tm-bar")

    return Column(label, cell, name, "tm-bars")


def run(marts: Marts, name: str = "run", *, in_full: bool = False) -> Column:
    in_full = in_full or marts.shows_all_groups
    return Column("Run", lambda row: run_name(marts.runs[row[name]], in_full), style="tm-run")


def run_name(run: Run, in_full: bool = False) -> Html:
    is_named = (in_full or run.label == run.name) and run.name != run.model
    return model_name(run, tag("small", run.short_name) if is_named else None)


def model_name(run: Run, below: Html | None = None) -> Html:
    dot = tag("i", style=f"background:{run.colour}")
    return tag(
        "span",
        dot,
        tag("span", run.short_model, below, dir="auto"),
        class_="tm-model",
        title=run.name,
    )


def verdict(outcome: bool | None, yes: str, no: str, neither: str = NOT_AVAILABLE) -> Html:
    if outcome is None:
        return muted(neither)
    return badge(f"✓ {yes}", "good") if outcome else badge(f"✕ {no}", "bad")


def cause(name: str) -> Html:
    return badge(name.replace("_", " "), "warning")


CAUSE = Column("Cause", lambda row: cause(row["cause"]), "cause", "tm-tight")


def step(name: str | None) -> Html:
    """Return the markup for a path's step, which is written `KIND: name`."""
    kind, colon, rest = (name or "").partition(": ")
    return join([tag("span", kind, class_="tm-kind"), " ", rest] if colon else [name])


def span_name(span: Row, width: int | None = None) -> Html:
    name = one_line(span["name"], width) if width else span["name"]
    return step(f"{span['kind']}: {name}")


def whisker(middle: float, low: float | None, high: float | None) -> Html:
    """Return a dot with a line for its interval. Positions run from 0 to 1."""
    line = None
    if low is not None and high is not None:
        low, high = max(low, 0), min(high, 1)
        line = tag("i", class_="tm-range", style=f"left:{low:.2%};width:{high - low:.2%}")
    dot = tag("i", class_="tm-dot", style=f"left:{middle:.2%}")
    return tag("span", line, dot, class_="tm-track")


def axis(*ticks: str) -> Html:
    return tag("div", tag("span", *(tag("span", t) for t in ticks)), class_="tm-rate tm-axis")


def _fraction(row: Row, count: str, total: str) -> str:
    return f"{number(row[count])}/{number(row[total])}"


def linked(content: str, row: Row, to: Target | None) -> object:
    if to is None:
        return content
    page, selection = to(row)
    return link(content, page, **selection)
