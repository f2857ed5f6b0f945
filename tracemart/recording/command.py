"""Run the agent's command, with environment variables that send its spans to the receiver."""

import os
import signal
import subprocess
from collections.abc import Sequence

from tracemart.errors import TracemartError

from .receiver import LOGS_PATH, TRACES_PATH

# These hold unless the user has set them. The SDKs' own defaults drop spans once 2,048 are waiting.
# They send 512 at a time, and Python's exporter drops a batch of more than 64 MiB.
_DEFAULTS = {
    "OTEL_BSP_MAX_QUEUE_SIZE": "262144",
    "OTEL_BLRP_MAX_QUEUE_SIZE": "262144",
    "OTEL_BSP_MAX_EXPORT_BATCH_SIZE": "32",
    "OTEL_BLRP_MAX_EXPORT_BATCH_SIZE": "32",
}
# Each is 128 by default, and OpenInference takes two or more attributes for every message.
_GENERAL_LIMIT = "OTEL_ATTRIBUTE_COUNT_LIMIT"
_ATTRIBUTE_LIMITS = (
    *(_GENERAL_LIMIT, "OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT", "OTEL_EVENT_ATTRIBUTE_COUNT_LIMIT"),
    "OTEL_LOGRECORD_ATTRIBUTE_COUNT_LIMIT",
)
_LIMITS = (*_ATTRIBUTE_LIMITS, "OTEL_SPAN_EVENT_COUNT_LIMIT")
_NO_LIMIT = "1000000"


def has_own_limits() -> bool:
    return any(name in os.environ for name in _LIMITS)


def agent_variables(port: int) -> dict[str, str]:
    """Return the variables to add to an agent's environment."""
    # A limit for spans or events would outrank the user's general one.
    is_general = _GENERAL_LIMIT in os.environ
    limits = (name for name in _LIMITS if not (is_general and name in _ATTRIBUTE_LIMITS))
    defaults = _DEFAULTS | dict.fromkeys(limits, _NO_LIMIT)
    variables = {name: os.environ.get(name, value) for name, value in defaults.items()}
    return variables | _endpoints(port)


def _endpoints(port: int) -> dict[str, str]:
    address = f"http://127.0.0.1:{port}"
    return {
        "OTEL_TRACES_EXPORTER": "otlp",
        "OTEL_LOGS_EXPORTER": "otlp",
        "OTEL_EXPORTER_OTLP_ENDPOINT": address,
        "OTEL_EXPORTER_OTLP_LOGS_ENDPOINT": address + LOGS_PATH,
        "OTEL_EXPORTER_OTLP_LOGS_PROTOCOL": "http/protobuf",
        "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT": address + TRACES_PATH,
        "OTEL_EXPORTER_OTLP_PROTOCOL": "http/protobuf",
        "OTEL_EXPORTER_OTLP_TRACES_PROTOCOL": "http/protobuf",
        # phoenix.otel.register() puts its gRPC port into this address, and then uses HTTP only if
        # the path is that of traces.
        "PHOENIX_COLLECTOR_ENDPOINT": address + TRACES_PATH,
        "PHOENIX_GRPC_PORT": str(port),
    }


def run(command: Sequence[str], port: int) -> int:
    """Run a command. Return its exit code, or minus the number of the signal that ended it."""
    unproxied = os.environ.get("no_proxy") or os.environ.get("NO_PROXY")
    unproxied = "*" if unproxied == "*" else ",".join(filter(None, [unproxied, "127.0.0.1"]))
    environment = dict(os.environ) | agent_variables(port)
    environment |= {"no_proxy": unproxied, "NO_PROXY": unproxied}
    # The terminal sends Ctrl+C to the command too, which may then export its last spans.
    signal.signal(signal.SIGINT, lambda *_: None)
    try:
        process = subprocess.Popen(command, env=environment)
    except OSError as error:
        message = f"Can't run {command[0]} ({error.strerror}). Check what follows the --."
        raise TracemartError(message) from error
    signal.signal(signal.SIGTERM, lambda *_: process.terminate())
    return process.wait()
