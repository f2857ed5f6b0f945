"""Compare one path with many variants at once, bit-parallel.

Each variant has a lane of a long integer, with a bit a step. Variants and paths are strings of
symbols. Both are read backwards, so that pairs can be traced from the start.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from .outlines import Unlistable

# The symbol of a call that fits no step.
STRAY = 255
_PADDING = b"\xfe"
# These objects are cached, so this bounds their memory.
_MAX_MASK_BITS = 1 << 19


class Closest(NamedTuple):
    # How many of its steps are outside the longest common subsequence.
    unpaired: int
    lane: int
    path: bytes
    # One for each call, from the last.
    columns: list[int]


class PackedVariants:
    """Variants in lanes of whole bytes: padding, the steps, and a byte that counts carries."""

    def __init__(self, variants: Sequence[bytes]) -> None:
        self.variants = variants
        self._bytes = (max(map(len, variants)) + 7) // 8 + 1
        self._width = 8 * self._bytes
        lanes = [(_PADDING * 8 + each).ljust(self._width, _PADDING) for each in variants]
        text = b"".join(reversed(lanes))
        symbols = set(text.translate(None, _PADDING))
        if len(text) * len(symbols) > _MAX_MASK_BITS:
            raise Unlistable
        masks = {
            symbol: int(text.translate(b"0" * symbol + b"1" + b"0" * (255 - symbol)), 2)
            for symbol in symbols
        }
        self._steps = sum(masks.values())
        self._fitting, self._others = [0] * 256, [self._steps] * 256
        for symbol, mask in masks.items():
            self._fitting[symbol], self._others[symbol] = mask, self._steps ^ mask
        self._counters = int.from_bytes((b"\x01" + bytes(self._bytes - 1)) * len(variants))
        self._starts = self._counters - self._steps

    def in_order(self, path: bytes) -> Iterator[int]:
        """Yield the lanes whose variant is a subsequence. A lane's one bit moves as calls fit."""
        fitting = self._fitting
        reached = self._starts
        for symbol in reversed(path):
            reached += reached & fitting[symbol]
        reached &= self._counters
        while reached:
            yield (reached & -reached).bit_length() // self._width
            reached &= reached - 1

    def closest(self, path: bytes) -> Closest:
        """Return the first variant with the longest common subsequence.

        A column has a bit set for each step that doesn't lengthen the subsequence, and a lane
        carries whenever that grows. The update is Crochemore, Iliopoulos, Pinzon and Reid's.
        """
        fitting, others = self._fitting, self._others
        column = self._steps
        columns = []
        for symbol in reversed(path):
            column = column + (column & fitting[symbol]) | column & others[symbol]
            columns.append(column)
        lanes = column.to_bytes(self._bytes * len(self.variants), "little")
        lengths = lanes[self._bytes - 1 :: self._bytes]
        lane = lengths.index(max(lengths))
        return Closest(len(self.variants[lane]) - lengths[lane], lane, path, columns)

    def trace(self, closest: Closest) -> list[int | None]:
        """Return the call that each step has in the subsequence. Earlier steps pair first."""
        unpaired, lane, path, columns = closest
        variant = self.variants[lane]
        start = (lane + 1) * self._width - 8 - len(variant)
        taken: list[int | None] = []
        calls = path + _PADDING
        position = 0
        for symbol in variant:
            if calls[position] != symbol:
                found = calls.find(symbol, position)
                to_come = (1 << len(variant) - len(taken)) - 1
                # Passing over the calls before it may leave more steps unpaired.
                if found < 0 or (columns[~found] >> start & to_come).bit_count() > unpaired:
                    taken.append(None)
                    unpaired -= 1
                    continue
                position = found
            taken.append(position)
            position += 1
        return taken
