"""tracemart record"""

import os
import signal
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from tracemart.errors import TracemartError
from tracemart.formatting import one_line, plural, short_path

from . import notices, options

if TYPE_CHECKING:
    from tracemart.recording.store import Store

_LIKELY_CAUSES = """\
  - Its exporter uses gRPC. Use the one for OTLP over HTTP.
  - Its code names an endpoint, which outranks the environment. Leave that out.
  - It sets up no tracing, or it ended before it exported its spans."""


@click.command()
@click.argument("directory", metavar="DIR", type=options.PATH)
@click.argument("command", metavar="[-- COMMAND...]", nargs=-1, type=click.UNPROCESSED)
@click.option(
    "--port", type=click.IntRange(1, 65535), help="The port to listen on. By default, a free one."
)
@click.option(
    "--max-request-mib",
    type=click.IntRange(1),
    default=1024,
    show_default=True,
    metavar="N",
    help="The most that one request may hold, once it is decompressed.",
)
def record(
    directory: Path, command: tuple[str, ...], port: int | None, max_request_mib: int
) -> None:
    """Run an instrumented agent, and save its traces in DIR.

    The agent needs no change: OpenTelemetry's and Phoenix's environment variables point it here.
    Its output and exit code are passed on, but if any spans are lost, the exit code is not 0.
    Without a command, this listens until it is stopped. A folder is a run, so give each version
    of the agent a folder of its own.
    """
    from tracemart.recording.command import has_own_limits, run
    from tracemart.recording.losses import Losses
    from tracemart.recording.receiver import Receiver, listening
    from tracemart.recording.store import Store

    try:
        store = Store(directory)
    except OSError as error:
        message = f"Can't write to {directory} ({error.strerror}). Give another folder."
        raise TracemartError(message) from error
    losses = Losses(reports_dropped=not has_own_limits())
    receiver = Receiver(store, losses, max_request_mib, notices.warn)
    try:
        with listening(receiver, port) as port:
            code = run(command, port) if command else _listen_until_stopped(port)
    except TracemartError:
        store.discard()
        raise
    lost = [*losses.describe(), *_unwritten(store)]
    if code < 0 and -code != signal.SIGINT:
        lost.append(f"Signal {-code} ended the agent, with any spans that it had not yet sent.")
    store.finish(lost)
    _report(store, len(losses.traces), receiver.has_other_signals)
    if lost:
        ending = "The recording is incomplete, and a build reports that as an error."
        notices.show_error(TracemartError("\n".join([ending, *map(one_line, lost)])))
    raise SystemExit(128 - code if code < 0 else code or int(bool(lost)))


def _unwritten(store: "Store") -> list[str]:
    try:
        rescue = store.flush()
    except OSError as error:
        return [f"Can't write to {store.folder}, or to a temporary folder ({error.strerror})."]
    if rescue is None or store.write_error is None:
        return []
    cause = f"Can't write to {store.folder} ({store.write_error.strerror})."
    return [f"{cause} The rest is in {rescue}. Move its files to that folder."]


def _listen_until_stopped(port: int) -> int:
    from tracemart.recording.command import agent_variables

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        click.echo(f"Listening on http://127.0.0.1:{port} until Ctrl+C. Give the agent:", err=True)
        for name, value in agent_variables(port).items():
            click.echo(f"export {name}={value}")
        while True:
            time.sleep(3600)
    return 0


def _report(store: "Store", traces: int, has_other_signals: bool) -> None:
    if store.spans:
        counts = f"{plural(store.spans, 'span')} of {plural(traces, 'trace')}"
        click.echo(one_line(f"Recorded {counts} in {short_path(store.folder)}."), err=True)
    elif os.environ.get("OTEL_SDK_DISABLED", "").lower() == "true":
        notices.warn("No spans arrived, since OTEL_SDK_DISABLED is set.")
    else:
        only = " Only logs or metrics did." if has_other_signals else ""
        notices.warn(f"No spans arrived.{only} The usual causes in an agent are these:")
        click.echo(_LIKELY_CAUSES, err=True)
