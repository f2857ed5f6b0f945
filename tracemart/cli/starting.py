"""The commands that set up a workspace: init and demo."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import click

from tracemart.errors import TracemartError
from tracemart.formatting import one_line, table

from . import options

_MOST_LINES = 40


@click.command()
@options.directory
def init(directory: Path) -> None:
    """Add settings, and a dbt project for your own models.

    It first says what DIR holds. No file of yours is overwritten. Run it again to restore what is
    missing.
    """
    from tracemart.build.ingestion import NoResults
    from tracemart.build.pipeline import preview
    from tracemart.project.layout import PROJECT_FILE
    from tracemart.project.package import install_package
    from tracemart.project.starter import missing_files, write_files
    from tracemart.project.vetting import why_not_plain
    from tracemart.settings.user_state import remember_own_project
    from tracemart.settings.workspace import Workspace

    workspace = Workspace.open(directory)
    files = missing_files(workspace.root)
    try:
        click.echo(_describe_inputs(preview(workspace)[0]))
    except NoResults as nothing:
        click.echo("\n".join(map(one_line, str(nothing).splitlines())))
    project = write_files(workspace.root, files)
    # Code that was in the folder before is not the user's just because they ran this.
    if PROJECT_FILE in files and not why_not_plain(project):
        remember_own_project(project.root)
    written = [*files, "tracemart's dbt package"] if install_package(project) else list(files)
    click.echo(f"\nWrote {', '.join(written)}." if written else "\nNothing was missing.")
    place = "here" if workspace.root == Path.cwd().resolve() else f"in {directory}"
    click.echo(one_line(f"Next, run `dbt build` or `tracemart build` {place}."))
    if project.models:
        click.echo(one_line(f"For a metric of your own, add a SQL file to {project.models}/."))


def _describe_inputs(files: list[dict[str, Any]]) -> str:
    """`files` are rows of `input_files`. Those of one format, run and dataset share a line."""
    groups = defaultdict(list)
    for file in files:
        key = file["format"] or "(not read)", file["runs"] or "", file["datasets"] or ""
        groups[key].append(file["path"])
    lines = [
        (first + (f" and {len(rest):,} more" if rest else ""), *key)
        for key, (first, *rest) in groups.items()
    ]
    text = table(["Found", "Format", "Run", "Dataset"], lines[:_MOST_LINES])
    if len(lines) > _MOST_LINES:
        text += "\n… `tracemart build --dry-run` lists every file."
    return text


@click.command()
@click.argument("directory", metavar="DIR", type=options.PATH)
def demo(directory: Path) -> None:
    """Write a synthetic workspace to try. DIR is a new or empty folder."""
    from tracemart.demo import write_demo

    try:
        if directory.exists() and any(directory.iterdir()):
            raise TracemartError(f"{directory} is not empty. Give a new folder.")
        write_demo(directory)
    except OSError as error:
        raise TracemartError(f"Can't write {directory} ({error.strerror}). Try another.") from error
    click.echo(one_line(f"Wrote a synthetic workspace. Next: tracemart build {directory}"))
