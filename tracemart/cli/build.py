"""tracemart build"""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from math import inf
from pathlib import Path
from typing import TYPE_CHECKING

import click

from tracemart.errors import TracemartError
from tracemart.formatting import one_line, short_path, table

from . import notices, options
from .phoenix import push_after_build

if TYPE_CHECKING:
    from tracemart.settings.workspace import HistoryTakes, Workspace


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
@click.option("--dry-run", is_flag=True, help="Only show each file's format, run and columns.")
@click.option("--full-refresh", is_flag=True, help="Read every file again. History is kept.")
@click.option("--no-push", is_flag=True, help="Don't push to the Phoenix that the settings name.")
@click.option("--watch", is_flag=True, help="Build again whenever the inputs change, until Ctrl+C.")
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
    watch: bool,
    strict: bool,
) -> None:
    """Build DIR/tracemart.duckdb and print the headline results.

    Answers, ground truth, traces and references are found anywhere under DIR, by name and
    content. No settings are needed; DIR/tracemart.yml is read if it exists.
    """
    from tracemart.ingest import tune_garbage_collection

    tune_garbage_collection()
    from tracemart.settings.workspace import Workspace

    open_workspace = partial(
        Workspace.open, directory, warehouse_dir=warehouse_dir, truth=truth, references=reference
    )
    workspace = open_workspace()
    reads_from_cluster = _is_on_spark(workspace, engine) and workspace.settings.spark.inputs
    if (dry_run or watch) and reads_from_cluster:
        option = "--dry-run" if dry_run else "--watch"
        raise click.UsageError(
            f"{option} can't read spark.inputs. Try it on a copy of a few files."
        )
    if watch and (dry_run or strict):
        raise click.UsageError("--watch goes with neither --dry-run nor --strict.")
    if dry_run:
        _preview(workspace)
    elif watch:
        _watch(open_workspace, engine, full_refresh, no_push)
    else:
        _build(workspace, engine, full_refresh, no_push, strict)


def _is_on_spark(workspace: "Workspace", engine: str | None) -> bool:
    return (engine or workspace.settings.engine) == "spark"


def _preview(workspace: "Workspace") -> None:
    from tracemart.build.pipeline import preview
    from tracemart.formatting.problems import SHOWN_PROBLEMS, describe_problems
    from tracemart.formatting.readings import describe_readings

    files, problems = preview(workspace)
    rows = (
        (row["path"], row["format"] or "(not read)", row["runs"] or "", row["datasets"] or "")
        for row in files
    )
    click.echo(table(["File", "Format", "Run", "Dataset"], rows))
    for section in describe_readings(files):
        click.echo(f"\n{section}")
    if problems:
        click.echo(f"\n{describe_problems(problems[:SHOWN_PROBLEMS], len(problems))}")


def _watch(
    open_workspace: Callable[[], "Workspace"], engine: str | None, full_refresh: bool, no_push: bool
) -> None:
    from tracemart.build.watching import SETTLED_AFTER_SECONDS, Watcher

    def build_again(history_takes: "HistoryTakes", full_refresh: bool = False) -> None:
        try:
            workspace = replace(open_workspace(), history_takes=history_takes)
            _build(workspace, engine, full_refresh, no_push, strict=False)
        except TracemartError as error:
            notices.show_error(error)

    watcher, is_settled = Watcher(open_workspace), True
    with suppress(KeyboardInterrupt):
        build_again("no runs", full_refresh)
        is_settled = False
        while True:
            click.echo(f"\n[{time.strftime('%H:%M:%S')}] Watching for changes. Ctrl+C stops.\n")
            is_settled = not watcher.wait_for_change(inf if is_settled else SETTLED_AFTER_SECONDS)
            build_again("complete runs" if is_settled else "no runs")
    with suppress(KeyboardInterrupt):
        if not is_settled and not watcher.has_changed():
            build_again("complete runs")
    click.echo(
        "\nThe history has only the runs that were complete. A plain build enters the others."
    )


def _build(
    workspace: "Workspace", engine: str | None, full_refresh: bool, no_push: bool, strict: bool
) -> None:
    from tracemart.build import pipeline as building
    from tracemart.reports.summary import summarize
    from tracemart.warehouse.problems import count_problems
    from tracemart.warehouse.reader import Warehouse, sample_note

    if _is_on_spark(workspace, engine):
        from tracemart.spark.build import build as build_on_spark

        result = build_on_spark(workspace)
    else:
        result = building.build(workspace, full_refresh=full_refresh)
    with Warehouse(workspace.warehouse).connect() as connection:
        click.echo(summarize(connection, workspace.settings.answers.counted_attempt))
        if note := sample_note(connection):
            click.echo(f"\n{note}")
        has_problems = count_problems(connection) > 0
    for warning in result.warnings:
        notices.warn(warning, after_gap=True)
    shown = short_path(workspace.warehouse)
    done = f"Built {shown}: {result.changes}." if result.changes else f"{shown} is up to date."
    click.echo(f"\n{one_line(done)}")
    if strict and has_problems:
        options.fail_strictly()
    if workspace.settings.phoenix.endpoint and not no_push:
        push_after_build(workspace)
