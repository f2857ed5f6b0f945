"""The matcher's fast path, for a plan with few outlines and calls that fit one slot each.

Counts give the best scores. Only the variants that tie for those are written out, and they are
compared with the path all at once.

The path is compared in symbols too. An item of a shuffle has only one place, so a path that calls
it again has several *readings*, each of which keeps one of those calls.
"""

from collections.abc import Iterator
from functools import lru_cache
from operator import attrgetter

from .alignment import Alignment, with_free_calls
from .families import Families, Ties, best_by_counts, longest_first
from .outlines import MAX_STEPS, Outlines, Unlistable, list_up_to_limit, shortest
from .packed_variants import STRAY, PackedVariants
from .plan import Plan

_MAX_READINGS = 32
_SLOT_OF_MASK = {0: STRAY} | {1 << slot: slot for slot in range(MAX_STEPS)}


class Shortlist:
    """A plan's listed variants. It raises Unlistable for a plan or path that needs a search."""

    def __init__(self, plan: Plan) -> None:
        outlines = Outlines(plan.root)
        self._families = Families(outlines.listed)
        self._without_spares = PackedVariants([shortest(outline) for outline in outlines.listed])
        self._items = outlines.items
        all_items = bytes(slot for items in self._items.values() for slot in items)
        shared = bytes(symbol for symbol, items in self._items.items() for _ in items)
        self._symbols = bytes.maketrans(all_items, shared)
        self._not_items = bytes(range(256)).translate(None, all_items)

    def best(self, fits: list[int]) -> Alignment:
        if not 0 < len(fits) <= MAX_STEPS:
            raise Unlistable
        try:
            calls = bytes(map(_SLOT_OF_MASK.__getitem__, fits))
        except KeyError:
            raise Unlistable from None
        readings = self._readings(calls)
        called = self._families.count(readings[0])
        missing, ties = best_by_counts(self._families.all, called, len(calls))
        packed = _pack(ties)
        if not missing:
            for candidates in self._possibly_in_order(packed, readings, called):
                for reading in readings:
                    for lane in candidates.in_order(reading):
                        return _earliest(candidates.variants[lane], reading, calls)

        closest = packed.closest(readings[0])
        for reading in readings[1:]:
            # No variant is in order, so one step at least stays unpaired.
            if closest.unpaired > max(missing, 1):
                closest = min(closest, packed.closest(reading), key=attrgetter("unpaired"))
        taken = packed.trace(closest)
        slots = self._slots(packed.variants[closest.lane], taken, calls)
        if closest.unpaired == missing:
            return Alignment(slots, taken)
        return with_free_calls(slots, taken, calls)

    def _readings(self, calls: bytes) -> list[bytes]:
        readings = [calls.translate(self._symbols)]
        item_calls = calls.translate(None, self._not_items)
        items = dict.fromkeys(item_calls)
        if len(items) < len(item_calls):
            for item in items:
                if item_calls.count(item) > 1:
                    readings = _keeping_one(item, calls, readings)
        return readings

    def _possibly_in_order(
        self, best: PackedVariants, readings: list[bytes], called: int
    ) -> Iterator[PackedVariants]:
        """Yield candidates, longest first. A variant in order is so without its spares too."""
        yield best
        lanes = [lane for each in readings for lane in self._without_spares.in_order(each)]
        if lanes:
            families = tuple(dict.fromkeys(self._families.of_outline[lane] for lane in lanes))
            yield from map(_pack, longest_first(families, called, len(best.variants[0])))

    def _slots(self, variant: bytes, taken: list[int | None], calls: bytes) -> list[int]:
        """Return a variant's slots. Shuffled items stand where called, the rest as written."""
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


def _keeping_one(item: int, calls: bytes, readings: list[bytes]) -> list[bytes]:
    """Split each reading into one for each call of an item. Of neighbours the first will do."""
    positions = [calls.index(item)]
    while (position := calls.find(item, positions[-1] + 1)) >= 0:
        positions.append(position)
    choices = [position for position in positions if position - 1 not in positions]
    if len(readings) * len(choices) > _MAX_READINGS:
        raise Unlistable
    narrowed = []
    for reading in readings:
        for kept in choices:
            symbols = bytearray(reading)
            for position in positions:
                if position != kept:
                    symbols[position] = STRAY
            narrowed.append(bytes(symbols))
    return narrowed


def _earliest(variant: bytes, reading: bytes, calls: bytes) -> Alignment:
    slots = []
    taken: list[int | None] = []
    position = 0
    for symbol in variant:
        while reading[position] != symbol:
            position += 1
        slots.append(calls[position])
        taken.append(position)
        position += 1
    return Alignment(slots, taken)


def _pack(ties: Ties) -> PackedVariants:
    if packed := _pack_if_listable(ties):
        return packed
    raise Unlistable


@lru_cache(maxsize=512)
def _pack_if_listable(ties: Ties) -> PackedVariants | None:
    try:
        return PackedVariants(
            list_up_to_limit(each for family, spares in ties for each in family.variants(spares))
        )
    except Unlistable:
        return None
