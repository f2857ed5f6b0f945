"""tracemart explain"""

from pathlib import Path

import click

from . import options


@click.command()
@click.argument("session")
@options.directory
@click.option("--transcript", is_flag=True, help="Show what was said, instead of the spans.")
@options.warehouse_dir
@click.option("--against", metavar="SESSION", help="Show where it parts from this other session.")
def explain(
    session: str,
    directory: Path,
    transcript: bool,
    warehouse_dir: Path | None,
    against: str | None,
) -> None:
    """Show a session's findings and scores, its spans, and its diff against the reference.

    SESSION is its id, folder, trace id or task, or RUN/SESSION with any part of the run's name.
    """
    from tracemart.reports.session import explain_session
    from tracemart.reports.session_pair import compare_sessions
    from tracemart.warehouse.lookup import find_session
    from tracemart.warehouse.reader import Warehouse

    if transcript and against is not None:
        raise click.UsageError("Give either --transcript or --against.")
    needs = ["fct_messages"] if transcript or against is not None else []
    with Warehouse.find(directory, warehouse_dir).connect(needs=needs) as connection:
        found = find_session(connection, session)
        if against is None:
            click.echo(explain_session(connection, found, with_transcript=transcript))
        else:
            click.echo(compare_sessions(connection, found, find_session(connection, against)))
