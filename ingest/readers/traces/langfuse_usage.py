"""An observation's tokens and cost, which each version of Langfuse has put somewhere else."""

from typing import Any

from ...values import as_float, as_int
from .attributes import attributes_of
from .fields import fields_of, first, unpacked
from .raw import Attributes

_KEYS = ("llm.token_count.prompt", "llm.token_count.completion", "llm.token_count.total")
_Counts = tuple[int | None, int | None, int | None]


def usage_attributes(fields: dict[str, Any]) -> Attributes:
    """Under OpenInference's keys. Langfuse writes 0 for unknown, which is left out."""
    usage = fields_of(unpacked(fields.get("usage")))
    unit = str(first(usage, "unit") or first(fields, "unit") or "TOKENS")
    found: Attributes = {}
    if unit.upper().endswith("TOKENS"):
        counts = _from_details(attributes_of(fields.get("usagedetails")) or {})
        if not any(counts):
            counts = _from_totals(fields, usage)
        if any(counts):
            found = {key: n for key, n in zip(_KEYS, counts, strict=True) if n is not None}
    if (cost := _cost(fields, usage)) is not None:
        found["llm.cost.total"] = cost
    return found


def _from_details(details: Attributes) -> _Counts:
    """Cached and reasoning tokens stand beside `input` and `output` in buckets of their own."""
    counts = {key: n for key, value in details.items() if (n := as_int(value)) is not None}
    total = first(counts, "total", "total_tokens")
    plain_input = first(counts, "input", "input_tokens", "prompt_tokens")
    plain_output = first(counts, "output", "output_tokens", "completion_tokens")
    more_input, more_output = (
        sum(
            count
            for key, count in counts.items()
            if key != f"{side}_tokens"
            and (key.startswith(f"{side}_") or key.endswith(f"_{side}_tokens"))
        )
        for side in ("input", "output")
    )
    whole_input = (plain_input or 0) + more_input if more_input else plain_input
    whole_output = (plain_output or 0) + more_output if more_output else plain_output
    # Some integrations count a bucket in `input` as well, which the total gives away.
    if total and (whole_input or 0) + (whole_output or 0) > total:
        return plain_input, plain_output, total
    return whole_input, whole_output, total


def _from_totals(fields: dict[str, Any], usage: dict[str, Any]) -> _Counts:
    def count(side: str, older_key: str) -> int | None:
        values = (usage.get(side), usage.get(older_key), fields.get(older_key))
        counts = [as_int(value) for value in (*values, fields.get(f"{side}usage"))]
        return max((count for count in counts if count is not None), default=None)

    return (
        count("input", "prompttokens"),
        count("output", "completiontokens"),
        count("total", "totaltokens") or None,
    )


def _cost(fields: dict[str, Any], usage: dict[str, Any]) -> float | None:
    details = attributes_of(fields.get("costdetails")) or {}
    costs = {key: cost for key, value in details.items() if (cost := as_float(value)) is not None}
    if costs:
        return costs.get("total", sum(costs.values()))
    totals = (fields.get("totalcost"), fields.get("calculatedtotalcost"), usage.get("totalcost"))
    return next((cost for cost in map(as_float, totals) if cost), None)
