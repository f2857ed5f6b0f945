"""Write a report as a LaTeX document, whose tables can be copied into a paper one by one."""

from collections.abc import Iterator

from tracemart.formatting import plural
from tracemart.formatting.markup import latex_table, latex_text
from tracemart.warehouse.problems import count_problems

from .blocks import Table
from .contents import Report
from .pivots import pivots

_ROWS_ON_A_PAGE = 40
_PREAMBLE = r"""\documentclass{article}
\usepackage[margin=2cm]{geometry}
\usepackage{booktabs}
\usepackage{graphicx}
\ifdefined\Umathchar\else
  \usepackage[T1]{fontenc}
  \IfFileExists{lmodern.sty}{\usepackage{lmodern}}{}
\fi
\makeatletter\setlength{\@fptop}{0pt}\setlength{\@fpsep}{18pt}\makeatother
\begin{document}"""
# A table that is wider than the text is scaled down to it.
_FIT = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"


def to_latex(report: Report) -> str:
    problems = count_problems(report.connection)
    warning = f" The inputs had {plural(problems, 'problem')}: see the mart ingest_problems."
    parts = [
        _PREAMBLE,
        f"\\section*{{{latex_text(report.title)}}}",
        latex_text(report.origin() + (warning if problems else "")),
    ]
    for paragraph in report.conclusions():
        text = latex_text(paragraph.text)
        style = r"\medskip\bfseries " if paragraph.is_headline else ""
        parts.append(f"{{\\raggedright {style}{text}\\par}}")
    floats: list[str] = []
    for name, caption, table in pivots(report.connection):
        floats += _floats(table, caption, name, _most_columns(table))
    for number, (name, runs) in enumerate(report.benchmarks().items(), 1):
        if comparison := report.against_baseline(runs):
            baseline, table, method, caveats, _ = comparison
            notes = [f"Caveat for {caveat}" for caveat in caveats[:3]]
            if len(caveats) > len(notes):
                notes.append("…")
            caption = " ".join([f"{name}: each run against {baseline}.", method, *notes])
            floats += _floats(table, caption, f"comparison-{number}", len(table.header))
    for number, text in enumerate(floats, 1):
        parts.append(text)
        if number % 12 == 0:  # LaTeX can hold back only so many floats.
            parts.append(r"\clearpage")
    return "\n\n".join([*parts, r"\end{document}"]) + "\n"


def _most_columns(table: Table) -> int:
    """Return how many columns go side by side: fewer if the cells hold more than a number."""
    return 4 if any(" " in cell for row in table.rows for cell in row[1:]) else 7


def _floats(table: Table, caption: str, name: str, most_columns: int) -> Iterator[str]:
    """Yield the table as LaTeX floats. A large one is split, and each part has the first column."""
    starts = [
        (row, column)
        for column in range(1, len(table.header), most_columns)
        for row in range(0, len(table.rows), _ROWS_ON_A_PAGE)
    ]
    for number, (row, column) in enumerate(starts, 1):
        header, *rows = (
            [line[0], *line[column : column + most_columns]]
            for line in (table.header, *table.rows[row : row + _ROWS_ON_A_PAGE])
        )
        bold = frozenset(
            (r - row, c - column + 1)
            for r, c in table.bold
            if r >= row and column <= c < column + most_columns
        )
        part = f" Part {number} of {len(starts)}." if len(starts) > 1 else ""
        label = f"{name}-{number}" if number > 1 else name
        lines = [
            r"\begin{table}[!htbp]",
            r"\centering",
            f"\\caption[]{{{latex_text(caption + part)}}}",
            f"\\label{{tab:{label}}}",
            r"\medskip",
            _FIT,
            latex_table(header, rows, bold) + "}",
            r"\end{table}",
        ]
        yield "\n".join(lines)
