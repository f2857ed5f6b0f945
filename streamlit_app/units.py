"""Numbers with their units. A missing one is N/A, never zero."""

from tracemart.terminal import NOT_AVAILABLE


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
