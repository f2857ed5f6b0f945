"""Count the requests and spans that a recording is known to have lost."""

import threading
from collections import Counter
from collections.abc import Iterator

from tracemart.formatting import plural

from .exports import Export


class Losses:
    """A recording's losses. `reports_dropped` is false if the user chose the SDK's limits."""

    def __init__(self, *, reports_dropped: bool) -> None:
        self.traces: set[bytes] = set()
        self._reports_dropped = reports_dropped
        self._refusals: Counter[int] = Counter()
        self._causes: dict[int, str] = {}
        self._broken_off: set[str | None] = set()
        self._rejected = self._trimmed = 0
        self._arrived: set[bytes] = set()
        self._parents: set[bytes] = set()
        self._lock = threading.Lock()

    def note_refusal(self, status: int, cause: str) -> None:
        self._refusals[status] += 1
        self._causes.setdefault(status, cause)

    def note_broken_off(self, length: str | None) -> None:
        self._broken_off.add(length)

    def note_export(self, export: Export, length: str | None) -> None:
        """Count an export. One as long as a request that broke off is taken for its retry."""
        with self._lock:
            self._broken_off.discard(length)
            self._rejected += export.rejected
            self._trimmed += export.trimmed
            self._arrived |= export.span_keys
            self._parents |= export.local_parent_keys
            self.traces.update(key[:16] for key in export.span_keys)

    def describe(self) -> Iterator[str]:
        """Yield a sentence or two for each kind of loss."""
        for status, count in self._refusals.items():
            yield f"Refused {plural(count, 'request')}. {self._causes[status]}"
        if self._broken_off:
            requests = plural(len(self._broken_off), "request")
            yield f"{requests} broke off. Raise OTEL_EXPORTER_OTLP_TIMEOUT."
        if self._rejected:
            yield f"Left out {plural(self._rejected, 'span')} without a valid id."
        if self._trimmed and self._reports_dropped:
            yield (
                f"The agent's SDK dropped attributes or events of {plural(self._trimmed, 'span')}. "
                "Raise the limits that its code sets."
            )
        if missing := self._parents - self._arrived:
            yield (
                f"{plural(len(missing), 'span')} that others name as their parent never arrived. "
                "Have the agent end its spans, and flush them before it exits."
            )
