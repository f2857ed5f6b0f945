"""Find and store spans in Phoenix, reading them back since it may accept one and not store it."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime

from .connection import Connection, PhoenixError
from .values import Json, batches

BATCH = 200
_POLL_SECONDS = 0.25
_SENDS = 5


@dataclass(frozen=True)
class TargetSpan:
    """The span of a trace that takes its annotations."""

    project_id: str
    trace_id: str
    span_id: str
    started_at: datetime

    @classmethod
    def at(cls, project_id: str, span: Json) -> "TargetSpan":
        start = datetime.fromisoformat(span["start_time"])
        return cls(project_id, trace_id_of(span), span_id_of(span), start)


def span_id_of(span: Json) -> str:
    return str(span["context"]["span_id"])


def trace_id_of(span: Json) -> str:
    return str(span["context"]["trace_id"])


def find_traces(
    phoenix: Connection, project_ids: Iterable[str], trace_ids: Iterable[str]
) -> dict[str, TargetSpan]:
    """Return each trace's root by trace id, or its earliest span if Phoenix lacks the root."""
    found: dict[str, TargetSpan] = {}
    wanted = set(trace_ids)
    for project_id in project_ids:
        path = f"projects/{project_id}/spans"
        for only_roots in ({"parent_id": "null"}, {}):
            missing = sorted(wanted - found.keys())
            spans = phoenix.by_ids(path, "trace_id", missing, **only_roots)
            targets = [TargetSpan.at(project_id, span) for span in spans]
            for target in sorted(targets, key=lambda target: (target.started_at, target.span_id)):
                found.setdefault(target.trace_id, target)
    return found


def store(phoenix: Connection, project_id: str, spans: Sequence[Json]) -> int:
    """Send the spans that Phoenix lacks, wait until all read back, and return how many were new."""
    new = 0
    for batch in batches(spans, BATCH):
        missing = _missing(phoenix, project_id, batch)
        new += len(missing)
        # A server that restarts forgets its queue, and one that stores a span twice keeps one.
        for _ in range(_SENDS):
            missing = _wait_for(phoenix, project_id, _send(phoenix, project_id, missing))
        if missing:
            raise PhoenixError(
                f"Phoenix at {phoenix.endpoint.url} accepted {len(missing)} spans but doesn't "
                "store them. Look at its log, then push again."
            )
    return new


def _missing(phoenix: Connection, project_id: str, spans: Sequence[Json]) -> list[Json]:
    found = phoenix.by_ids(f"projects/{project_id}/spans", "span_id", list(map(span_id_of, spans)))
    stored = set(map(span_id_of, found))
    return [span for span in spans if span_id_of(span) not in stored]


def _send(phoenix: Connection, project_id: str, spans: list[Json]) -> list[Json]:
    """Post spans and return those queued. A duplicate fails the batch, so the rest go again."""
    while spans:
        try:
            phoenix.call("POST", f"projects/{project_id}/spans", {"data": spans})
            break
        except PhoenixError as error:
            duplicates = error.detail.partition("duplicate_spans")[2].partition("invalid_spans")[0]
            rest = [span for span in spans if span_id_of(span) not in duplicates]
            if len(rest) == len(spans):
                raise
            spans = rest
    return spans


def _wait_for(phoenix: Connection, project_id: str, spans: list[Json]) -> list[Json]:
    """Wait until the last span is stored or time runs out, and return those still missing."""
    deadline = time.monotonic() + phoenix.retry_policy.storage_timeout
    while spans and time.monotonic() < deadline:
        time.sleep(_POLL_SECONDS)
        # The queue is worked in order, so asking for the last span spares a busy server.
        if not _missing(phoenix, project_id, spans[-1:]):
            return _missing(phoenix, project_id, spans)
    return _missing(phoenix, project_id, spans)
