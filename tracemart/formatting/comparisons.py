"""Describe a comparison of two runs: of two rates in points, or of two means in their units."""

from .numbers import ALPHA, NOT_AVAILABLE, amount, amount_interval, percent
from .tables import Row
from .text import one_line

METHODS = {
    "mcnemar": "exact McNemar test",
    "paired_t": "paired t-test on task means",
    "sign": "sign test, as every task differs alike",
    "newcombe": "Newcombe's method, unpaired",
    "welch": "Welch's t-test, unpaired",
    "permutation": "permutation test, as neither run varies",
}
_CONFLICTS = {
    "uncorrected": (
        "The interval excludes 0 for this comparison alone, but the difference does not survive "
        "Holm's correction for making several."
    ),
    "approximate": (
        "The interval is approximate, so this near 0 it can disagree with the test, which decides."
    ),
}
NO_DIFFERENCE = "no detectable difference"
# With few tasks no change is significant, but an expense that doubles must be pointed out.
_STRIKING_RATIO = 2
_EXPENSES = ("total_tokens", "cost_usd", "duration_ms")


def is_of_verdicts(comparison: Row) -> bool:
    """Return whether the row compares two rates of success, and not two means of a score."""
    return "rate_a" in comparison


def describe_verdict(comparison: Row) -> str:
    run_a, run_b = one_line(comparison["run_a"]), one_line(comparison["run_b"])
    on_score = "" if is_of_verdicts(comparison) else f" on {one_line(comparison['name'])}"
    if comparison["verdict"] == NO_DIFFERENCE:
        return f"No detectable difference between {run_a} and {run_b}{on_score}"
    return f"{run_a} is {comparison['verdict']} than {run_b}{on_score}"


def merit(comparison: Row, verdict: str) -> str:
    """Return `better` or `worse` for a score that is `higher` or `lower`, if that is known."""
    if verdict not in ("higher", "lower") or not comparison.get("better"):
        return ""
    return "better" if verdict == comparison["better"] else "worse"


def verdict_cell(comparison: Row, verdict: str, *, is_corrected: bool) -> str:
    """Return a verdict for a table, with its merit, and why its interval seems to say otherwise."""
    reason = _conflict(comparison, is_corrected)
    notes = [merit(comparison, verdict), reason and f"the interval is {reason}"]
    note = "; ".join(filter(None, notes))
    return f"{verdict} ({note})" if note else verdict


def explain_interval(comparison: Row, *, is_corrected: bool) -> str:
    """Return a sentence on why the interval and the verdict disagree, or nothing if they agree.

    `is_corrected` says whether the verdict that is shown goes by `p_value_holm`.
    """
    return _CONFLICTS.get(_conflict(comparison, is_corrected), "")


def _conflict(comparison: Row, is_corrected: bool) -> str:
    low, high = comparison["difference_low"], comparison["difference_high"]
    if low is None or high is None:
        return ""
    differs = comparison["p_value_holm" if is_corrected else "p_value"] < ALPHA
    if differs == (low > 0 or high < 0):
        return ""
    return "uncorrected" if differs != (comparison["p_value"] < ALPHA) else "approximate"


def what_is_compared(comparison: Row) -> str:
    if not is_of_verdicts(comparison):
        return f"Mean {one_line(comparison['name'])}"
    return "Accuracy" if comparison.get("basis") == "answers" else "Success"


def signed_difference(comparison: Row) -> str:
    """Return the difference with its sign and without its unit, for a table's cell."""
    return _size(comparison, comparison["difference"], "+")


def describe_difference(comparison: Row) -> str:
    text = with_unit(comparison, comparison["difference"], "+")
    if comparison["difference_low"] is not None:
        text += f" (95% interval {describe_interval(comparison)})"
    return f"{text}, p = {comparison['p_value']:.4g}"


def describe_interval(comparison: Row) -> str:
    ends = comparison["difference_low"], comparison["difference_high"]
    return NOT_AVAILABLE if None in ends else " to ".join(_size(comparison, n, "+") for n in ends)


def describe_sensitivity(comparison: Row) -> str:
    if (smallest := comparison["smallest_detectable"]) is None:
        return "So few tasks could not show any difference"
    return f"Smallest difference that these could show: {smallest * 100:.1f} points"


def mean_interval(summary: Row) -> str:
    """Return the interval of a row of `score_summaries`."""
    return amount_interval(summary["mean_low"], summary["mean_high"])


def both_figures(comparison: Row) -> tuple[str, str]:
    if is_of_verdicts(comparison):
        return percent(comparison["rate_a"]), percent(comparison["rate_b"])
    return amount(comparison["mean_a"]), amount(comparison["mean_b"])


def with_unit(comparison: Row, difference: float, sign: str = "") -> str:
    size = _size(comparison, difference, sign)
    return f"{size} points" if is_of_verdicts(comparison) else size


def relative_change(comparison: Row) -> str:
    """Return a text such as `+12%` or `12.0 times`, or nothing where a ratio would mean nothing."""
    if (ratio := _ratio(comparison)) is None:
        return ""
    return f"{amount(ratio)} times" if ratio >= _STRIKING_RATIO else f"{ratio - 1:+.0%}"


def has_changed(comparison: Row) -> bool:
    ratio = _ratio(comparison) if comparison["name"] in _EXPENSES else None
    is_striking = ratio is not None and not 1 / _STRIKING_RATIO < ratio < _STRIKING_RATIO
    return comparison["verdict"] != NO_DIFFERENCE or is_striking


def _ratio(comparison: Row) -> float | None:
    mean_a, mean_b = comparison["mean_a"], comparison["mean_b"]
    return float(mean_a / mean_b) if mean_b > 0 and mean_a >= 0 else None


def _size(comparison: Row, difference: float, sign: str) -> str:
    if is_of_verdicts(comparison):
        return f"{difference * 100:{sign}.1f}"
    return amount(round(difference, 10), sign)
