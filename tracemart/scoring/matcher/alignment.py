"""Align a variant's slots with calls: as many pairs as possible, and of those most in order."""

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


def complete_alignment(
    slots: list[int], in_order: list[int | None], path: IndexedPath, matched: int, budget: Budget
) -> Alignment | None:
    """Grow a longest common subsequence to `matched` pairs, or return None if that can't be."""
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
    taken = _assign_calls(slots, in_order, pairing, path)
    displaced = _displaced(taken)
    if matched - len(displaced) < len(slots) - in_order.count(None):
        # Some pairs gave way. Other ones may be in order among the calls that each slot now has.
        budget.spend(tracing_cost(len(slots), len(path.fits)))
        masks = _held_positions(pairing, path)
        again = _assign_calls(slots, unwind(trace_of(slots, masks), masks)[1], pairing, path)
        if len(displaced_again := _displaced(again)) < len(displaced):
            taken, displaced = again, displaced_again
    return Alignment(slots, taken, displaced)


def with_free_calls(slots: list[int], in_order: list[int | None], calls: bytes) -> Alignment:
    """Do as `complete_alignment` does, where each call fits only its slot in `calls`."""
    taken = in_order.copy()
    used = set(taken)
    index = -1
    for _ in range(in_order.count(None)):
        index = in_order.index(None, index + 1)
        position = calls.find(slots[index])
        while position in used:
            position = calls.find(slots[index], position + 1)
        if position >= 0:
            taken[index] = position
            used.add(position)
    return Alignment(slots, taken, _displaced(taken))


def _held_positions(pairing: Pairing, path: IndexedPath) -> list[int]:
    masks = [0] * path.slot_count
    for sort, holders in pairing.holders.items():
        for slot in holders:
            masks[slot] |= path.positions_by_sort[sort]
    return masks


def _assign_calls(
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


def _displaced(taken: list[int | None]) -> frozenset[int]:
    """Return the indexes of the pairs outside a longest run whose calls are in order."""
    # The earliest call at which a run of each length can end.
    ends = [-1]
    lengths = []
    for position in taken:
        if position is None:
            lengths.append(0)
        elif position > ends[-1]:
            lengths.append(len(ends))
            ends.append(position)
        else:
            lengths.append(length := bisect_left(ends, position))
            ends[length] = position
    displaced = []
    wanted, index = len(ends) - 1, len(taken)
    for length in reversed(lengths):
        index -= 1
        if length == wanted > 0:
            wanted -= 1
        elif length:
            displaced.append(index)
    return frozenset(displaced)
