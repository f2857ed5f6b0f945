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
@click.option("--score", metavar="NAME", help="Compare this score, or a measure such as cost_usd.")
@click.option("--by", "attribute", metavar="ATTRIBUTE", help="Compare within each of its values.")
def compare(
    run_a: str,
    run_b: str,
    directory: Path,
    tasks: int,
    warehouse_dir: Path | None,
    score: str | None,
    attribute: str | None,
) -> None:
    """Say whether RUN_A is really better than RUN_B, and what else changed.

    Any part of a run's name will do, if it fits only that run. The two may be of different
    projects.
    """
    from tracemart.reports.comparison import describe_comparison, describe_slices
    from tracemart.warehouse.lookup import find_run
    from tracemart.warehouse.reader import Warehouse
    from tracemart.warehouse.run_pair import RunPair

    needs = [] if score is None and attribute is None else ["fct_measures", "fct_slices"]
    with Warehouse.find(directory, warehouse_dir).connect(needs=needs) as connection:
        pair = RunPair(connection, find_run(connection, run_a), find_run(connection, run_b))
        if attribute is None:
            click.echo(describe_comparison(pair, score, tasks))
        else:
            click.echo(describe_slices(pair, attribute, score))
