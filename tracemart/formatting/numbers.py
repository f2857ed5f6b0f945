"""Format numbers, rates and intervals. A missing value is N/A, never zero."""

from collections.abc import Mapping
from decimal import Decimal
from typing import Any

NOT_AVAILABLE = "N/A"
# The level of every test, and so of every interval.
ALPHA = 0.05


def percent(rate: float | None) -> str:
    return NOT_AVAILABLE if rate is None else f"{steady(rate):.1%}"


def decimal(value: float | None, places: int = 3) -> str:
    return NOT_AVAILABLE if value is None else f"{steady(value):.{places}f}"


def amount(value: float | None, sign: str = "") -> str:
    """Return the value to three significant digits, or whole. With `sign` "+", it has a sign."""
    if value is None:
        return NOT_AVAILABLE
    value = steady(value)
    if value == 0 or abs(value) >= 99.95:
        return f"{value:{sign},.0f}"
    return f"{value:{sign}#.3g}"


def steady(value: float) -> float:
    """Drop the last digits, which vary with the order of a sum and could round a mean two ways."""
    return float(f"{value:.14g}")


def share(count: int | None, total: int | None, rate: float | None = None) -> str:
    """Return a text such as `15/50 (30.0%)`. A `rate` that is a mean by task is shown instead."""
    if not total or count is None:
        return NOT_AVAILABLE
    if is_mean_by_task(count, total, rate):
        return f"{count}/{total} ({percent(rate)} by task)"
    return f"{count}/{total} ({percent(count / total)})"


def is_mean_by_task(count: int | None, total: int | None, rate: float | None) -> bool:
    """Return whether a rate differs from its counts' ratio, as where tasks have unequal trials."""
    return count is not None and rate is not None and abs(rate - count / (total or 1)) > 1e-9


def amount_interval(low: float | None, high: float | None) -> str:
    return NOT_AVAILABLE if low is None or high is None else f"{amount(low)} to {amount(high)}"


def interval(low: float | None, high: float | None) -> str:
    return NOT_AVAILABLE if low is None or high is None else f"{low * 100:.1f}–{high:.1%}"


def rate_with_interval(row: Mapping[str, Any], column: str) -> str:
    """Return a text such as `30.0% (19.1–43.8%)`, from a column and its `_low` and `_high`."""
    return f"{percent(row[column])} ({interval(row[f'{column}_low'], row[f'{column}_high'])})"


def cell(value: object) -> str:
    if isinstance(value, float | Decimal):
        return f"{value:.6g}" if abs(float(value)) < 1e5 else f"{value:.0f}"
    if isinstance(value, bool):
        return str(value).lower()
    return "NULL" if value is None else str(value)


def number(value: float | None) -> str:
    return NOT_AVAILABLE if value is None else f"{value:,.0f}"


def duration(milliseconds: float | None) -> str:
    if milliseconds is None:
        return NOT_AVAILABLE
    if milliseconds < 999.5:
        return f"{milliseconds:.2g} ms" if milliseconds < 10 else f"{milliseconds:.0f} ms"
    seconds = milliseconds / 1000
    if seconds < 120:
        return f"{seconds:.1f} s"
    return f"{seconds / 60:.1f} min" if seconds < 7200 else f"{seconds / 3600:,.1f} h"


def dollars(value: float | None) -> str:
    if value is None:
        return NOT_AVAILABLE
    if 0 < value < 0.0001:
        return "<$0.0001"
    return f"${value:.4f}" if 0 < value < 1 else f"${value:,.2f}"


def points(difference: float | None) -> str:
    return NOT_AVAILABLE if difference is None else f"{difference * 100:+.1f}".replace("-", "−")


def p_value(value: float | None) -> str:
    if value is None:
        return NOT_AVAILABLE
    return "<0.0001" if value < 0.0001 else f"{value:.4g}"
