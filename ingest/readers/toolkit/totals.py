"""The totals that a file states, and the digests that tell tasks with one id apart."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import replace
from typing import cast

from ...decode.values import as_float, as_int, as_text
from ...rows import Measure, Session, Total
from .usage import Usage, set_usage


def total_of(measure: Measure, written: object, reason: str | None = None) -> Iterator[Total]:
    """Yield a stated total, if any. A rate may be a percentage, rounded to the digits it has."""
    if (stated := as_float(written)) is None:
        return
    tolerance = 0.0
    if measure in ("success_rate", "mean_score", "accuracy"):
        decimals = len((as_text(written) or "").partition(".")[2])
        is_percentage = measure != "mean_score" and stated > 1
        # A writer drops the zeros that end 0.500, so few digits don't show a coarse rounding.
        tolerance = 0.5 * 10.0 ** -max(decimals, 0 if is_percentage else 2)
        if is_percentage:
            stated, tolerance = stated / 100, tolerance / 100
    yield Total(measure, stated, tolerance, reason)


def digest_of(value: object) -> str | None:
    if value is None:
        return None
    text = " ".join(value.split()) if isinstance(value, str) else json.dumps(value, sort_keys=True)
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


def set_stated_usage(
    session: Session, usage: Usage, llm_calls: object = None, reason: str | None = None
) -> None:
    """Record a log's totals to check its calls' against, and use them where the calls have none."""
    calls = [span for span in session.spans if span.kind == "LLM"]
    stated = {
        "total_tokens": usage.total,
        "cost_usd": usage.cost_usd,
        "llm_calls": as_int(llm_calls),
    }
    session.stated_totals |= {measure: total for measure, total in stated.items() if total}
    session.totals_reason = reason or session.totals_reason
    for root in session.spans[:1]:
        if usage.total and not any(call.total_tokens for call in calls):
            set_usage(root, replace(usage, cost_usd=root.cost_usd))
            root.llm_model = session.model
        if usage.cost_usd and not (calls and all(call.cost_usd for call in calls)):
            root.cost_usd = usage.cost_usd


def totals_of_folder(folder: str, reason: str | None = None, **stated: object) -> Iterator[Total]:
    """Yield the totals that a file states for the sessions of a folder's other files."""
    for measure, written in stated.items():
        for total in total_of(cast(Measure, measure), written, reason):
            yield replace(total, run_source=folder)
