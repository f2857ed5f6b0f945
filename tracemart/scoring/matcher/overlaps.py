"""Count the matches of slots, including overlapping slots that compete for the same calls."""

from collections.abc import Sequence

from .bags import Bag
from .budget import Budget
from .pairing import Pairing
from .path import IndexedPath, bit_indexes


class Overlaps:
    """The way that slots share one path's calls.

    Usually slots nest, as `LLM: gpt-4o` does in `LLM: *`. What an inner slot can match then
    simply counts as so many more of the outer one. Slots that overlap without nesting form a
    tangle, which needs a real matching.

    Counts are a list in which index 2s holds slot s's required and 2s + 1 its spare ones. They
    never exceed the calls that fit: the rest are missing, or if spare, unused.
    """

    def __init__(self, path: IndexedPath, budget: Budget) -> None:
        self._path = path
        self._budget = budget
        self._capacity = capacity = [len(positions) for positions in path.positions]
        self._inner_first = sorted(bit_indexes(path.ahead[0]), key=capacity.__getitem__)
        self._outer: dict[int, int | None] = {}
        self._tangles: dict[int, int] = {}
        # For each slot, the slots whose counts must be final before it can be settled.
        self._needs = {slot: 1 << slot for slot in self._inner_first}
        if any(sort & (sort - 1) for sort in path.sorts):
            self._find_nesting()

    def _find_nesting(self) -> None:
        crossing = 0
        for sort in self._path.sorts:
            chain = sorted(bit_indexes(sort), key=self._capacity.__getitem__)
            for slot, outer in zip(chain, [*chain[1:], None], strict=False):
                if self._outer.setdefault(slot, outer) != outer:
                    crossing |= 1 << slot
        while crossing:
            tangle = self._connected(crossing & -crossing)
            crossing &= ~tangle
            for slot in bit_indexes(tangle):
                self._tangles[slot] = self._needs[slot] = tangle
        for slot in self._inner_first:
            if (outer := self._outer[slot]) is not None:
                self._needs[outer] |= self._needs[slot]

    def _connected(self, slots: int) -> int:
        before = 0
        while slots != before:
            before = slots
            self._budget.spend(len(self._path.sorts))
            for sort in self._path.sorts:
                if sort & slots:
                    slots |= sort
        return slots

    def add(self, counts: list[int], bag: Bag) -> int:
        """Add a bag to the counts, and return how many of its slots are certainly missing."""
        missing = 0
        for slot, required, spare in bag:
            capacity = self._capacity[slot]
            required += counts[2 * slot]
            spare += counts[2 * slot + 1]
            if required > capacity:
                missing += required - capacity
                required = capacity
            counts[2 * slot] = required
            counts[2 * slot + 1] = spare if spare < capacity - required else capacity - required
        return missing

    def ready(self, before: int, after: int) -> list[int]:
        """Return the slots that can be settled as those to come shrink from one mask to another."""
        self._budget.spend(len(self._needs) >> 3)
        return [slot for slot, needs in self._needs.items() if needs & before and not needs & after]

    def settle(self, counts: list[int], slots: Sequence[int]) -> tuple[int, int]:
        """Clear these slots' counts, and return how many are missing and how many match."""
        missing = matched = 0
        for slot in slots:
            required, spare = counts[2 * slot], counts[2 * slot + 1]
            if not required and not spare:
                continue
            if slot in self._tangles:
                lost, found = self._settle_tangle(counts, self._tangles[slot])
                missing += lost
                matched += found
                continue
            counts[2 * slot] = counts[2 * slot + 1] = 0
            outer = self._outer.get(slot)
            if outer is None:
                matched += required + spare
            else:
                missing += self.add(counts, ((outer, required, spare),))
        return missing, matched

    def _settle_tangle(self, counts: list[int], tangle: int) -> tuple[int, int]:
        slots = bit_indexes(tangle)
        self._budget.spend(4 * len(slots))
        pairing = Pairing(self._path.sorts, self._budget)
        required = sum(counts[2 * slot] for slot in slots)
        found = sum(pairing.add(slot, counts[2 * slot]) for slot in slots)
        spare = sum(pairing.add(slot, counts[2 * slot + 1]) for slot in slots)
        for slot in slots:
            counts[2 * slot] = counts[2 * slot + 1] = 0
        return required - found, found + spare
