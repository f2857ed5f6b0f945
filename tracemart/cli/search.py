"""tracemart search"""

from pathlib import Path

import click

from . import notices, options


@click.command()
@click.argument("text")
@options.directory
@click.option("--run", default="", help="Search only the runs whose name holds this.")
@click.option(
    "--limit",
    type=click.IntRange(1, 10**9),
    default=50,
    show_default=True,
    help="The most to show.",
)
@options.warehouse_dir
def search(text: str, directory: Path, run: str, limit: int, warehouse_dir: Path | None) -> None:
    """Find TEXT in what was said: messages, tool calls, and other spans' input and output.

    TEXT is taken as it is, with no wildcards, and letter case doesn't matter.
    """
    from tracemart.reports import transcript
    from tracemart.warehouse.lookup import find_runs
    from tracemart.warehouse.reader import Warehouse

    if not text.strip():
        raise click.UsageError("Give some text to look for.")
    if not text.isprintable():  # bytes that the terminal's encoding doesn't have
        text = text.encode(errors="replace").decode()
    with Warehouse.find(directory, warehouse_dir).connect(needs=["fct_messages"]) as connection:
        runs = find_runs(connection, run)
        click.echo(transcript.search(connection, text, runs, limit))
        notices.note_if_sampled(connection)
