"""tracemart why"""

from pathlib import Path

import click

from . import notices, options


@click.command()
@click.argument("run")
@options.directory
@options.warehouse_dir
def why(run: str, directory: Path, warehouse_dir: Path | None) -> None:
    """Say why RUN's sessions failed and its answers missed, with examples.

    Any part of a run's name will do, if it fits only that run.
    """
    from tracemart.reports.causes import explain_run
    from tracemart.warehouse.lookup import find_run
    from tracemart.warehouse.reader import Warehouse

    with Warehouse.find(directory, warehouse_dir).connect(needs=["cause_rates"]) as connection:
        click.echo(explain_run(connection, find_run(connection, run)))
        notices.note_if_sampled(connection)
