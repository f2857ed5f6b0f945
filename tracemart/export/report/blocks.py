"""What a report is made of. Every text is plain, and each format escapes it in its own way."""

from dataclasses import dataclass, field
from typing import NamedTuple


class Estimate(NamedTuple):
    """A figure with its 95% interval."""

    value: float
    low: float | None
    high: float | None


@dataclass(frozen=True)
class Heading:
    text: str
    level: int = 2


@dataclass(frozen=True)
class Paragraph:
    text: str
    is_note: bool = False


@dataclass(frozen=True)
class Bullets:
    items: list[str]


@dataclass(frozen=True)
class Table:
    """`stressed` has the row and column of cells to stand out. HTML draws `bars`, one a row."""

    header: list[str]
    rows: list[list[str]]
    stressed: frozenset[tuple[int, int]] = frozenset()
    bars: list[Estimate | None] = field(default_factory=list)


@dataclass(frozen=True)
class Scatter:
    """Each point is a run's label, its cost and its result."""

    points: list[tuple[str, float, Estimate]]
    cost_title: str
    result_title: str
    is_rate: bool


@dataclass(frozen=True)
class Transcript:
    title: str
    text: str


Block = Heading | Paragraph | Bullets | Table | Scatter | Transcript
