"""List a plan's outlines, the templates of its variants, where they are few.

An outline leaves open the two things that make variants many: how often a single slot repeats,
and which item of a shuffle takes which place. It is written in symbols. A slot's symbol is its
index, but the items of a shuffle all share that of the first.
"""

from collections.abc import Iterable, Iterator
from itertools import chain, islice, product
from typing import NamedTuple, TypeVar

from .plan import NOTHING, Chain, Choice, Loop, Part, Shuffle, Slot

# Of outlines, and of variants that tie. Beyond it, searching is quicker.
MAX_LISTED = 512
# Of variants and of paths. It also lets a symbol be a byte.
MAX_STEPS = 250


class Unlistable(Exception):
    """The signal that listing variants would be wrong here, or slower than searching."""


class RepeatedSymbol(NamedTuple):
    """A symbol that stands `required` times, and may stand `spare` times more."""

    symbol: int
    required: int = 1
    spare: int = 0


Outline = tuple[RepeatedSymbol, ...]
Entry = TypeVar("Entry")


class Outlines:
    def __init__(self, root: Part) -> None:
        # For each shuffle's symbol, the slots of its items.
        self.items: dict[int, list[int]] = {}
        self._shuffled: dict[int, Shuffle | None] = {}
        if root.bounds.possible.bit_length() > MAX_STEPS:
            raise Unlistable
        self.listed = list(dict.fromkeys(self._list(root)))
        for outline in self.listed:
            comes_twice = any(
                outline.count(RepeatedSymbol(symbol)) > len(items)
                for symbol, items in self.items.items()
            )
            if comes_twice or sum(repeated.required for repeated in outline) > MAX_STEPS:
                raise Unlistable

    def _list(self, part: Part) -> list[Outline]:
        if isinstance(part, Slot):
            self._claim(part, None)
            return [(RepeatedSymbol(part.index),)]
        if isinstance(part, Chain):
            return _joined(map(self._list, part.parts))
        if isinstance(part, Choice):
            return list_up_to_limit(
                outline for option in part.options for outline in self._list(option)
            )
        if isinstance(part, Loop):
            return list_up_to_limit(self._list_loop(part))
        return self._list_shuffle(part)

    def _list_loop(self, loop: Loop) -> Iterator[Outline]:
        body = self._list(loop.body)
        if isinstance(loop.body, Slot):
            yield (RepeatedSymbol(loop.body.index, loop.least, loop.most - loop.least),)
        elif loop.most > MAX_STEPS:
            raise Unlistable
        else:
            for rounds in range(loop.least, loop.most + 1):
                yield from _joined([body] * rounds)

    def _list_shuffle(self, shuffle: Shuffle) -> list[Outline]:
        slots = [
            part for part, omittable, _ in shuffle.items if isinstance(part, Slot) and not omittable
        ]
        gaps = shuffle.gaps or [NOTHING] * len(shuffle.items)
        if len(set(slots)) < len(gaps):
            raise Unlistable
        for slot in slots:
            self._claim(slot, shuffle)
        symbol = slots[0].index
        self.items[symbol] = [slot.index for slot in slots]
        place: list[Outline] = [(RepeatedSymbol(symbol),)]
        return _joined(each for gap in gaps for each in (place, self._list(gap)))

    def _claim(self, slot: Slot, shuffle: Shuffle | None) -> None:
        """Note a slot's shuffle. Items are interchangeable only if they stand nowhere else."""
        if self._shuffled.setdefault(slot.index, shuffle) is not shuffle:
            raise Unlistable


def shortest(outline: Outline) -> bytes:
    return b"".join(bytes([symbol]) * required for symbol, required, _ in outline)


def list_up_to_limit(entries: Iterable[Entry], most: int = MAX_LISTED) -> list[Entry]:
    """Return the entries as a list, or raise Unlistable as soon as there are over `most`."""
    listed = list(islice(entries, most + 1))
    if len(listed) > most:
        raise Unlistable
    return listed


def _joined(parts: Iterable[list[Outline]]) -> list[Outline]:
    columns = []
    count, longest = 1, 0
    for outlines in parts:
        columns.append(outlines)
        count *= len(outlines)
        longest += max(map(len, outlines))
        if count > MAX_LISTED or longest > MAX_STEPS:
            raise Unlistable
    return [tuple(chain.from_iterable(row)) for row in product(*columns)]
