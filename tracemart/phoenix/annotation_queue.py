"""The logger's queue of annotations, and the background thread that sends them to Phoenix."""

import logging
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from . import annotations, spans
from .connection import Connection, PhoenixError, Projects
from .endpoint import Endpoint
from .values import Json, batches

log = logging.getLogger("tracemart.phoenix")

_CAPACITY = 10_000
_BATCH = 100
_RETRY_SECONDS = 1.0
_LONGEST_RETRY_SECONDS = 30.0


@dataclass(eq=False)
class QueuedAnnotations:
    """One answer's annotations. `span` is made for it, and sent unless they name the app's span."""

    span: Json
    annotations: list[Json]
    is_open: Callable[[], bool]
    span_timeout: float
    last_open: float = field(default_factory=time.monotonic)

    @property
    def target(self) -> str:
        return str(self.annotations[0]["span_id"])

    @property
    def needs_span(self) -> bool:
        return self.target == spans.span_id_of(self.span)

    def use_own_span_after_timeout(self) -> None:
        """Annotate our own `span` once the app's is so late that it went to another backend."""
        if self.is_open():
            self.last_open = time.monotonic()
        elif time.monotonic() - self.last_open > self.span_timeout:
            own = {"span_id": spans.span_id_of(self.span)}
            self.annotations = [annotation | own for annotation in self.annotations]


class AnnotationQueue:
    """A queue with its own sending thread, which calls `export_spans` if a flush awaits a span."""

    def __init__(self, endpoint: Endpoint, project: str, export_spans: Callable[[], None]) -> None:
        self._endpoint, self._project, self._export_spans = endpoint, project, export_spans
        self._entries: list[QueuedAnnotations] = []
        self._changed = threading.Condition()
        self._wake = threading.Event()
        self._thread: threading.Thread | None = None
        self._warning: str | None = None
        self._dropped = 0

    def put(self, entry: QueuedAnnotations) -> None:
        with self._changed:
            if len(self._entries) >= _CAPACITY:
                self._drop(f"{_CAPACITY:,} are waiting already")
                return
            self._entries.append(entry)
            # A thread doesn't survive a fork.
            if self._thread is None or not self._thread.is_alive():
                self._thread = threading.Thread(target=self._work, name=log.name, daemon=True)
                self._thread.start()

    def flush(self, timeout: float) -> bool:
        self._wake.set()
        with self._changed:
            return self._changed.wait_for(lambda: not self._entries, timeout) and not self._dropped

    def abandon(self) -> None:
        with self._changed:
            if count := len(self._entries) + self._dropped:
                cause = self._warning or "their spans have not reached Phoenix."
                log.warning("The evaluations of %d answers were not logged: %s", count, cause)
            self._dropped += len(self._entries)
            self._entries.clear()
        self._wake.set()

    def _work(self) -> None:
        delay, is_awaited = _RETRY_SECONDS, False
        while True:
            with self._changed:
                entries = list(self._entries)
                if not entries:
                    self._thread = None
                    return
            try:
                if is_awaited and not all(entry.needs_span for entry in entries):
                    self._export_spans()
                with Connection(self._endpoint) as phoenix:
                    for some in batches(entries, _BATCH):
                        self._deliver(phoenix, list(some))
                self._warning, delay = None, _RETRY_SECONDS
            except Exception as error:
                self._warn(f"{error} Evaluations wait in memory meanwhile.")
                delay = min(delay * 2, _LONGEST_RETRY_SECONDS)
            is_awaited = self._wake.wait(delay)
            self._wake.clear()

    def _deliver(self, phoenix: Connection, entries: list[QueuedAnnotations]) -> None:
        try:
            if new := [entry.span for entry in entries if entry.needs_span]:
                spans.store(phoenix, Projects(phoenix).ensure(self._project), new)
            self._remove(self._annotate(phoenix, entries))
        except PhoenixError as error:
            if error.status not in (400, 413, 422):
                raise
            # Phoenix will never take one of these, and it must not hold up the others.
            if len(entries) == 1:
                self._drop(str(error))
                self._remove(entries)
                return
            for entry in entries:
                self._deliver(phoenix, [entry])

    def _annotate(
        self, phoenix: Connection, entries: list[QueuedAnnotations]
    ) -> list[QueuedAnnotations]:
        """Send the entries whose spans Phoenix has, and return them."""
        while entries:
            try:
                annotations.send(phoenix, [row for each in entries for row in each.annotations])
                break
            except PhoenixError as error:
                # Phoenix refuses the whole batch while it lacks a span, and names that span.
                early = [entry for entry in entries if entry.target in error.detail]
                if error.status != 404 or not early:
                    raise
                for entry in early:
                    entry.use_own_span_after_timeout()
                entries = [entry for entry in entries if entry not in early]
        return entries

    def _remove(self, entries: list[QueuedAnnotations]) -> None:
        done = set(entries)
        with self._changed:
            self._entries = [entry for entry in self._entries if entry not in done]
            self._changed.notify_all()

    def _drop(self, cause: str) -> None:
        if not self._dropped:
            log.warning("An evaluation was dropped: %s", cause)
        self._dropped += 1

    def _warn(self, message: str) -> None:
        if message != self._warning:
            log.warning("%s", message)
        self._warning = message
