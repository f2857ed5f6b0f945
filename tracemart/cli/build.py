"""tracemart build"""

from pathlib import Path

import click

from tracemart.terminal import one_line, short_path, table

from . import options
from .phoenix import push_after_build


@click.command()
@options.directory
@click.option(
    "--truth",
    type=options.EXISTING_FILE,
    multiple=True,
    help="A ground truth file, preferred to any found in DIR. May be repeated.",
)
@click.option(
    "--reference",
    type=options.EXISTING_FILE,
    multiple=True,
    help="A reference trajectory file, preferred to any found in DIR. May be repeated.",
)
@options.warehouse_dir
@click.option(
    "--engine",
    type=click.Choice(["duckdb", "spark"]),
    help="What computes the marts. By default the setting 'engine', or else duckdb.",
)
@click.option("--dry-run", is_flag=True, help="Only show each file's format, run and dataset.")
@click.option("--full-refresh", is_flag=True, help="Read every file again. History is kept.")
@click.option("--no-push", is_flag=True, help="Don't push to the Phoenix that the settings name.")
@options.strict
def build(
    directory: Path,
    truth: tuple[Path, ...],
    reference: tuple[Path, ...],
    warehouse_dir: Path | None,
    engine: str | None,
    dry_run: bool,
    full_refresh: bool,
    no_push: bool,
    strict: bool,
) -> None:
    """Build DIR/tracemart.duckdb and print the headline results.

    Answers, ground truth, traces and references are found anywhere under DIR, by name and
    content. No settings are needed; DIR/tracemart.yml is read if it exists.
    """
    from tracemart.reports.summary import summarize
    from tracemart.warehouse import build as building
    from tracemart.warehouse.reader import Warehouse, sample_note
    from tracemart.workspace import Workspace

    workspace = Workspace.open(
        directory, warehouse_dir=warehouse_dir, truth=truth, references=reference
    )
    is_on_spark = (engine or workspace.settings.engine) == "spark"
    if dry_run and is_on_spark and workspace.settings.spark.inputs:
        raise click.UsageError(
            "--dry-run can't read spark.inputs. Try it on a copy of a few files."
        )
    if dry_run:
        rows = (
            (row["path"], row["format"] or "(not read)", row["runs"] or "", row["datasets"] or "")
            for row in building.preview(workspace)
        )
        click.echo(table(["File", "Format", "Run", "Dataset"], rows))
        return
    if is_on_spark:
        from tracemart.spark.build import build as build_on_spark

        result = build_on_spark(workspace)
    else:
        result = building.build(workspace, full_refresh=full_refresh)
    with Warehouse(workspace.warehouse).connect() as connection:
        click.echo(summarize(connection, workspace.settings.answers.counted_attempt))
        if note := sample_note(connection):
            click.echo(f"\n{note}")
        problems = connection.execute("from ingest_problems where severity != 'info' limit 1")
        has_problems = bool(problems.fetchall())
    for warning in result.warnings:
        click.echo(f"\nWarning: {one_line(warning)}", err=True)
    shown = short_path(workspace.warehouse)
    done = f"Built {shown}: {result.changes}." if result.changes else f"{shown} is up to date."
    click.echo(f"\n{one_line(done)}")
    if strict and has_problems:
        options.fail_strictly()
    if workspace.settings.phoenix.endpoint and not no_push:
        push_after_build(workspace)
