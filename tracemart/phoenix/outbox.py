"""Evaluations on their way to Phoenix, and the thread that delivers them."""

import logging
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from . import annotations, spans
from .connection import Connection, PhoenixError
from .endpoint import Endpoint
from .projects import Projects
from .values import Json, batches

log = logging.getLogger("tracemart.phoenix")

_CAPACITY = 10_000
_BATCH = 100
_RETRY_SECONDS = 1.0
_LONGEST_RETRY_SECONDS = 30.0


@dataclass(eq=False)
class Letter:
    """`span` is made for the answer. It is sent unless the annotations name the caller's span."""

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
        return self.target == spans.id_of(self.span)

    def check_patience(self) -> None:
        """A span that ended long ago and still isn't in Phoenix went to some other backend."""
        if self.is_open():
            self.last_open = time.monotonic()
        elif time.monotonic() - self.last_open > self.span_timeout:
            own = {"span_id": spans.id_of(self.span)}
            self.annotations = [annotation | own for annotation in self.annotations]


class Outbox:
    """`hurry` runs in the delivering thread when someone waits for a span of the caller's."""

    def __init__(self, endpoint: Endpoint, project: str, hurry: Callable[[], None]) -> None:
        self._endpoint, self._project, self._hurry = endpoint, project, hurry
        self._letters: list[Letter] = []
        self._changed = threading.Condition()
        self._wake = threading.Event()
        self._thread: threading.Thread | None = None
        self._warning: str | None = None
        self._lost = 0

    def put(self, letter: Letter) -> None:
        with self._changed:
            if len(self._letters) >= _CAPACITY:
                self._lose(f"{_CAPACITY:,} are waiting already")
                return
            self._letters.append(letter)
            # A thread doesn't survive a fork.
            if self._thread is None or not self._thread.is_alive():
                self._thread = threading.Thread(target=self._work, name=log.name, daemon=True)
                self._thread.start()

    def flush(self, timeout: float) -> bool:
        self._wake.set()
        with self._changed:
            return self._changed.wait_for(lambda: not self._letters, timeout) and not self._lost

    def abandon(self) -> None:
        with self._changed:
            if count := len(self._letters) + self._lost:
                cause = self._warning or "their spans have not reached Phoenix."
                log.warning("The evaluations of %d answers were not logged: %s", count, cause)
            self._lost += len(self._letters)
            self._letters.clear()
        self._wake.set()

    def _work(self) -> None:
        pause, is_awaited = _RETRY_SECONDS, False
        while True:
            with self._changed:
                letters = list(self._letters)
                if not letters:
                    self._thread = None
                    return
            try:
                if is_awaited and not all(letter.needs_span for letter in letters):
                    self._hurry()
                with Connection(self._endpoint) as phoenix:
                    for some in batches(letters, _BATCH):
                        self._deliver(phoenix, list(some))
                self._warning, pause = None, _RETRY_SECONDS
            except Exception as error:
                self._warn(f"{error} Evaluations wait in memory meanwhile.")
                pause = min(pause * 2, _LONGEST_RETRY_SECONDS)
            is_awaited = self._wake.wait(pause)
            self._wake.clear()

    def _deliver(self, phoenix: Connection, letters: list[Letter]) -> None:
        try:
            if new := [letter.span for letter in letters if letter.needs_span]:
                spans.store(phoenix, Projects(phoenix).ensure(self._project), new)
            self._done(self._annotate(phoenix, letters))
        except PhoenixError as error:
            if error.status not in (400, 413, 422):
                raise
            # Phoenix will never take one of these, and it must not hold up the others.
            if len(letters) == 1:
                self._lose(str(error))
                self._done(letters)
                return
            for letter in letters:
                self._deliver(phoenix, [letter])

    def _annotate(self, phoenix: Connection, letters: list[Letter]) -> list[Letter]:
        """Returns those delivered. Phoenix refuses all while it lacks a span, and names it."""
        while letters:
            try:
                annotations.send(phoenix, [row for each in letters for row in each.annotations])
                break
            except PhoenixError as error:
                early = [letter for letter in letters if letter.target in error.detail]
                if error.status != 404 or not early:
                    raise
                for letter in early:
                    letter.check_patience()
                letters = [letter for letter in letters if letter not in early]
        return letters

    def _done(self, letters: list[Letter]) -> None:
        done = set(letters)
        with self._changed:
            self._letters = [letter for letter in self._letters if letter not in done]
            self._changed.notify_all()

    def _lose(self, cause: str) -> None:
        if not self._lost:
            log.warning("An evaluation was dropped: %s", cause)
        self._lost += 1

    def _warn(self, message: str) -> None:
        if message != self._warning:
            log.warning("%s", message)
        self._warning = message
