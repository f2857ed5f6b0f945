"""The commands that need an up-to-date warehouse: check, report and export."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from tracemart.errors import TracemartError
from tracemart.formatting import one_line, plural, table

from . import notices, options

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

    from tracemart.settings.workspace import Workspace
    from tracemart.warehouse.reader import Warehouse


_EXAMPLE_RULES = """\
checks:
  - {metric: answer_accuracy.accuracy_over_all_tasks, min: 0.3}
  - {min_coverage: 0.95}
  - {run: candidate, no_regression_against: baseline}"""


@click.command(epilog=f"\b\nExample:\n{_EXAMPLE_RULES}")
@options.directory
@click.option("--markdown", type=options.PATH, metavar="FILE", help="Also write a Markdown report.")
@click.option("--junit", type=options.PATH, metavar="FILE", help="Also write JUnit XML.")
@options.warehouse_dir
def check(
    directory: Path, markdown: Path | None, junit: Path | None, warehouse_dir: Path | None
) -> None:
    """Hold the results to the rules in tracemart.yml.

    It builds first if the inputs have changed. Exits 1 if any rule fails, as one does that matches
    no data. Where a run was recorded several times, its newest recording must also pass alone.
    """
    from tracemart.build.freshness import UNKNOWN_AGE
    from tracemart.checks.gate import judge
    from tracemart.checks.reports import to_junit, to_markdown
    from tracemart.checks.rules import OUTCOME_HEADER
    from tracemart.settings.workspace import Workspace
    from tracemart.warehouse.reader import Warehouse

    workspace = Workspace.open(directory, warehouse_dir=warehouse_dir)
    if not workspace.settings.checks:
        raise TracemartError(f"There are no rules. Add some to tracemart.yml:\n{_EXAMPLE_RULES}")
    with _current_results(Warehouse(workspace.warehouse), workspace) as (connection, has_inputs):
        outcomes, notes = judge(connection, workspace, has_inputs)
        click.echo(table(OUTCOME_HEADER, (outcome.as_row() for outcome in outcomes)))
        failures = sum(not outcome.passed for outcome in outcomes)
        total = f"Checks passed: {len(outcomes) - failures} of {len(outcomes)}"
        click.echo("\n".join(["", *map(one_line, notes), total]))
        notes = notes if has_inputs else [UNKNOWN_AGE, *notes]
        for file, render in ((markdown, to_markdown), (junit, to_junit)):
            if file:
                options.write_file(file, render(outcomes, notes))
    if failures:
        raise SystemExit(1)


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
    "name, or else the best that has at least half as many judged tasks as any other. May be "
    "repeated.",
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

    It has rankings, comparisons, slices, retries, paths, causes of failure, checks, coverage and
    the problems with the inputs. LaTeX gets the tables of models by projects, and the comparisons.
    It builds first if the inputs have changed.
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
    with _current_results(Warehouse(workspace.warehouse), workspace) as (connection, has_inputs):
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


@click.command()
@options.directory
@click.option("--out", required=True, type=options.PATH, metavar="FOLDER", help="Where to write.")
@click.option(
    "--transcripts",
    is_flag=True,
    help="Also write every conversation to FOLDER/transcripts, as Parquet for Inspect Scout.",
)
@options.warehouse_dir
def export(directory: Path, out: Path, transcripts: bool, warehouse_dir: Path | None) -> None:
    """Write the results as CSV and JSON report files.

    They cover each answer, accuracy, success, retries, errors, trajectories and path diversity,
    under the marts' column names. It builds first if the inputs have changed.
    """
    from tracemart.export.report_files import export_reports
    from tracemart.export.transcripts import FOLDER_NAME, export_transcripts
    from tracemart.settings.workspace import WAREHOUSE_FILE, Workspace
    from tracemart.warehouse.reader import Warehouse

    if directory.is_file():
        is_in_place = directory.name == WAREHOUSE_FILE
        folder = directory.parent
        workspace = Workspace.open(folder, warehouse_dir=folder) if is_in_place else None
    else:
        workspace = Workspace.open(directory, warehouse_dir=warehouse_dir)
    with _current_results(Warehouse.find(directory, warehouse_dir), workspace) as (connection, _):
        count = export_transcripts(connection, out) if transcripts else 0
        files = export_reports(connection, out)
        notices.note_if_sampled(connection)
    click.echo(f"Wrote {plural(len(files), 'file')} to {one_line(str(out))}:")
    click.echo("\n".join(f"  {file.name}" for file in files))
    if transcripts:
        click.echo(f"Wrote {plural(count, 'transcript')} to {one_line(str(out / FOLDER_NAME))}.")


@contextmanager
def _current_results(
    warehouse: "Warehouse", workspace: "Workspace | None"
) -> Iterator[tuple["DuckDBPyConnection", bool]]:
    """Build if need be, and yield a connection and whether the inputs were there to check.

    Files that are written meanwhile get no more permissions than the warehouse has.
    """
    from tracemart.build.freshness import UNKNOWN_AGE, Freshness, bring_up_to_date
    from tracemart.warehouse.permissions import bits_withheld_by, withholding

    was_there = warehouse.file.exists()
    has_inputs, rebuilt = bring_up_to_date(workspace) if workspace else Freshness(has_inputs=False)
    if not has_inputs:
        notices.warn(UNKNOWN_AGE)
    if rebuilt:
        changes = f": {rebuilt.changes}" if rebuilt.changes else ""
        state = "out of date, and was built again" if was_there else "missing, and was built"
        click.echo(one_line(f"The warehouse was {state}{changes}."), err=True)
        for warning in rebuilt.warnings:
            notices.warn(warning)
    with withholding(bits_withheld_by(warehouse.file)), warehouse.connect() as connection:
        yield connection, has_inputs
