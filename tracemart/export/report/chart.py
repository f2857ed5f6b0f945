"""Draw the scatter chart of results against cost as SVG."""

import math
from collections.abc import Iterator
from html import escape
from itertools import count, takewhile

from tracemart.formatting import one_line
from tracemart.formatting.labels import short_labels

from .blocks import Scatter

_WIDTH, _HEIGHT = 760, 320
_LEFT, _RIGHT, _TOP, _BOTTOM = 60, 560, 12, 272
_LINE_HEIGHT, _CHARACTER_WIDTH = 14, 7
_LONGEST_LABEL = 27


def scatter_chart(chart: Scatter) -> str:
    """Return the chart as an SVG element. Both axes include 0, so that distances don't mislead."""
    ends = [end for _, _, result in chart.points for end in result if end is not None]
    x_ticks = _ticks(0, max(cost for _, cost, _ in chart.points))
    y_ticks = _ticks(0, 1) if chart.is_rate else _ticks(min(0, *ends), max(ends))

    def x(cost: float) -> float:
        return round(_LEFT + cost / x_ticks[-1] * (_RIGHT - _LEFT), 1)

    def y(value: float) -> float:
        share = (value - y_ticks[0]) / (y_ticks[-1] - y_ticks[0])
        return round(_BOTTOM - share * (_BOTTOM - _TOP), 1)

    parts = []
    for tick in y_ticks:
        parts.append(f'<path class="grid" d="M{_LEFT} {y(tick)}H{_RIGHT}"/>')
        label = f"{tick:.0%}" if chart.is_rate else f"{tick:,.10g}"
        parts.append(_label(_LEFT - 8, y(tick) + 4, label, "end"))
    parts += [_label(x(tick), _BOTTOM + 18, f"{tick:,.10g}", "middle") for tick in x_ticks]
    parts.append(_label((_LEFT + _RIGHT) / 2, _HEIGHT - 8, chart.cost_title, "middle"))
    side_title = _label(-(_TOP + _BOTTOM) / 2, 14, chart.result_title, "middle")
    parts.append(f'<g transform="rotate(-90)">{side_title}</g>')
    for _, cost, (value, low, high) in chart.points:
        if low is not None and high is not None:
            parts.append(f'<path class="interval" d="M{x(cost)} {y(low)}V{y(high)}"/>')
        parts.append(f'<circle cx="{x(cost)}" cy="{y(value)}" r="4.5"/>')
    short = short_labels({name: name for name, _, _ in chart.points}, _LONGEST_LABEL)
    places = [(x(cost) + 8, y(dot.value) + 4, short[name]) for name, cost, dot in chart.points]
    parts += [_label(*place, "start", "name") for place in _kept_apart(places)]
    title = escape(one_line(f"{chart.result_title} against {chart.cost_title.lower()}"))
    opening = f'<svg viewBox="0 0 {_WIDTH} {_HEIGHT}" role="img" aria-label="{title}">'
    return "".join([opening, *parts, "</svg>"])


def _ticks(low: float, high: float) -> list[float]:
    """Return about five round numbers that span the range."""
    span = (high - low) or 1
    power = 10.0 ** math.floor(math.log10(span / 5))
    step = next(size * power for size in (1, 2, 5, 10) if size * power * 5 >= span * 0.999)
    ticks = (number * step for number in count(math.floor(low / step)))
    return list(takewhile(lambda tick: tick < low + span + step * 0.999, ticks))


def _kept_apart(places: list[tuple[float, float, str]]) -> Iterator[tuple[float, float, str]]:
    """Yield the labels, each moved down until it overlaps none of those above it."""
    taken: list[tuple[float, float, float]] = []
    for left, top, name in sorted(places, key=lambda place: place[1]):
        right = left + len(name) * _CHARACTER_WIDTH
        for other_top, other_left, other_right in sorted(taken):
            if left < other_right and other_left < right and abs(top - other_top) < _LINE_HEIGHT:
                top = other_top + _LINE_HEIGHT
        taken.append((top, left, right))
        yield left, top, name


def _label(x: float, y: float, text: str, anchor: str, kind: str = "axis") -> str:
    shown = escape(one_line(text))
    return f'<text class="{kind}" x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{shown}</text>'
