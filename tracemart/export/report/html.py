"""Write a report as one HTML file that needs no network and runs no script."""

from collections.abc import Iterator
from html import escape
from pathlib import Path

from tracemart.formatting import one_line, printable
from tracemart.formatting.tables import numeric_columns

from .blocks import Block, Bullets, Estimate, Heading, Paragraph, Scatter, Table, Transcript
from .chart import scatter_chart
from .contents import Report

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
        f'<a href="#s{number}">{_text(block.text)}</a>'
        for number, block in enumerate(blocks)
        if isinstance(block, Heading) and block.level == 2
    )
    parts.insert(2, f"<nav>{' '.join(links)}</nav>")
    style = Path(__file__).with_name("report.css").read_text("utf-8")
    return _PAGE.format(title=_text(report.title), style=style, body="\n".join(parts))


def _write(block: Block, number: int) -> str:
    match block:
        case Heading(text, level):
            return f'<h{level} id="s{number}">{_text(text)}</h{level}>'
        case Paragraph(text, is_note):
            return f'<p class="note">{_text(text)}</p>' if is_note else f"<p>{_text(text)}</p>"
        case Bullets(items):
            return f"<ul>{''.join(f'<li>{_text(item)}</li>' for item in items)}</ul>"
        case Table():
            return "\n".join(['<div class="scroll"><table>', *_rows(block), "</table></div>"])
        case Scatter():
            return scatter_chart(block)
        case Transcript(title, text):
            said = escape(printable(text))
            return f"<details><summary>{_text(title)}</summary><pre>{said}</pre></details>"


def _rows(table: Table) -> Iterator[str]:
    are_numeric = numeric_columns(table.header, table.rows)
    styles = [' class="number"' if is_numeric else "" for is_numeric in are_numeric]
    cells = [f"<th{s}>{_text(name)}</th>" for s, name in zip(styles, table.header, strict=True)]
    scale = '<th><div class="scale"><span>0</span><span>100%</span></div></th>'
    yield f"<tr>{''.join(cells)}{scale if table.bars else ''}</tr>"
    for row, texts in enumerate(table.rows):
        cells = [
            f"<td{style}><b>{_text(text)}</b></td>"
            if (row, column) in table.bold
            else f"<td{style}>{_text(text)}</td>"
            for column, (style, text) in enumerate(zip(styles, texts, strict=True))
        ]
        bar = f"<td>{_bar(table.bars[row])}</td>" if table.bars else ""
        yield f"<tr>{''.join(cells)}{bar}</tr>"


def _bar(estimate: Estimate | None) -> str:
    if estimate is None:
        return ""
    value, low, high = (estimate.value if end is None else end for end in estimate)
    return (
        f'<div class="bar"><i style="left:{low:.1%};width:{high - low:.1%}"></i>'
        f'<b style="left:{value:.1%}"></b></div>'
    )


def _text(text: str) -> str:
    return escape(one_line(text))
