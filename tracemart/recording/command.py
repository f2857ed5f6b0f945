"""Run a command so that its spans come to the receiver."""

import os
import signal
import subprocess
from collections.abc import Sequence

from tracemart.errors import TracemartError

from .receiver import TRACES_PATH

# These hold unless the user has set them. The SDKs' own defaults drop spans once 2,048 are waiting,
# and send 512 at a time, which with long prompts is more than a request may hold.
_DEFAULTS = {"OTEL_BSP_MAX_QUEUE_SIZE": "262144", "OTEL_BSP_MAX_EXPORT_BATCH_SIZE": "128"}


def endpoint_variables(port: int) -> dict[str, str]:
    address = f"http://127.0.0.1:{port}"
    return {
        "OTEL_TRACES_EXPORTER": "otlp",
        "OTEL_EXPORTER_OTLP_ENDPOINT": address,
        "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT": address + TRACES_PATH,
        "OTEL_EXPORTER_OTLP_PROTOCOL": "http/protobuf",
        "OTEL_EXPORTER_OTLP_TRACES_PROTOCOL": "http/protobuf",
        # phoenix.otel.register() puts its gRPC port into this address, and then uses HTTP only if
        # the path is that of traces.
        "PHOENIX_COLLECTOR_ENDPOINT": address + TRACES_PATH,
        "PHOENIX_GRPC_PORT": str(port),
    }


def run(command: Sequence[str], port: int) -> int:
    """Returns its exit code as a shell would give it."""
    unproxied = os.environ.get("no_proxy") or os.environ.get("NO_PROXY")
    unproxied = "*" if unproxied == "*" else ",".join(filter(None, [unproxied, "127.0.0.1"]))
    environment = _DEFAULTS | dict(os.environ) | endpoint_variables(port)
    environment |= {"no_proxy": unproxied, "NO_PROXY": unproxied}
    # The terminal sends Ctrl+C to the command too, which may then export its last spans.
    signal.signal(signal.SIGINT, lambda *_: None)
    try:
        process = subprocess.Popen(command, env=environment)
    except OSError as error:
        message = f"Can't run {command[0]} ({error.strerror}). Check what follows the --."
        raise TracemartError(message) from error
    signal.signal(signal.SIGTERM, lambda *_: process.terminate())
    code = process.wait()
    return code if code >= 0 else 128 - code
