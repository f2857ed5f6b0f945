"""tracemart export"""

from pathlib import Path

import click

from tracemart.formatting import one_line, plural

from . import notices, options
from .results import current_results


@click.command()
@options.directory
@click.option("--out", required=True, type=options.PATH, metavar="FOLDER", help="Where to write.")
@options.warehouse_dir
def export(directory: Path, out: Path, warehouse_dir: Path | None) -> None:
    """Write the results as CSV and JSON report files.

    They cover each answer, accuracy, success, retries, errors, trajectories and path diversity,
    under the marts' column names. It builds first if the inputs have changed.
    """
    from tracemart.export.report_files import export_reports
    from tracemart.settings.workspace import WAREHOUSE_FILE, Workspace
    from tracemart.warehouse.reader import Warehouse

    if directory.is_file():
        is_in_place = directory.name == WAREHOUSE_FILE
        folder = directory.parent
        workspace = Workspace.open(folder, warehouse_dir=folder) if is_in_place else None
    else:
        workspace = Workspace.open(directory, warehouse_dir=warehouse_dir)
    with current_results(Warehouse.find(directory, warehouse_dir), workspace) as (connection, _):
        files = export_reports(connection, out)
        notices.note_if_sampled(connection)
    click.echo(f"Wrote {plural(len(files), 'file')} to {one_line(str(out))}:")
    click.echo("\n".join(f"  {file.name}" for file in files))
