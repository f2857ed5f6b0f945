"""tracemart init"""

from pathlib import Path

import click

from tracemart.formatting import one_line

from . import options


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
    from tracemart.reports.inputs import describe_inputs
    from tracemart.settings.user_state import remember_own_project
    from tracemart.settings.workspace import Workspace

    workspace = Workspace.open(directory)
    files = missing_files(workspace.root)
    try:
        click.echo(describe_inputs(preview(workspace)))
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
