"""Link each retry to the call it repeats, and number the attempts."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple


class Call(NamedTuple):
    """A span that may be a retry. `starts` and `ends` are times, or numbers in the same order."""

    span_id: str
    parent_span_id: str | None
    position: int
    agent: str
    kind: str
    call_name: str
    starts: int
    ends: int
    is_failed: bool
    is_marked_retry: bool
    marked_attempt: int | None
    may_be_inferred: bool


@dataclass(slots=True)
class Retry:
    span_id: str
    retried_span_id: str | None
    attempt: int
    basis: str


def link_retries(calls: Iterable[Call]) -> list[Retry]:
    by_id = {call.span_id: call for call in sorted(calls, key=lambda c: (c.starts, c.position))}
    same_call: dict[tuple[str, str, str], list[Call]] = defaultdict(list)
    for call in by_id.values():
        same_call[call.agent, call.kind, call.call_name].append(call)
    retries = {retry.span_id: retry for group in same_call.values() for retry in _link(group)}

    def only_repeats_its_wrapper(retry: Retry) -> bool:
        """Return whether this is its parent's retry again, in a call traced at two levels."""
        call = by_id[retry.span_id]
        outer = retries.get(call.parent_span_id or "")
        return (
            retry.basis == "inferred"
            and outer is not None
            and by_id[outer.span_id].kind == call.kind
            and by_id[retry.retried_span_id or ""].parent_span_id == outer.retried_span_id
        )

    return [retry for retry in retries.values() if not only_repeats_its_wrapper(retry)]


def _link(calls: list[Call]) -> Iterator[Retry]:
    """Yield the retries among one agent's calls of one tool, which must be in order."""
    running: list[tuple[int, int, Call]] = []
    failures: list[tuple[int, Call]] = []
    last_ended: Call | None = None
    attempts: dict[str, int] = {}
    for call in calls:
        while running and running[0][0] <= call.starts and running[0][2].starts < call.starts:
            last_ended = heapq.heappop(running)[2]
            if last_ended.span_id in attempts:
                # A retry has come and gone, so failures from before it have had their turn.
                failures = [item for item in failures if item[1].ends > last_ended.starts]
                heapq.heapify(failures)
            if last_ended.is_failed:
                heapq.heappush(failures, (_precedence(last_ended), last_ended))
        # The failures of one batch are retried by the next.
        if call.is_marked_retry or (call.may_be_inferred and failures):
            retried = heapq.heappop(failures)[1] if failures else last_ended
            retried_id = retried.span_id if retried else None
            attempts[call.span_id] = call.marked_attempt or attempts.get(retried_id or "", 0) + 1
            basis = "marked" if call.is_marked_retry else "inferred"
            yield Retry(call.span_id, retried_id, attempts[call.span_id], basis)
        heapq.heappush(running, (call.ends, call.position, call))


def _precedence(failure: Call) -> int:
    """Rank failures oldest first, or newest if retries are marked: the older were given up on."""
    return failure.position if failure.may_be_inferred else -failure.position
