"""tracemart phoenix push and pull"""

import re
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING

import click

from tracemart.errors import TracemartError

from . import notices, options

if TYPE_CHECKING:
    from tracemart.settings.workspace import Workspace

_endpoint = click.option(
    "--endpoint",
    metavar="URL",
    help="Phoenix's address. By default PHOENIX_ENDPOINT, the Phoenix client's other environment "
    "variables, or http://localhost:6006.",
)


@click.group()
def phoenix() -> None:
    """Send evaluations to Arize Phoenix, or fetch its traces.

    If Phoenix needs an API key, put it in PHOENIX_API_KEY, in the environment or in .env.phoenix.
    """


@phoenix.command()
@options.directory
@click.option("--run", multiple=True, help="Only runs with this in their name. May be repeated.")
@click.option("--project", multiple=True, help="Only this project's runs. May be repeated.")
@click.option("--model", multiple=True, help="Only this model's runs. May be repeated.")
@click.option("--no-experiments", is_flag=True, help="Send only traces and their evaluations.")
@_endpoint
@options.warehouse_dir
def push(
    directory: Path,
    run: tuple[str, ...],
    project: tuple[str, ...],
    model: tuple[str, ...],
    no_experiments: bool,
    endpoint: str | None,
    warehouse_dir: Path | None,
) -> None:
    """Send the built warehouse's evaluations, sessions and runs.

    Evaluations go on an answer's own trace where Phoenix has it, and else on one made for it.
    Only what Phoenix lacks is sent, so a push can be repeated, or stopped and run again.
    """
    from tracemart.settings.workspace import Workspace

    workspace = Workspace.open(directory, warehouse_dir=warehouse_dir)
    click.echo(_push(workspace, endpoint, (run, project, model), not no_experiments))


def _moment(context: click.Context, option: click.Parameter, text: str | None) -> datetime | None:
    if text is None:
        return None
    try:
        if ago := re.fullmatch(r"(\d+)([mhd])", text):
            unit = {"m": "minutes", "h": "hours", "d": "days"}[ago[2]]
            return datetime.now(UTC) - timedelta(**{unit: int(ago[1])})
        moment = datetime.fromisoformat(text)
    except (ValueError, OverflowError):
        message = "give a time such as 2026-03-01 or 2026-03-01T14:00, or an age such as 12h or 7d."
        raise click.BadParameter(message) from None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


@phoenix.command()
@options.directory
@click.option("--project", required=True, help="The project's name in Phoenix.")
@click.option(
    "--since",
    metavar="TIME",
    callback=_moment,
    help="Only traces that start then or later: 2026-03-01T14:00 (in UTC), 30m, 12h or 7d.",
)
@click.option("--until", metavar="TIME", callback=_moment, help="Only traces that start earlier.")
@click.option("--name", help="Save them as the run phoenix/PROJECT/NAME, apart from other pulls.")
@_endpoint
@options.warehouse_dir
def pull(
    directory: Path,
    project: str,
    since: datetime | None,
    until: datetime | None,
    name: str | None,
    endpoint: str | None,
    warehouse_dir: Path | None,
) -> None:
    """Save a project's spans and annotations in DIR/phoenix/PROJECT, for `build` to read.

    Spans that an earlier pull saved are not fetched again.
    """
    from tracemart.phoenix import pull as pulling
    from tracemart.phoenix.endpoint import find_endpoint
    from tracemart.settings.workspace import Workspace

    if since and until and since >= until:
        raise click.UsageError("--since must be earlier than --until.")
    workspace = Workspace.open(directory, warehouse_dir=warehouse_dir)
    server = find_endpoint(endpoint, workspace.settings.phoenix.endpoint)
    period = pulling.Period(since, until)
    click.echo(pulling.describe_pull(pulling.pull(workspace, server, project, period, name)))


def push_after_build(workspace: "Workspace") -> None:
    """Push to Phoenix, and only warn of a failure, since the warehouse is already published."""
    try:
        click.echo(f"\n{_push(workspace, is_asked_for=False)}")
    except Exception as error:
        cause = str(error) if isinstance(error, TracemartError) else f"{error!r}."
        message = f"Evaluations were not all logged. {cause} The next build or push catches up."
        notices.warn(message, after_gap=True)


def _push(
    workspace: "Workspace",
    endpoint: str | None = None,
    filters: tuple[tuple[str, ...], ...] = (),
    with_experiments: bool = True,
    is_asked_for: bool = True,
) -> str:
    from dataclasses import replace

    from tracemart.phoenix import push as pushing
    from tracemart.phoenix.endpoint import find_endpoint
    from tracemart.phoenix.marts import Selection
    from tracemart.warehouse.reader import Warehouse

    settings = workspace.settings.phoenix
    settings = replace(settings, experiments=settings.experiments and with_experiments)
    server = find_endpoint(endpoint, settings.endpoint, needs_address=not is_asked_for)
    warehouse = Warehouse(workspace.warehouse)
    return pushing.describe_push(pushing.push(warehouse, server, settings, Selection(*filters)))
