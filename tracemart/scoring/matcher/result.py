"""The result of a match: the scores, the variant they come from, and a diff against it."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

Status = Literal["matched", "out_of_order", "missing", "extra"]

_SIGNS = {"matched": " ", "out_of_order": "~", "missing": "-", "extra": "+"}


class AlignedStep(NamedTuple):
    """One row of the diff. Indexes count from 0.

    `called_anywhere` says whether any call fits the expected step, even one that another step
    took. It is None for an extra call.
    """

    status: Status
    path_index: int | None
    reference_index: int | None
    expected_step: str | None
    actual_step: str | None
    called_anywhere: bool | None


# An AlignedStep's fields. A plain tuple is made in a third of the time.
RawStep = tuple[Status, int | None, int | None, str | None, str | None, bool | None]


class RawMatch(NamedTuple):
    """The fields of a TrajectoryMatch, in the form that is cheapest for many paths."""

    exact_match: bool
    in_order_match: bool
    any_order_match: bool
    precision: float
    recall: float
    f1: float
    matched_steps: int
    variant: tuple[str, ...]
    alignment: list[RawStep]


@dataclass(frozen=True)
class TrajectoryMatch:
    """A path's scores against the best variant of a reference."""

    exact_match: bool
    in_order_match: bool
    any_order_match: bool
    precision: float
    recall: float
    f1: float
    matched_steps: int
    variant: tuple[str, ...]
    alignment: tuple[AlignedStep, ...]

    def explain(self) -> str:
        """Return the scores, then the path as a diff against the variant. Steps count from 1."""
        verdicts = {
            "exact": self.exact_match,
            "in order": self.in_order_match,
            "any order": self.any_order_match,
        }
        calls = sum(row.path_index is not None for row in self.alignment)
        return "\n".join(
            [
                ", ".join(f"{name}: {'yes' if met else 'no'}" for name, met in verdicts.items()),
                f"precision {self.precision:.3f} ({self.matched_steps} of {calls} calls), "
                f"recall {self.recall:.3f} ({self.matched_steps} of {len(self.variant)} steps), "
                f"F1 {self.f1:.3f}",
                *diff_lines(self.alignment),
            ]
        )


def diff_lines(alignment: tuple[AlignedStep, ...]) -> list[str]:
    width = len(str(sum(row.path_index is not None for row in alignment)))
    return [_line(row, width) for row in alignment]


def _line(row: AlignedStep, width: int) -> str:
    number = "" if row.path_index is None else row.path_index + 1
    text = row.expected_step if row.actual_step is None else row.actual_step
    return f"{_SIGNS[row.status]} {number:>{width}}  {text}{_remark(row)}"


def _remark(row: AlignedStep) -> str:
    if row.reference_index is None:
        return "  (extra)"
    if row.status == "missing":
        return "  (missing: too few such calls)" if row.called_anywhere else "  (missing)"
    remarks = [] if row.expected_step == row.actual_step else [f"as {row.expected_step}"]
    if row.status == "out_of_order":
        remarks.append(f"out of order: step {row.reference_index + 1} of the reference")
    return f"  ({'; '.join(remarks)})" if remarks else ""
