"""The blocks that a report is made of. Their text is plain, and each format escapes it."""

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
    is_headline: bool = False


@dataclass(frozen=True)
class Bullets:
    items: list[str]


@dataclass(frozen=True)
class Table:
    """A table. `bold` has the row and column of each bold cell.

    `bars` has a bar for each row, which is drawn under the cell of `bar_column`.
    """

    header: list[str]
    rows: list[list[str]]
    bold: frozenset[tuple[int, int]] = frozenset()
    bars: list[Estimate | None] = field(default_factory=list)
    bar_column: int = 0


@dataclass(frozen=True)
class Scatter:
    """A scatter chart. Each point is a run's label, its cost and its result."""

    points: list[tuple[str, float, Estimate]]
    cost_title: str
    result_title: str
    is_rate: bool


@dataclass(frozen=True)
class Transcript:
    title: str
    text: str


Block = Heading | Paragraph | Bullets | Table | Scatter | Transcript
