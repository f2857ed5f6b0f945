"""tracemart explain"""

from pathlib import Path

import click

from . import options


@click.command()
@click.argument("session")
@options.directory
@options.warehouse_dir
def explain(session: str, directory: Path, warehouse_dir: Path | None) -> None:
    """Show a session's spans, and its diff against the reference.

    SESSION is its id, folder, trace id or task, or RUN/SESSION with any part of the run's name.
    """
    from tracemart.reports.session import explain_session
    from tracemart.warehouse.lookup import find_session
    from tracemart.warehouse.reader import Warehouse

    with Warehouse.find(directory, warehouse_dir).connect() as connection:
        click.echo(explain_session(connection, find_session(connection, session)))
