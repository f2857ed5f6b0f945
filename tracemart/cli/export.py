"""tracemart export"""

from pathlib import Path

import click

from tracemart.terminal import one_line, plural

from . import notices, options


@click.command()
@options.directory
@click.option("--out", required=True, type=options.PATH, metavar="FOLDER", help="Where to write.")
@options.warehouse_dir
def export(directory: Path, out: Path, warehouse_dir: Path | None) -> None:
    """Write the results as CSV and JSON report files.

    They cover each answer, accuracy, success, retries, errors, trajectories and path diversity,
    under the marts' column names.
    """
    from tracemart.export.report_files import export_reports
    from tracemart.warehouse.reader import Warehouse

    with Warehouse.find(directory, warehouse_dir).connect() as connection:
        files = export_reports(connection, out)
        notices.note_if_sampled(connection)
    click.echo(f"Wrote {plural(len(files), 'file')} to {one_line(str(out))}:")
    click.echo("\n".join(f"  {file.name}" for file in files))
