"""Serve a receiver on loopback, from a thread of its own."""

import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn

from tracemart.errors import TracemartError

from .receiver import Receiver


@contextmanager
def listening(receiver: Receiver, port: int | None) -> Iterator[int]:
    """Gives the port, a free one by default. Requests under way at the end are finished."""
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
        server.should_exit = True
        thread.join()
