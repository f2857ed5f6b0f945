"""Write a report as one HTML file that needs no network and runs no script."""

from collections.abc import Iterator
from html import escape
from pathlib import Path

from tracemart.formatting import one_line, printable
from tracemart.formatting.tables import numeric_columns

from .blocks import Block, Bullets, Estimate, Heading, Paragraph, Scatter, Table, Transcript
from .chart import scatter_chart
from .contents import Report

_LONGEST_WORD = 20
_PAGE = """<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{title}</title>
<style>
{style}</style>
</head>
<body>
{body}
</body>
</html>
"""


def to_html(report: Report) -> str:
    blocks = list(report.blocks())
    parts = [_write(block, number) for number, block in enumerate(blocks)]
    links = (
        f'<a href="#s{number}">{_isolated(block.text)}</a>'
        for number, block in enumerate(blocks)
        if isinstance(block, Heading) and block.level == 2
    )
    parts.insert(2, f"<nav>{' '.join(links)}</nav>")
    style = Path(__file__).with_name("report.css").read_text("utf-8")
    return _PAGE.format(title=_text(report.title), style=style, body="\n".join(parts))


def _write(block: Block, number: int) -> str:
    match block:
        case Heading(text, level):
            return f'<h{level} id="s{number}">{_isolated(text)}</h{level}>'
        case Paragraph(text, is_headline=True):
            return f'<p class="headline">{_isolated(text)}</p>'
        case Paragraph(text, is_note):
            style = ' class="note"' if is_note else ""
            return f"<p{style}>{_isolated(text)}</p>"
        case Bullets(items):
            return f"<ul>{''.join(f'<li>{_isolated(item)}</li>' for item in items)}</ul>"
        case Table():
            return "\n".join(['<div class="scroll"><table>', *_rows(block), "</table></div>"])
        case Scatter():
            return scatter_chart(block)
        case Transcript(title, text):
            said = f'<pre dir="auto">{escape(printable(text))}</pre>'
            return f"<details><summary>{_isolated(title)}</summary>{said}</details>"


def _rows(table: Table) -> Iterator[str]:
    are_numeric = numeric_columns(table.header, table.rows)
    styles = [' class="number"' if is_numeric else "" for is_numeric in are_numeric]

    def line(tag: str, cells: list[str]) -> str:
        parts = (f"<{tag}{s}>{cell}</{tag}>" for s, cell in zip(styles, cells, strict=True))
        return f"<tr>{''.join(parts)}</tr>"

    cells = list(map(_isolated, table.header))
    if table.bars:
        cells[table.bar_column] += '<div class="scale"></div>'
    # A browser repeats a <thead> on each printed page.
    yield f"<thead>{line('th', cells)}</thead><tbody>"
    for row, texts in enumerate(table.rows):
        cells = [
            f"<b>{_isolated(text)}</b>" if (row, column) in table.bold else _isolated(text)
            for column, text in enumerate(texts)
        ]
        if table.bars:
            cells[table.bar_column] += _bar(table.bars[row])
        yield line("td", cells)
    yield "</tbody>"


def _bar(estimate: Estimate | None) -> str:
    if estimate is None:
        return ""
    value, low, high = (estimate.value if end is None else end for end in estimate)
    return (
        f'<div class="bar"><i style="left:{low:.1%};width:{high - low:.1%}"></i>'
        f'<b style="left:{value:.1%}"></b></div>'
    )


def _isolated(text: str) -> str:
    """Return text that runs in its own direction, such as right to left, and stays in its place."""
    # A name that can't be broken would push a table's figures out of sight.
    is_long = any(len(word) > _LONGEST_WORD for word in text.split())
    style = ' class="long"' if is_long else ""
    return f'<span dir="auto"{style}>{_text(text)}</span>'


def _text(text: str) -> str:
    return escape(one_line(text))
