"""The quick way to the best variant, for a plan with few outlines and calls that fit one slot each.

Counts give the best scores. Only the variants that tie for those are written out, and they are
compared with the path all at once.
"""

from functools import lru_cache
from itertools import product
from math import prod
from operator import attrgetter

from .alignment import Alignment, with_free_calls
from .families import Families, Ties, best_by_counts, longest_first
from .lineup import STRAY, Closest, Lineup
from .outlines import MAX_STEPS, Outlines, Unlistable, few, shortest
from .plan import Plan

_MAX_READINGS = 32


class Shortlist:
    """Raises Unlistable for a plan or a path that needs the general searches."""

    def __init__(self, plan: Plan) -> None:
        outlines = Outlines(plan.root)
        self._families = Families(outlines.listed)
        self._without_spares = Lineup([shortest(outline) for outline in outlines.listed])
        self._items = outlines.items
        self._all_items = bytes(slot for items in self._items.values() for slot in items)
        self._not_items = bytes(range(256)).translate(None, self._all_items)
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
        called = self._families.count(readings[0])
        missing, ties = best_by_counts(self._families.all, called, len(calls))
        lineup = _lineup(ties)
        closest = lineup.closest(readings[0])
        for reading in readings[1:]:
            if closest.unpaired > missing:
                closest = min(closest, lineup.closest(reading), key=attrgetter("unpaired"))
        if closest.unpaired and not missing:
            # A shorter variant that is in order beats these.
            length = len(lineup.variants[0])
            lineup, closest = self._in_order(readings, called, length) or (lineup, closest)
        taken = lineup.trace(closest)
        slots = self._slots(lineup.variants[closest.lane], taken, calls)
        if closest.unpaired == missing:
            return Alignment(slots, taken)
        return with_free_calls(slots, taken, calls)

    def _in_order(
        self, readings: list[bytes], called: int, shorter_than: int
    ) -> tuple[Lineup, Closest] | None:
        """The longest variant in order. If there is one, it is still in order without its spares."""
        lanes = [lane for each in readings for lane in self._without_spares.subsequences_of(each)]
        if not lanes:
            return None
        families = tuple(dict.fromkeys(self._families.of_outline[lane] for lane in lanes))
        return next(
            (lineup, Closest(0, lane, reading))
            for lineup in map(_lineup, longest_first(families, called, shorter_than))
            for reading in readings
            for lane in lineup.subsequences_of(reading)
        )

    def _readings(self, calls: bytes) -> list[bytes]:
        """The path in symbols. An item has one place, so a reading keeps one of its calls."""
        symbols = calls.translate(self._symbols)
        item_calls = calls.translate(None, self._not_items)
        if len(set(item_calls)) == len(item_calls):
            return [symbols]
        repeats = [
            _positions(item, calls) for item in self._all_items if item_calls.count(item) > 1
        ]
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


def _positions(slot: int, calls: bytes) -> list[int]:
    positions = [calls.index(slot)]
    while (position := calls.find(slot, positions[-1] + 1)) >= 0:
        positions.append(position)
    return positions


def _lineup(ties: Ties) -> Lineup:
    if lineup := _lineup_if_few(ties):
        return lineup
    raise Unlistable


@lru_cache(maxsize=512)
def _lineup_if_few(ties: Ties) -> Lineup | None:
    try:
        return Lineup(few(each for family, spares in ties for each in family.variants(spares)))
    except Unlistable:
        return None
