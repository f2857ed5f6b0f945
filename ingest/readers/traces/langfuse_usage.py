"""Find a Langfuse observation's tokens and cost, which each version has put somewhere else."""

from ...decode.values import as_float, as_int
from ..toolkit.fields import Object, fields_of, first, unpacked
from .attributes import attributes_of

_OLDER_KEYS = {"input": "prompttokens", "output": "completiontokens", "total": "totaltokens"}
_USAGE_FIELDS = (
    "usagedetails",
    "usage",
    *_OLDER_KEYS.values(),
    *(f"{s}usage" for s in _OLDER_KEYS),
)
_COST_FIELDS = ("costdetails", "usage", "totalcost", "calculatedtotalcost")


def usage_object(fields: Object) -> Object:
    """Return an observation's usage object, which is empty if its unit isn't tokens."""
    if not any(map(fields.get, _USAGE_FIELDS)):
        return {}
    usage = fields_of(unpacked(fields.get("usage")))
    unit = str(first(usage, "unit") or first(fields, "unit") or "TOKENS")
    if not unit.upper().endswith("TOKENS"):
        return {}
    details = attributes_of(fields.get("usagedetails")) or {}
    # Langfuse writes 0 for a count that it doesn't know.
    if any(map(as_int, details.values())):
        return details
    totals = {}
    for side, older in _OLDER_KEYS.items():
        places = (usage.get(side), usage.get(older), fields.get(older), fields.get(f"{side}usage"))
        totals[side] = max((n for n in map(as_int, places) if n is not None), default=None)
    return totals if any(totals.values()) else {}


def cost_of(fields: Object) -> float | None:
    if not any(map(fields.get, _COST_FIELDS)):
        return None
    details = attributes_of(fields.get("costdetails")) or {}
    costs = {key: cost for key, value in details.items() if (cost := as_float(value)) is not None}
    if costs:
        return costs.get("total", sum(costs.values()))
    usage = fields_of(unpacked(fields.get("usage")))
    totals = (fields.get("totalcost"), fields.get("calculatedtotalcost"), usage.get("totalcost"))
    return next((cost for cost in map(as_float, totals) if cost), None)
