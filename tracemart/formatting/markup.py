"""Escape text and write tables for Markdown and LaTeX."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence

from .numbers import cell
from .tables import numeric_columns
from .text import one_line

Rows = Iterable[Sequence[object]]
# Each is a row and a column, counted from 0.
Cells = frozenset[tuple[int, int]]

_MARKDOWN_SYNTAX = re.compile(r"[\\`*_\[\]<>|&$~!#@:]")
# GitHub finds mentions and issue numbers after it has read the Markdown, so escaping is too little.
_GITHUB_LINK = re.compile(r"(?<=@)(?=\w)|(?<=#)(?=\d)")
_LATEX: dict[str, str | int | None] = {
    **{char: f"\\{char}" for char in "&%$#_{}"},
    # A row may not start with these, which the \\ before it would take for its own.
    **{char: f"{{{char}}}" for char in "[]*"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    "'": r"\textquotesingle{}",
    "–": "--",
    "…": r"\dots{}",
}
_LIGATURE = re.compile(r"(?<=[-,])(?=[-,])")
# pdfLaTeX stops at a character that it doesn't know, so beyond these it gets the code point.
_BEYOND_LATIN = re.compile(r"[^ -~À-ÿ]+")


def markdown_text(text: str) -> str:
    return _GITHUB_LINK.sub("<!-- -->", _MARKDOWN_SYNTAX.sub(r"\\\g<0>", one_line(text)))


def markdown_table(header: Sequence[str], rows: Rows, bold: Cells = frozenset()) -> str:
    body, are_numeric = _escaped(header, rows, bold, markdown_text, "**{}**")
    rule = ["---:" if is_numeric else "---" for is_numeric in are_numeric]
    return "\n".join(f"| {' | '.join(row)} |" for row in (map(markdown_text, header), rule, *body))


def latex_text(text: str) -> str:
    pieces = _LIGATURE.split(unicodedata.normalize("NFC", one_line(text)))
    escaped = "{}".join(piece.translate(str.maketrans(_LATEX)) for piece in pieces)
    return _BEYOND_LATIN.sub(_for_either_engine, escaped)


def latex_table(header: Sequence[str], rows: Rows, bold: Cells = frozenset()) -> str:
    """Return a `tabular`, which needs the package booktabs."""
    body, are_numeric = _escaped(header, rows, bold, latex_text, "\\textbf{{{}}}")
    sides = "".join("r" if is_numeric else "l" for is_numeric in are_numeric)
    top, *others = (" & ".join(row) + r" \\" for row in (map(latex_text, header), *body))
    lines = [r"\toprule", top, r"\midrule", *others, r"\bottomrule"]
    return "\n".join([f"\\begin{{tabular}}{{{sides}}}", *lines, r"\end{tabular}"])


def _escaped(
    header: Sequence[str], rows: Rows, bold: Cells, escape: Callable[[str], str], in_bold: str
) -> tuple[list[list[str]], list[bool]]:
    texts = [list(map(cell, row)) for row in rows]
    body = [list(map(escape, row)) for row in texts]
    for row, column in bold:
        if row < len(body):
            body[row][column] = in_bold.format(body[row][column])
    return body, numeric_columns(header, texts)


def _for_either_engine(found: re.Match[str]) -> str:
    codes = "".join(f"{{[U+{ord(char):04X}]}}" for char in found[0])
    return f"{{\\ifdefined\\Umathchar {found[0]}\\else{codes}\\fi}}"
