"""The commands that look into runs and sessions: why, compare, explain and search."""

from pathlib import Path

import click

from . import notices, options

_format = click.option(
    "--format",
    "layout",
    type=click.Choice(["text", "json"]),
    default="text",
    show_default=True,
    help="JSON has every column and row, with nothing shortened for the screen.",
)


@click.command()
@click.argument("run")
@options.directory
@_format
@options.warehouse_dir
def why(run: str, directory: Path, layout: str, warehouse_dir: Path | None) -> None:
    """Say why RUN's sessions failed and its answers missed, with examples.

    Any part of a run's name will do, if it fits only that run.
    """
    from tracemart.reports.why import describe_failures, summary
    from tracemart.warehouse.failure_facts import failure_facts
    from tracemart.warehouse.lookup import find_run
    from tracemart.warehouse.reader import Warehouse

    with Warehouse.find(directory, warehouse_dir).connect(needs=["cause_rates"]) as connection:
        facts = failure_facts(connection, find_run(connection, run))
        if layout == "json":
            _print_json({"summary": summary(facts)} | facts)
        else:
            click.echo(describe_failures(facts))
        notices.note_if_sampled(connection)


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


@click.command()
@click.argument("session")
@options.directory
@click.option("--transcript", is_flag=True, help="Show what was said, instead of the spans.")
@options.warehouse_dir
@click.option("--against", metavar="SESSION", help="Show where it parts from this other session.")
@_format
def explain(
    session: str,
    directory: Path,
    transcript: bool,
    warehouse_dir: Path | None,
    against: str | None,
    layout: str,
) -> None:
    """Show a session's findings, patch and scores, its spans, and its diff against the reference.

    SESSION is its id, folder, trace id or task, or RUN/SESSION with any part of the run's name.
    """
    from tracemart.reports.session import explain_session
    from tracemart.reports.session_pair import compare_sessions
    from tracemart.warehouse.lookup import find_session, whole_session
    from tracemart.warehouse.reader import Warehouse

    if transcript and against is not None:
        raise click.UsageError("Give either --transcript or --against.")
    if layout == "json" and against is not None:
        raise click.UsageError("--against has no JSON. Give --format json for each session.")
    needs = ["fct_messages"] if transcript or against is not None else []
    with Warehouse.find(directory, warehouse_dir).connect(needs=needs) as connection:
        found = find_session(connection, session)
        if layout == "json":
            _print_json(whole_session(connection, found))
        elif against is None:
            click.echo(explain_session(connection, found, with_transcript=transcript))
        else:
            click.echo(compare_sessions(connection, found, find_session(connection, against)))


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


def _print_json(value: object) -> None:
    from tracemart.formatting.csv_and_json import to_json

    # As ASCII, no character of a log's can drive the terminal.
    click.echo(to_json(value, ascii_only=True), nl=False)
