"""The quick way to the best variant, for a plan with few outlines and calls that fit one slot each.

Counts give the best scores. Only the variants that tie for those are written out, and they are
compared with the path all at once.
"""

from functools import lru_cache
from itertools import product
from math import prod

from .alignment import Alignment, with_free_calls
from .families import Families, Ties
from .lineup import STRAY, Lineup
from .outlines import MAX_STEPS, Outlines, Unlistable, few, longest_within, shortest
from .plan import Plan

_MAX_READINGS = 32


class Shortlist:
    """Raises Unlistable for a plan or a path that needs the general searches."""

    def __init__(self, plan: Plan) -> None:
        outlines = Outlines(plan.root)
        self._families = Families(outlines.listed)
        self._shortest = Lineup([shortest(outline) for outline in outlines.listed])
        self._outlines = outlines.listed
        self._items = outlines.items
        self._all_items = bytes(slot for items in self._items.values() for slot in items)
        shared = bytes(symbol for symbol, items in self._items.items() for _ in items)
        self._symbols = bytes.maketrans(self._all_items, shared)
        self._slot_of = {0: STRAY} | {1 << slot: slot for slot in range(MAX_STEPS)}

    def best(self, fits: list[int]) -> Alignment:
        if not 0 < len(fits) <= MAX_STEPS:
            raise Unlistable
        try:
            calls = bytes(map(self._slot_of.__getitem__, fits))
        except KeyError:
            raise Unlistable from None
        readings = self._readings(calls)
        missing, ties = self._families.best(readings[0])
        lineup = _lineup(ties)
        if lineup is None:
            raise Unlistable
        closest = lineup.closest(readings[0])
        for reading in readings[1:]:
            if (
                closest.unpaired > missing
                and (other := lineup.closest(reading)).unpaired < closest.unpaired
            ):
                closest = other
        if closest.unpaired and not missing and (shorter := self._in_order(readings, calls)):
            return shorter
        variant, taken = lineup.trace(closest)
        slots = self._slots(variant, taken, calls)
        if closest.unpaired == missing:
            return Alignment(slots, taken)
        return with_free_calls(slots, taken, calls)

    def _in_order(self, readings: list[bytes], calls: bytes) -> Alignment | None:
        """The longest variant that is in order, which beats any that isn't."""
        found = [
            longest_within(self._outlines[lane], reading)
            for reading in readings
            for lane in self._shortest.subsequences_of(reading)
        ]
        if not found:
            return None
        taken = max(found, key=len)
        return Alignment(list(map(calls.__getitem__, taken)), list(taken))

    def _readings(self, calls: bytes) -> list[bytes]:
        """The path in symbols. An item has one place, so a reading keeps one of its calls."""
        symbols = calls.translate(self._symbols)
        repeats = [
            [position for position, slot in enumerate(calls) if slot == item]
            for item in self._all_items
            if calls.count(item) > 1
        ]
        if not repeats:
            return [symbols]
        if prod(map(len, repeats)) > _MAX_READINGS:
            raise Unlistable
        without = bytearray(symbols)
        for positions in repeats:
            for position in positions:
                without[position] = STRAY
        readings = []
        for kept in product(*repeats):
            reading = without.copy()
            for position in kept:
                reading[position] = symbols[position]
            readings.append(bytes(reading))
        return readings

    def _slots(self, variant: bytes, taken: list[int | None], calls: bytes) -> list[int]:
        """A shuffle's place goes to the item called there, and the rest are filled as written."""
        slots = list(variant)
        for symbol, items in self._items.items():
            vacant, left = [], items.copy()
            index = -1
            while (index := variant.find(symbol, index + 1)) >= 0:
                if (position := taken[index]) is None:
                    vacant.append(index)
                else:
                    slots[index] = calls[position]
                    left.remove(calls[position])
            for index in vacant:
                slots[index] = left.pop(0)
        return slots


@lru_cache(maxsize=256)
def _lineup(ties: Ties) -> Lineup | None:
    try:
        return Lineup(few(each for family, spares in ties for each in family.variants(spares)))
    except Unlistable:
        return None
