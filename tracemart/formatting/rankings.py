"""Mark the runs of a ranking that can't be told from its leader."""

from collections.abc import Mapping
from typing import Any

LEAD = "Lead"
TIE_NOTE = "A tied run can't be told from the leader, after Holm's correction for all pairs."


def lead_of(row: Mapping[str, Any]) -> str:
    """Return the mark of a row that has the `place` and `is_tied_with_leader` of run_rankings."""
    if not row["is_tied_with_leader"]:
        return ""
    return "leads" if row["place"] == 1 else "tied"
