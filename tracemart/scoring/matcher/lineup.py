"""Compare one path with many variants at once. Each has a lane of a long integer, a bit a step.

Variants and paths are strings of symbols. Both are read backwards, so that pairs can be traced
from the start.
"""

from collections.abc import Sequence
from typing import NamedTuple

from .path import members

# The symbol of a call that fits no step.
STRAY = 255
_PADDING = b"\xfe"


class Closest(NamedTuple):
    # How many of its steps are outside the longest common subsequence.
    unpaired: int
    lane: int
    path: bytes
    columns: list[int]


class Lineup:
    """A lane is whole bytes: padding, the steps, and then a byte that counts their carries."""

    def __init__(self, variants: Sequence[bytes]) -> None:
        self._variants = variants
        self._bytes = (max(map(len, variants)) + 7) // 8 + 1
        self._width = 8 * self._bytes
        lanes = [(_PADDING * 8 + each).ljust(self._width, _PADDING) for each in variants]
        text = b"".join(reversed(lanes))
        masks = {
            symbol: int(text.translate(b"0" * symbol + b"1" + b"0" * (255 - symbol)), 2)
            for symbol in set(text.replace(_PADDING, b""))
        }
        self._steps = sum(masks.values())
        self._fitting, self._others = [0] * 256, [self._steps] * 256
        for symbol, mask in masks.items():
            self._fitting[symbol], self._others[symbol] = mask, self._steps ^ mask
        self._counters = int.from_bytes((b"\x01" + bytes(self._bytes - 1)) * len(variants))

    def subsequences_of(self, path: bytes) -> list[int]:
        """The lanes whose variant is in order. A lane's one bit moves on as calls fit its step."""
        fitting = self._fitting
        with_counters = self._steps | self._counters
        reached = with_counters & ~(with_counters << 1)
        for symbol in reversed(path):
            reached += reached & fitting[symbol]
        return [bit // self._width for bit in members(reached & self._counters)]

    def closest(self, path: bytes) -> Closest:
        """The first variant with the longest common subsequence.

        A column has a bit set for each step that doesn't lengthen the subsequence, and a lane
        carries whenever that grows. The update is Crochemore, Iliopoulos, Pinzon and Reid's.
        """
        fitting, others = self._fitting, self._others
        column = self._steps
        columns = []
        for symbol in reversed(path):
            column = column + (column & fitting[symbol]) | column & others[symbol]
            columns.append(column)
        lanes = column.to_bytes(self._bytes * len(self._variants), "little")
        lengths = lanes[self._bytes - 1 :: self._bytes]
        lane = lengths.index(max(lengths))
        return Closest(len(self._variants[lane]) - lengths[lane], lane, path, columns)

    def trace(self, closest: Closest) -> tuple[bytes, list[int | None]]:
        """The variant, and the call that each step has in the subsequence. Early steps come first."""
        unpaired, lane, path, columns = closest
        variant = self._variants[lane]
        start = (lane + 1) * self._width - 8 - len(variant)
        taken: list[int | None] = []
        position = -1
        for symbol in variant:
            found = path.find(symbol, position + 1)
            if unpaired and found != position + 1:
                to_come = (1 << len(variant) - len(taken)) - 1
                if found < 0 or (columns[~found] >> start & to_come).bit_count() > unpaired:
                    taken.append(None)
                    unpaired -= 1
                    continue
            taken.append(position := found)
        return variant, taken
