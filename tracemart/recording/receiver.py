"""The OTLP/HTTP receiver. Its replies follow https://opentelemetry.io/docs/specs/otlp/."""

import socket
import threading
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import uvicorn
from google.protobuf import json_format
from google.protobuf.message import Message
from google.rpc.status_pb2 import Status
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceResponse
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from tracemart.errors import TracemartError

from .exports import JSON, PROTOBUF, Signal, read_export
from .losses import Losses
from .store import Store

TRACES_PATH, LOGS_PATH = "/v1/traces", "/v1/logs"

# An agent that has one endpoint for everything sends metrics too, and would log a refusal.
_SIGNALS: dict[str, Signal | None] = {TRACES_PATH: "spans", LOGS_PATH: "logs", "/v1/metrics": None}
_WINDOW_BITS = {"gzip": 16 + zlib.MAX_WBITS, "deflate": zlib.MAX_WBITS}
_HEADERS = {405: {"Allow": "POST"}}
_GRPC = "An exporter spoke gRPC. Give it OTLP over HTTP, as with protocol='http/protobuf'."


class _Refusal(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


class Receiver:
    """An ASGI application that saves exports. It calls `warn` once for each kind of refusal."""

    def __init__(
        self, store: Store, losses: Losses, limit_mib: int, warn: Callable[[str], None]
    ) -> None:
        self.has_other_signals = False
        self._store, self._losses = store, losses
        self._limit_mib, self._warn = limit_mib, warn
        self._statuses_seen: set[int] = set()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        kind = request.headers.get("content-type", "").partition(";")[0].strip().lower()
        try:
            _check(request, kind)
            body = await self._body(request)
            status, reply = 200, await run_in_threadpool(self._save_export, request, kind, body)
        except ClientDisconnect:
            if _SIGNALS.get(request.scope["path"]):
                self._losses.note_broken_off(request.headers.get("content-length"))
            return
        except _Refusal as refusal:
            status, reply = refusal.status, Status(message=str(refusal))
            if _was_export(request, kind, status):
                self._losses.note_refusal(status, str(refusal))
            if status not in self._statuses_seen:
                self._statuses_seen.add(status)
                self._warn(f"A request was refused (HTTP {status}). {refusal}")
        content = (
            reply.SerializeToString() if kind == PROTOBUF else json_format.MessageToJson(reply)
        )
        media_type = PROTOBUF if kind == PROTOBUF else JSON
        await Response(content, status, _HEADERS.get(status), media_type)(scope, receive, send)

    async def _body(self, request: Request) -> bytes:
        body = bytearray()
        async for chunk in request.stream():
            body += chunk
            self._check_size(body)
        return bytes(body)

    def _check_size(self, body: bytes | bytearray) -> None:
        if len(body) > self._limit_mib << 20:
            raise _Refusal(
                413,
                f"It holds more than {self._limit_mib} MiB. Raise --max-request-mib, or lower "
                "OTEL_BSP_MAX_EXPORT_BATCH_SIZE.",
            )

    def _save_export(self, request: Request, kind: str, body: bytes) -> Message:
        reply = ExportTraceServiceResponse()
        signal = _SIGNALS[request.scope["path"]]
        self.has_other_signals |= signal != "spans"
        if signal is None:
            return reply
        try:
            export = read_export(self._decompressed(body, _encoding_of(request)), kind, signal)
        except (ValueError, zlib.error) as error:
            raise _Refusal(400, f"It is no OTLP export of {signal}: {str(error)[:300]}") from error
        self._store.save(export)
        self._losses.note_export(export, request.headers.get("content-length"))
        if export.rejected:
            reply.partial_success.rejected_spans = export.rejected
            reply.partial_success.error_message = "A span needs a trace id and a span id."
        return reply

    def _decompressed(self, body: bytes, encoding: str) -> bytes:
        """Decompress a body within the size limit, since a small one can unpack to any size."""
        if encoding == "identity":
            return body
        content = bytearray()
        while body:  # Gzip may hold several members in a row.
            unpacker = zlib.decompressobj(_WINDOW_BITS[encoding])
            content += unpacker.decompress(body, (self._limit_mib << 20) + 1 - len(content))
            self._check_size(content)
            if not unpacker.eof:
                raise ValueError("its compressed data is cut short")
            body = unpacker.unused_data
        return bytes(content)


@contextmanager
def listening(receiver: Receiver, port: int | None) -> Iterator[int]:
    """Serve on loopback from a thread, and yield the port, a free one by default."""
    try:
        listener = socket.create_server(("127.0.0.1", port or 0))
    except OSError as error:
        raise TracemartError(f"Can't listen on port {port}. Give another with --port.") from error
    # Without this, each reply on a kept connection waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    config = uvicorn.Config(
        receiver,
        http="h11",
        ws="none",
        lifespan="off",
        log_level="error",
        proxy_headers=False,
        # An exporter that reuses a connection just as it is closed may drop that batch.
        timeout_keep_alive=24 * 3600,
        timeout_graceful_shutdown=10,
    )
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
    thread.start()
    try:
        yield listener.getsockname()[1]
    finally:
        server.should_exit = True  # It finishes the requests that are under way.
        thread.join()


def _check(request: Request, kind: str) -> None:
    if request.method == "PRI":  # HTTP/2 opens with this.
        raise _Refusal(505, _GRPC)
    # A browser names the page's origin, and the page's own host if that was pointed at loopback.
    host = request.headers.get("host", "").partition(":")[0].lower()
    if "origin" in request.headers or host not in ("127.0.0.1", "localhost"):
        raise _Refusal(403, "It came from a web page, or was meant for another host.")
    if request.scope["path"] not in _SIGNALS:
        raise _Refusal(404, f"Spans go to {TRACES_PATH}, not to {request.scope['path'][:100]}.")
    if request.method != "POST":
        raise _Refusal(405, "Spans are sent with POST.")
    if kind not in (PROTOBUF, JSON):
        raise _Refusal(415, f"Its Content-Type must be {PROTOBUF} or {JSON}.")
    if _encoding_of(request) not in ("identity", *_WINDOW_BITS):
        raise _Refusal(415, "Its Content-Encoding must be gzip or deflate, or none.")


def _was_export(request: Request, kind: str, status: int) -> bool:
    """Return whether a refusal lost an export, and not a web page's request or a probe."""
    path = request.scope["path"]
    if status == 404:
        return request.method == "POST" and (
            kind == PROTOBUF or path.rstrip("/").endswith("traces")
        )
    is_ours = request.method == "POST" and "origin" not in request.headers and _SIGNALS.get(path)
    return status == 505 or bool(is_ours)


def _encoding_of(request: Request) -> str:
    return request.headers.get("content-encoding", "").strip().lower() or "identity"
