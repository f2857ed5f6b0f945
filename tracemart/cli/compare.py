"""tracemart compare"""

from pathlib import Path

import click

from . import options


@click.command()
@click.argument("run_a")
@click.argument("run_b")
@options.directory
@click.option(
    "--tasks",
    type=click.IntRange(min=0),
    default=10,
    show_default=True,
    help="How many flipped tasks to list each way.",
)
@options.warehouse_dir
def compare(
    run_a: str, run_b: str, directory: Path, tasks: int, warehouse_dir: Path | None
) -> None:
    """Say whether RUN_A is really better than RUN_B.

    Any part of a run's name will do, if it fits only that run.
    """
    from tracemart.reports.comparison import describe_comparison
    from tracemart.warehouse.lookup import find_comparison, find_run
    from tracemart.warehouse.reader import Warehouse

    with Warehouse.find(directory, warehouse_dir).connect() as connection:
        row = find_comparison(connection, find_run(connection, run_a), find_run(connection, run_b))
        click.echo(describe_comparison(connection, row, tasks))
