"""tracemart record"""

import os
import signal
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from tracemart.errors import TracemartError
from tracemart.terminal import one_line, plural, short_path

from . import notices, options

if TYPE_CHECKING:
    from tracemart.recording.receiver import Receiver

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
    default=20,
    show_default=True,
    metavar="N",
    help="The most that one request may hold, once it is decompressed.",
)
def record(
    directory: Path, command: tuple[str, ...], port: int | None, max_request_mib: int
) -> None:
    """Run an instrumented agent, and save its traces in DIR.

    The agent needs no change: OpenTelemetry's and Phoenix's environment variables point it here.
    Its output and exit code are passed on. Without a command, this listens until it is stopped.
    A folder is a run, so give each version of the agent a folder of its own.
    """
    from tracemart.recording.command import run
    from tracemart.recording.receiver import Receiver
    from tracemart.recording.server import listening
    from tracemart.recording.store import Store

    _require_writable(directory)
    receiver = Receiver(Store(directory), max_request_mib, notices.warn)
    with listening(receiver, port) as port:
        code = run(command, port) if command else _listen_until_stopped(port)
    _report(receiver)
    raise SystemExit(code)


def _require_writable(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder, prefix=".").close()
    except OSError as error:
        message = f"Can't write to {folder} ({error.strerror}). Give another folder."
        raise TracemartError(message) from error


def _listen_until_stopped(port: int) -> int:
    from tracemart.recording.command import endpoint_variables

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        click.echo(f"Listening on http://127.0.0.1:{port} until Ctrl+C. Give the agent:", err=True)
        for name, value in endpoint_variables(port).items():
            click.echo(f"export {name}={value}")
        while True:
            time.sleep(3600)
    return 0


def _report(receiver: "Receiver") -> None:
    store = receiver.store
    if store.spans:
        counts = f"{plural(store.spans, 'span')} of {plural(store.traces, 'trace')}"
        click.echo(one_line(f"Recorded {counts} in {short_path(store.folder)}."), err=True)
    elif os.environ.get("OTEL_SDK_DISABLED", "").lower() == "true":
        notices.warn("No spans arrived, since OTEL_SDK_DISABLED is set.")
    else:
        only = " Only logs or metrics did, which are not kept." if receiver.other_signals else ""
        notices.warn(f"No spans arrived.{only} The usual causes in an agent are these:")
        click.echo(_LIKELY_CAUSES, err=True)
    if receiver.refused_requests:
        notices.warn(
            f"Spans may be missing: {plural(receiver.refused_requests, 'request')} refused."
        )
    if receiver.rejected_spans:
        notices.warn(f"Left out {plural(receiver.rejected_spans, 'span')} without a valid id.")
