"""Pair tool results with the tool calls that they answer."""

from collections import defaultdict
from heapq import heappop, heappush
from itertools import count

from ...rows import Span

# In a key, this stands for any id or any name. None stands for no id.
_ANY = object()


class OpenCalls:
    """An agent's tool calls that have no result yet.

    A result answers a call with its id. If there is none, it answers a call without an id; if the
    result has no id, any call. Among those it takes one of the tool that it names, then one of the
    latest turn, then the first: ids repeat, and a call that is never answered stays open.
    """

    def __init__(self) -> None:
        self._spans: dict[int, Span] = {}
        self._numbers = count(1)
        self._last_turn = 0
        # By id and name, heaps of the calls' negated turns and numbers. Answered ones leave lazily.
        self._heaps: dict[tuple[object, object], list[tuple[int, int]]] = defaultdict(list)

    def add(self, span: Span, call_id: str | None) -> None:
        number, self._last_turn = next(self._numbers), span.turn or 0
        self._spans[number] = span
        rank = -self._last_turn, number
        for key in ((call_id, span.name), (call_id, _ANY), (_ANY, span.name), (_ANY, _ANY)):
            heappush(self._heaps[key], rank)

    def take(self, call_id: str | None, name: str | None, since_turn: int = 0) -> Span | None:
        """Remove and return the call that a result answers, or None if it answers none.

        A call from before `since_turn` is found only by its id.
        """
        if call_id:
            number = (
                self._first(call_id, name)
                or self._first(call_id, _ANY)
                or self._first(None, name, since_turn)
                # Only order speaks for this call, and the result's own may be missing from the log.
                or self._first(None, _ANY, max(since_turn, self._last_turn))
            )
        else:
            number = self._first(_ANY, name, since_turn) or self._first(_ANY, _ANY, since_turn)
        return self._spans.pop(number) if number else None

    def has_any_since(self, turn: int) -> bool:
        return self._first(_ANY, _ANY, turn) is not None

    def spans(self) -> list[Span]:
        return list(self._spans.values())

    def _first(self, call_id: object, name: object, since_turn: int = 0) -> int | None:
        heap = self._heaps.get((call_id, name))
        while heap and heap[0][1] not in self._spans:
            heappop(heap)
        return heap[0][1] if heap and -heap[0][0] >= since_turn else None
