"""Write a report as Markdown that fits in a comment on a pull request."""

import re
from collections.abc import Iterator

from tracemart.formatting import printable
from tracemart.formatting.markup import markdown_table, markdown_text

from .blocks import Block, Bullets, Heading, Paragraph, Table, Transcript
from .contents import Report

# GitHub refuses a comment of more than 65,536 characters. The rest is room for a bot's own words.
LARGEST_BYTES = 64_000
# Each attempt explains so many runs of a benchmark, and shows so many rows of a table.
_ATTEMPTS = ((10, 50), (3, 15), (1, 5))
_SHORTENED = "This report was shortened to fit in a comment. For all of it, write it as HTML."
_STARTS_A_BLOCK = re.compile(r"^(\d*)([-+=.)])")


def to_markdown(report: Report) -> str:
    for attempt, (most_runs, most_rows) in enumerate(_ATTEMPTS):
        parts = [text for block in report.blocks(most_runs) for text in _write(block, most_rows)]
        if _size(parts) <= LARGEST_BYTES:
            return "\n\n".join([*parts, _SHORTENED] if attempt else parts) + "\n"
    while _size(parts) > LARGEST_BYTES:
        parts.pop()
    return "\n\n".join([*parts, _SHORTENED]) + "\n"


def _size(parts: list[str]) -> int:
    return sum(len(part.encode()) + 2 for part in parts)


def _write(block: Block, most_rows: int) -> Iterator[str]:
    """Yield a block's Markdown. A chart is left out, since the table before it has its figures."""
    match block:
        case Heading(text, level):
            yield f"{'#' * level} {markdown_text(text)}"
        case Paragraph(text, is_headline=True):
            yield f"**{markdown_text(text.strip())}**"
        case Paragraph(text):
            yield _line(text)
        case Bullets(items):
            yield "\n".join(f"- {_line(item)}" for item in items[:most_rows])
            yield from _more(len(items) - most_rows)
        case Table(header, rows, bold):
            yield markdown_table(header, rows[:most_rows], bold)
            yield from _more(len(rows) - most_rows)
        case Transcript(title, text):
            fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
            yield f"{_line(title)}:\n\n{fence}text\n{printable(text)}\n{fence}"


def _line(text: str) -> str:
    return _STARTS_A_BLOCK.sub(r"\1\\\2", markdown_text(text.strip()))


def _more(count: int) -> Iterator[str]:
    if count > 0:
        yield f"… and {count:,} more."
