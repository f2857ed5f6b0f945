"""The commands that set up a workspace: init and demo."""

from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tracemart.errors import TracemartError
from tracemart.formatting import one_line, table

from . import options

if TYPE_CHECKING:
    from tracemart.project.layout import UserProject
    from tracemart.settings.workspace import Workspace

_MOST_LINES = 40


@click.command()
@options.directory
def init(directory: Path) -> None:
    """Add settings, and a dbt project for your own models.

    It first says what DIR holds. If DIR has a dbt project already, it adds tracemart to that, and
    prints the lines for you to add. No file of yours is changed. Run it again to restore what is
    missing.
    """
    from tracemart.project.additions import is_existing_project

    place = "here" if directory.resolve() == Path.cwd().resolve() else f"in {directory}"
    if is_existing_project(directory.resolve()):
        _add_to_project(directory.resolve(), place)
    else:
        _start_project(directory, place)


def _start_project(directory: Path, place: str) -> None:
    from tracemart.project.layout import PROJECT_FILE
    from tracemart.project.starter import missing_files, write_files
    from tracemart.project.vetting import why_not_plain
    from tracemart.settings.user_state import remember_own_project
    from tracemart.settings.workspace import Workspace

    workspace = Workspace.open(directory)
    files = missing_files(workspace.root)
    _show_inputs(workspace)
    project = write_files(workspace.root, files)
    # Code that was in the folder before is not the user's just because they ran this.
    if PROJECT_FILE in files and not why_not_plain(project):
        remember_own_project(project.root)
    _install(project, list(files))
    click.echo(one_line(f"Next, run `dbt build` or `tracemart build` {place}."))
    if project.models:
        click.echo(one_line(f"For a metric of your own, add a SQL file to {project.models}/."))


def _add_to_project(root: Path, place: str) -> None:
    from tracemart.project.additions import missing_files, missing_lines
    from tracemart.project.starter import write_files
    from tracemart.settings.workspace import Workspace

    files = missing_files(root)
    project = write_files(root, files)
    workspace = Workspace.open(root)
    _show_inputs(workspace)
    _install(project, list(files))
    click.echo(one_line(f"Runs are read from {workspace.root}: see 'workspace' in tracemart.yml."))
    additions = list(missing_lines(project))
    for file, keys, lines in additions:
        where = f"under {' > '.join(keys)}" if keys else "at the end"
        click.echo(f"\n{one_line(f'In {file}, add {where}:')}\n{lines}", nl=False)
    first = "\nThen" if additions else "Next,"
    click.echo(f"{first} {one_line(f'run `dbt build` {place}. Your models can ref() any mart.')}")


def _show_inputs(workspace: "Workspace") -> None:
    from tracemart.build.ingestion import NoResults
    from tracemart.build.pipeline import preview
    from tracemart.settings.loading import settings_file

    if set(workspace.root.glob("[!.]*")) <= {settings_file(workspace.root)}:
        return click.echo(one_line(f"{workspace.root} holds no runs yet."))
    try:
        click.echo(_describe_inputs(preview(workspace)[0]))
    except NoResults as nothing:
        click.echo("\n".join(map(one_line, str(nothing).splitlines())))


def _install(project: "UserProject", written: list[str]) -> None:
    from tracemart.project.package import install_package

    if install_package(project):
        written = [*written, "tracemart's dbt package"]
    click.echo(f"\nWrote {one_line(', '.join(written))}." if written else "\nNothing was missing.")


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
