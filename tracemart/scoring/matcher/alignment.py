"""Pair a variant's slots with calls: as many as possible, and of those most in order."""

from bisect import bisect_left
from collections import Counter, deque
from typing import NamedTuple

from .budget import Budget
from .pairing import Pairing
from .path import IndexedPath
from .subsequence import trace_of, tracing_cost, unwind


class Alignment(NamedTuple):
    slots: list[int]
    # For each slot of the variant, the position of its call.
    taken: list[int | None]
    # The indexes into `slots` whose call is out of order.
    displaced: frozenset[int] = frozenset()


def complete(
    slots: list[int], in_order: list[int | None], path: IndexedPath, matched: int, budget: Budget
) -> Alignment | None:
    """Grow a longest common subsequence to `matched` pairs, if the variant has that many."""
    lacking = matched - (len(slots) - in_order.count(None))
    if not lacking:
        return Alignment(slots, in_order)
    budget.spend(len(slots) + len(path.fits))
    pairing = Pairing(path.sorts, budget)
    unpaired: Counter[int] = Counter()
    for slot, position in zip(slots, in_order, strict=True):
        if position is None:
            unpaired[slot] += 1
        else:
            pairing.assign(slot, path.fits[position], 1)
    # Free calls come first; only overlapping steps can make a pair that is in order give way.
    for may_reassign in (False, True):
        for slot in unpaired:
            found = pairing.add(slot, min(unpaired[slot], lacking), may_reassign)
            unpaired[slot] -= found
            lacking -= found
    if lacking:
        return None
    taken = _hand_out(slots, in_order, pairing, path)
    rising = _longest_rising(taken)
    if len(rising) < len(slots) - in_order.count(None):
        # Some pairs gave way. Other ones may be in order among the calls that each slot now has.
        budget.spend(tracing_cost(len(slots), len(path.fits)))
        masks = _held_positions(pairing, path)
        again = _hand_out(slots, unwind(trace_of(slots, masks), masks)[1], pairing, path)
        if len(rising_again := _longest_rising(again)) > len(rising):
            taken, rising = again, rising_again
    paired = {index for index, position in enumerate(taken) if position is not None}
    return Alignment(slots, taken, frozenset(paired - rising))


def _held_positions(pairing: Pairing, path: IndexedPath) -> list[int]:
    masks = [0] * path.slot_count
    for sort, holders in pairing.holders.items():
        for slot in holders:
            masks[slot] |= path.positions_by_sort[sort]
    return masks


def _hand_out(
    slots: list[int], in_order: list[int | None], pairing: Pairing, path: IndexedPath
) -> list[int | None]:
    """Turn the pairing's counts into calls, keeping the pairs that were in order where it can."""
    owed: dict[int, dict[int, int]] = {slot: {} for slot in slots}
    for sort, holders in pairing.holders.items():
        for slot, count in holders.items():
            owed[slot][sort] = count

    def claim(slot: int, sort: int) -> None:
        owed[slot][sort] -= 1
        if not owed[slot][sort]:
            del owed[slot][sort]

    taken: list[int | None] = [None] * len(slots)
    for index, position in enumerate(in_order):
        if position is not None and path.fits[position] in owed[slots[index]]:
            claim(slots[index], path.fits[position])
            taken[index] = position
    used = set(taken)
    free: dict[int, deque[int]] = {}
    for position, sort in enumerate(path.fits):
        if position not in used:
            free.setdefault(sort, deque()).append(position)
    for index, slot in enumerate(slots):
        if taken[index] is None and owed[slot]:
            sort = min(owed[slot], key=lambda sort: free[sort][0])
            claim(slot, sort)
            taken[index] = free[sort].popleft()
    return taken


def _longest_rising(taken: list[int | None]) -> set[int]:
    """The indexes of a longest run of pairs whose calls are in order."""
    ends: list[int] = []
    end_indexes: list[int] = []
    previous: dict[int, int | None] = {}
    for index, position in enumerate(taken):
        if position is not None:
            rank = bisect_left(ends, position)
            previous[index] = end_indexes[rank - 1] if rank else None
            ends[rank : rank + 1] = [position]
            end_indexes[rank : rank + 1] = [index]
    rising = set()
    last = end_indexes[-1] if end_indexes else None
    while last is not None:
        rising.add(last)
        last = previous[last]
    return rising
