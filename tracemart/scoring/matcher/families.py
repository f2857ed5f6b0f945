"""Group outlines into families by their symbol counts, which settle all scores but of order.

Counts are a bit mask in which each symbol has a field, filled from its lowest bit with one bit for
each occurrence. What two counts share is then their `&`.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import product

from .bags import Bag, merge_bags
from .outlines import MAX_STEPS, Outline, list_up_to_limit

# Each needs its variants written out, so with more of them searching is quicker.
_MAX_WAYS_TO_SHORTEN = 32


@dataclass(frozen=True, eq=False)
class Family:
    outlines: list[Outline]
    required: int
    spare: int
    # For each symbol that has spares, its field.
    fields: dict[int, int]

    def variants(self, spares: int) -> Iterator[bytes]:
        """Yield the family's variants that hold exactly these spares."""
        wanted = {symbol: (spares & field).bit_count() for symbol, field in self.fields.items()}
        for outline in self.outlines:
            yield from _variants_of(outline, wanted)

    def spares_within(self, called: int) -> Iterator[int]:
        """Yield every count of spares that there are calls for."""
        held = [self.spare & called & field for field in self.fields.values()]
        fewer = [[most >> less & most for less in range(most.bit_count() + 1)] for most in held]
        return map(sum, product(*fewer))


# Families, each with the spares that it is to hold, whose variants then have equal scores.
Ties = tuple[tuple[Family, int], ...]


class Families:
    def __init__(self, outlines: Sequence[Outline]) -> None:
        bags = [_bag(outline) for outline in outlines]
        widths: dict[int, int] = {}
        for bag in dict.fromkeys(bags):
            for symbol, required, spare in bag:
                widths[symbol] = max(widths.get(symbol, 0), required + spare)
        self._fields, self._lowest = [0] * 256, [0] * 256
        start = 0
        for symbol, width in widths.items():
            self._fields[symbol] = (1 << width) - 1 << start
            self._lowest[symbol] = 1 << start
            start += width
        by_bag = {bag: self._family(bag) for bag in dict.fromkeys(bags)}
        self.all = tuple(by_bag.values())
        self.of_outline = [by_bag[bag] for bag in bags]
        for outline, family in zip(outlines, self.of_outline, strict=True):
            family.outlines.append(outline)

    def _family(self, bag: Bag) -> Family:
        required = spare = 0
        for symbol, least, more in bag:
            required |= self._lowest[symbol] * ((1 << least) - 1)
            spare |= self._lowest[symbol] * ((1 << more) - 1) << least
        fields = {symbol: self._fields[symbol] for symbol, _, more in bag if more}
        return Family([], required, spare, fields)

    def count(self, symbols: bytes) -> int:
        lowest, fields = self._lowest, self._fields
        counts = 0
        for symbol in symbols:
            counts |= counts + lowest[symbol] & fields[symbol]
        return counts


@lru_cache(maxsize=8192)
def best_by_counts(families: tuple[Family, ...], called: int, calls: int) -> tuple[int, Ties]:
    """Return how many steps the variants with the best scores miss, and which variants those are.

    They hold every spare that has a call, since each raises F1, and no other.
    """
    best = (False, -1.0, 0)
    ties = []
    for family in families:
        spares = family.spare & called
        missing = (family.required & ~called).bit_count()
        length = (family.required | spares).bit_count()
        # On equal F1, fewer missing is the better recall.
        rank = (not missing, (length - missing) / (calls + length), -missing)
        if rank > best:
            best, ties = rank, [(family, spares)]
        elif rank == best:
            ties.append((family, spares))
    return -best[2], tuple(ties)


@lru_cache(maxsize=2048)
def longest_first(families: tuple[Family, ...], called: int, shorter_than: int) -> list[Ties]:
    """Group the variants whose spares all have calls by their length, longest first."""
    by_length: dict[int, list[tuple[Family, int]]] = {}
    ways = ((family, spares) for family in families for spares in family.spares_within(called))
    for family, spares in list_up_to_limit(ways, _MAX_WAYS_TO_SHORTEN):
        by_length.setdefault((family.required | spares).bit_count(), []).append((family, spares))
    lengths = sorted(by_length, reverse=True)
    return [tuple(by_length[length]) for length in lengths if length < shorter_than]


def _bag(outline: Outline) -> Bag:
    merged = merge_bags([outline])
    # Spares beyond the longest path could have no call.
    return tuple((symbol, required, min(spare, MAX_STEPS)) for symbol, required, spare in merged)


def _variants_of(outline: Outline, wanted: dict[int, int]) -> Iterator[bytes]:
    """Yield a variant for each way to spread the wanted spares over the symbols with room."""
    pieces = [bytes([symbol]) * required for symbol, required, _ in outline]
    places: dict[int, list[int]] = {symbol: [] for symbol, count in wanted.items() if count}
    for index, (symbol, _, spare) in enumerate(outline):
        if spare and symbol in places:
            places[symbol].append(index)
    spreads = [
        list_up_to_limit(_splits(wanted[symbol], [outline[index].spare for index in indexes]))
        for symbol, indexes in places.items()
    ]
    for spread in product(*spreads):
        for (symbol, indexes), shares in zip(places.items(), spread, strict=True):
            for index, share in zip(indexes, shares, strict=True):
                pieces[index] = bytes([symbol]) * (outline[index].required + share)
        yield b"".join(pieces)


def _splits(total: int, rooms: Sequence[int]) -> Iterator[tuple[int, ...]]:
    """Yield each split of a total with no share beyond its room, the first share largest first."""
    if not total:
        yield (0,) * len(rooms)
        return
    first, *others = rooms
    for share in range(min(total, first), max(total - sum(others), 0) - 1, -1):
        for rest in _splits(total - share, others):
            yield (share, *rest)
