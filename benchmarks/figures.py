"""What a benchmark reports."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Figure:
    """`at_most` is the target for ours / theirs, so "30 times faster" is 1 / 30."""

    work: str
    beside: str
    ours: float
    theirs: float
    unit: str
    at_most: float | None

    def as_row(self) -> str:
        ratio = self.ours / self.theirs
        verdict = "" if self.at_most is None else "met" if ratio <= self.at_most else "missed"
        target = "none" if self.at_most is None else _in_words(self.at_most, self.unit)
        amounts = (
            f"{float(f'{amount:.3g}'):,g} {self.unit}" for amount in (self.ours, self.theirs)
        )
        cells = [self.work, self.beside, *amounts, _in_words(ratio, self.unit), target, verdict]
        return f"| {' | '.join(cells)} |"


HEADER = "| Work | Beside | Ours | Theirs | Ratio | Target | |\n" + "| --- " * 7 + "|"


def require_equal(what: str, ours: object, theirs: object) -> None:
    """A time means nothing unless both sides gave the same result."""
    if ours != theirs:
        raise RuntimeError(f"{what} differ: {ours!r:.200} and {theirs!r:.200}.")


def _in_words(ratio: float, unit: str) -> str:
    if unit == "MB" or not 0 < ratio <= 0.5:
        return f"{ratio:.3g}×"
    return f"{float(f'{1 / ratio:.3g}'):,g}× faster"
