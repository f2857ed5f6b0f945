"""The plan without order: bags (multisets) of slots, and the choices that change them.

A single optional slot is no such choice. The best variant holds it exactly when it raises the
number of matches, so it is only counted as spare, and the matching decides.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, product
from math import prod
from operator import or_

from .plan import UNBOUNDED, Chain, Choice, Loop, Part, Shuffle, Slot

# For each slot: how many are required, and how many more are spare.
Bag = tuple[tuple[int, int, int], ...]

_MAX_SPLIT = 32


@dataclass(frozen=True, eq=False)
class Fixed:
    part: Part
    bag: Bag
    slots: int


@dataclass(frozen=True, eq=False)
class Fork:
    options: tuple["Block", ...]
    slots: int


@dataclass(frozen=True, eq=False)
class Rounds:
    body: "Block"
    least: int
    most: int
    slots: int


Piece = Fixed | Fork | Rounds


@dataclass(frozen=True, eq=False)
class Block:
    pieces: tuple[Piece, ...]

    @cached_property
    def bag(self) -> Bag:
        return merge_bags(piece.bag for piece in self.pieces if isinstance(piece, Fixed))

    @cached_property
    def choices(self) -> tuple[Fork | Rounds, ...]:
        return tuple(piece for piece in self.pieces if not isinstance(piece, Fixed))

    @cached_property
    def slots_from(self) -> list[int]:
        """Return, for each choice, the slots that it and later ones hold; then 0."""
        slots = (choice.slots for choice in reversed(self.choices))
        return list(accumulate(slots, or_, initial=0))[::-1]

    @cached_property
    def slots(self) -> int:
        return self.slots_from[0] | sum(1 << slot for slot, _, _ in self.bag)


def as_block(part: Part) -> Block:
    """Return a block with some of the part's variants, among them one for every bag of slots."""
    slots = part.bounds.possible
    if isinstance(part, Slot):
        return Block((Fixed(part, ((part.index, 1, 0),), slots),))
    if isinstance(part, Chain):
        return Block(tuple(piece for each in part.parts for piece in as_block(each).pieces))
    if isinstance(part, Shuffle):
        return as_block(part.as_written)
    if isinstance(part, Choice):
        return Block((Fork(_distinct(map(as_block, part.options)), slots),))
    body = as_block(part.body)
    if not body.choices and (bag := _repeated(body.bag, part)) is not None:
        return Block((Fixed(part, bag, slots),))
    if part.most == UNBOUNDED and body.choices and (ways := _ways(body)):
        # Rounds of one way at a time let each way's slots be settled before the next.
        required = [Rounds(body, part.least, part.least, slots)] if part.least else []
        return Block((*required, *(Rounds(way, 0, UNBOUNDED, way.slots) for way in ways)))
    return Block((Rounds(body, part.least, part.most, slots),))


def write_variant(block: Block, decisions: Iterator[int], spares: Counter[int]) -> Iterator[int]:
    """Yield the slots of the variant that makes these decisions and uses up these spare slots."""
    for part in decided_parts(block, decisions):
        yield from _write(part.part, spares)


def decided_parts(block: Block, decisions: Iterator[int]) -> Iterator[Fixed]:
    """Yield the parts chosen. A decision is a fork's option, or whether a round follows."""
    for piece in block.pieces:
        if isinstance(piece, Fixed):
            yield piece
        elif isinstance(piece, Fork):
            yield from decided_parts(piece.options[next(decisions)], decisions)
        else:
            while next(decisions):
                yield from decided_parts(piece.body, decisions)


def _write(part: Part, spares: Counter[int]) -> list[int]:
    if isinstance(part, Slot):
        return [part.index]
    if isinstance(part, Chain):
        return [slot for each in part.parts for slot in _write(each, spares)]
    if isinstance(part, Shuffle):
        return _write(part.as_written, spares)
    assert isinstance(part, Loop)
    if isinstance(part.body, Slot):
        extra = min(part.most - part.least, spares[part.body.index])
        spares[part.body.index] -= extra
        return [part.body.index] * (part.least + extra)
    slots: list[int] = []
    for _ in range(part.most):
        if not (more := _write(part.body, spares)):
            break
        slots += more
    return slots


def _repeated(bag: Bag, loop: Loop) -> Bag | None:
    """Return the loop as one bag, or None if its number of rounds is a real choice."""
    if isinstance(loop.body, Slot):
        return ((loop.body.index, loop.least, loop.most - loop.least),)
    if loop.least == loop.most or not any(required for _, required, _ in bag):
        return tuple(
            (slot, required * loop.least, min(spare * loop.most, UNBOUNDED))
            for slot, required, spare in bag
        )
    return None


def merge_bags(bags: Iterable[Bag]) -> Bag:
    counts: dict[int, tuple[int, int]] = {}
    for bag in bags:
        for slot, required, spare in bag:
            before = counts.get(slot, (0, 0))
            counts[slot] = (before[0] + required, before[1] + spare)
    return tuple((slot, *pair) for slot, pair in sorted(counts.items()))


def _distinct(blocks: Iterable[Block]) -> tuple[Block, ...]:
    distinct: dict[object, Block] = {}
    for block in blocks:
        distinct.setdefault(block if block.choices else block.bag, block)
    return tuple(distinct.values())


def _ways(block: Block) -> tuple[Block, ...]:
    """Split a block into a few blocks without choices, or none if there would be many."""
    per_piece = []
    groups: list[tuple[Block, ...]]
    for piece in block.pieces:
        if isinstance(piece, Fixed):
            groups = [(Block((piece,)),)]
        elif isinstance(piece, Fork):
            groups = [_ways(option) for option in piece.options]
        elif (piece.least, piece.most) == (0, 1):
            groups = [(Block(()),), _ways(piece.body)]
        else:
            return ()
        if not all(groups):
            return ()
        per_piece.append([way for group in groups for way in group])
    if prod(map(len, per_piece)) > _MAX_SPLIT:
        return ()
    return _distinct(
        Block(tuple(piece for way in ways for piece in way.pieces)) for ways in product(*per_piece)
    )
