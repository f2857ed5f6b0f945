"""Maximum bipartite matching of slots and calls, by counts, as equal ones are interchangeable."""

from collections import deque
from collections.abc import Mapping

from .budget import Budget
from .path import bit_indexes


class Pairing:
    """A flow from slots to sorts of call, grown along shortest augmenting paths.

    A slot never loses a call without getting another, so the slots that are added first are
    matched as fully as they could be alone.
    """

    def __init__(self, calls: Mapping[int, int], budget: Budget) -> None:
        self.holders: dict[int, dict[int, int]] = {sort: {} for sort in calls}
        self._free = dict(calls)
        self._budget = budget
        self._sorts_of: dict[int, list[int]] = {}
        for sort in calls:
            for slot in bit_indexes(sort):
                self._sorts_of.setdefault(slot, []).append(sort)
        budget.spend(len(calls) + len(self._sorts_of))

    def assign(self, slot: int, sort: int, count: int) -> None:
        """Give a slot free calls of one sort, or with a negative count take them back."""
        held = self.holders[sort]
        held[slot] = held.get(slot, 0) + count
        self._free[sort] -= count
        if not held[slot]:
            del held[slot]

    def add(self, slot: int, count: int, may_reassign: bool = True) -> int:
        """Find calls for up to `count` more of a slot, and return how many there were."""
        found = 0
        for sort in self._sorts_of.get(slot, ()):
            if free := min(self._free[sort], count - found):
                self.assign(slot, sort, free)
                found += free
        while may_reassign and found < count and (gained := self._augment(slot, count - found)):
            found += gained
        return found

    def _augment(self, origin: int, wanted: int) -> int:
        # For each slot reached: the slot that wants one of its calls, and that call's sort.
        claims: dict[int, tuple[int, int] | None] = {origin: None}
        seen = set()
        queue = deque([origin])
        while queue:
            slot = queue.popleft()
            sorts = self._sorts_of.get(slot, ())
            self._budget.spend(1 + len(sorts))
            for sort in sorts:
                if self._free[sort]:
                    return self._shift(claims, slot, sort, wanted)
                if sort not in seen:
                    seen.add(sort)
                    for holder in self.holders[sort]:
                        if holder not in claims:
                            claims[holder] = (slot, sort)
                            queue.append(holder)
        return 0

    def _shift(
        self, claims: dict[int, tuple[int, int] | None], slot: int, free_sort: int, wanted: int
    ) -> int:
        moves = [(slot, free_sort, 1)]
        count = min(wanted, self._free[free_sort])
        while claim := claims[slot]:
            claimant, sort = claim
            count = min(count, self.holders[sort][slot])
            moves += [(slot, sort, -1), (claimant, sort, 1)]
            slot = claimant
        for mover, sort, sign in moves:
            self.assign(mover, sort, sign * count)
        return count
