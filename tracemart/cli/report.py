"""tracemart report"""

from pathlib import Path

import click

from tracemart.errors import TracemartError
from tracemart.formatting import one_line

from . import options
from .results import current_results


@click.command()
@options.directory
@click.option(
    "--out",
    required=True,
    type=options.PATH,
    metavar="FILE",
    help="A .html file to send, a .md file for a pull request, or a .tex file for a paper.",
)
@click.option(
    "--baseline",
    metavar="RUN",
    multiple=True,
    help="The run to compare its benchmark's others with. By default the one that the settings "
    "name, or else the best. May be repeated.",
)
@click.option("--transcripts", is_flag=True, help="Add the example sessions' whole conversations.")
@options.warehouse_dir
def report(
    directory: Path,
    out: Path,
    baseline: tuple[str, ...],
    transcripts: bool,
    warehouse_dir: Path | None,
) -> None:
    """Write the results as one document.

    It has rankings, comparisons, slices, causes of failure, checks, coverage and the problems with
    the inputs. LaTeX gets the tables of models by projects, and the comparisons. It builds first
    if the inputs have changed.
    """
    from tracemart.build.freshness import UNKNOWN_AGE
    from tracemart.checks.gate import judge
    from tracemart.export.report.contents import Report
    from tracemart.export.report.html import to_html
    from tracemart.export.report.latex import to_latex
    from tracemart.export.report.markdown import to_markdown
    from tracemart.settings.workspace import Workspace
    from tracemart.warehouse.lookup import find_run
    from tracemart.warehouse.reader import Warehouse, require_marts

    writers = {".html": to_html, ".htm": to_html, ".md": to_markdown, ".tex": to_latex}
    if (write := writers.get(out.suffix.lower())) is None:
        raise TracemartError(f"The suffix of {out} names no format. Use .html, .md or .tex.")
    if transcripts and write is to_latex:
        raise TracemartError("LaTeX gets only tables. Use --transcripts with .html or .md.")
    workspace = Workspace.open(directory, warehouse_dir=warehouse_dir)
    with current_results(Warehouse(workspace.warehouse), workspace) as (connection, has_inputs):
        require_marts(connection, ["run_rankings"])
        baselines = [find_run(connection, name) for name in baseline]
        title = f"Evaluation report: {workspace.root.name}"
        checks = judge(connection, workspace, has_inputs)
        warning = None if has_inputs else UNKNOWN_AGE
        contents = Report(
            connection, title, workspace.settings, checks, warning, baselines, transcripts
        )
        options.write_file(out, write(contents))
    click.echo(one_line(f"Wrote {out}."))
