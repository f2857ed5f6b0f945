"""Mark the runs of a ranking that can't be told from its leader, and say which way it goes."""

from collections.abc import Mapping, Sequence
from typing import Any

from .text import first_few, one_line

LEAD = "Lead"
TIE_NOTE = "A tied run can't be told from first place, after Holm's correction for all pairs."


def lead_of(row: Mapping[str, Any]) -> str:
    """Return the mark of a row that has the `place` and `is_tied_with_leader` of run_rankings.

    A row without `better` is taken to be of a rate.
    """
    if not row["is_tied_with_leader"]:
        return ""
    if row["place"] != 1:
        return "tied"
    return "leads" if row.get("better", "higher") else "highest"


def describe_directions(scores: Sequence[Mapping[str, Any]]) -> str:
    """Say for which scores lower is better, and for which it is unknown, by `name` and `better`."""
    sentences = []
    if lower := _names(scores, "lower"):
        sentences.append(f"Lower is better for {lower}.")
    if unknown := _names(scores, None):
        sentences.append(
            f"It is unknown whether higher or lower is better for {unknown}: the setting scores "
            "can say."
        )
    return " ".join(sentences)


def _names(scores: Sequence[Mapping[str, Any]], better: str | None) -> str:
    names = (one_line(row["name"], 40) for row in scores if row["better"] == better)
    return first_few(list(dict.fromkeys(names)), 5)
