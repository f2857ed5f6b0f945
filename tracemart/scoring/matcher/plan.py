"""The match plan: a reference rewritten for searching, with the same variants.

Leaves are slots. A slot takes one call, and stands for a step or for a choice among single
steps, which removes that choice from every search. Sets of slots are bit masks. Equal nodes are
one object, so they compare by identity.
"""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

from ..reference import Step, tree

UNBOUNDED = 10**9


class Bounds(NamedTuple):
    """Bounds on the variants of a part of the plan: their length, and the slots they hold."""

    shortest: int = 0
    longest: int = 0
    required: int = 0
    possible: int = 0

    def then(self, other: "Bounds") -> "Bounds":
        return Bounds(
            self.shortest + other.shortest,
            self.longest + other.longest,
            self.required | other.required,
            self.possible | other.possible,
        )

    def either(self, other: "Bounds") -> "Bounds":
        return Bounds(
            min(self.shortest, other.shortest),
            max(self.longest, other.longest),
            self.required & other.required,
            self.possible | other.possible,
        )

    def times(self, least: int, most: int) -> "Bounds":
        longest = min(self.longest * most, UNBOUNDED)
        return Bounds(self.shortest * least, longest, self.required if least else 0, self.possible)


@dataclass(frozen=True, eq=False)
class Slot:
    bounds: Bounds
    index: int


@dataclass(frozen=True, eq=False)
class Chain:
    bounds: Bounds
    parts: tuple["Part", ...]


@dataclass(frozen=True, eq=False)
class Choice:
    bounds: Bounds
    options: tuple["Part", ...]


@dataclass(frozen=True, eq=False)
class Loop:
    bounds: Bounds
    body: "Part"
    least: int
    most: int


class Item(NamedTuple):
    part: "Part"
    # An item that may be left out still has a place, which it leaves blank.
    omittable: bool
    # The slots that tell this item from the others.
    marks: int


@dataclass(frozen=True, eq=False)
class Shuffle:
    """Items that may come in any order."""

    bounds: Bounds
    items: tuple[Item, ...]
    # One for each place, the last one empty; or none at all if every one is empty.
    gaps: tuple["Part", ...]
    as_written: "Part"
    only_slots: bool


Part = Slot | Chain | Choice | Loop | Shuffle
NOTHING = Chain(Bounds(), ())


def total(parts: Iterable[Part]) -> Bounds:
    return reduce(Bounds.then, (part.bounds for part in parts), Bounds())


def parts_of(part: Part) -> tuple[Part, ...]:
    return part.parts if isinstance(part, Chain) else (part,)


class Plan:
    def __init__(self, node: tree.Node) -> None:
        self.slots: list[tuple[Step, ...]] = []
        self.loop_maximums: set[int] = set()
        self._known: dict[Hashable, Part] = {}
        self.root = self._compile(node)

    def _compile(self, node: tree.Node) -> Part:
        if isinstance(node, Step):
            return self._slot((node,))
        children = [self._compile(child) for child in node.children]
        if isinstance(node, tree.Series):
            return self._chain(children)
        if isinstance(node, tree.OneOf):
            return self._choice(children)
        if isinstance(node, tree.Repeat):
            return self._loop(children[0], node.least, min(node.most or UNBOUNDED, UNBOUNDED))
        return self._shuffle(children[: len(node.items)], children[len(node.items) :])

    def _intern(self, key: Hashable, make: Callable[[], Part]) -> Part:
        if key not in self._known:
            self._known[key] = make()
        return self._known[key]

    def _slot(self, steps: tuple[Step, ...]) -> Part:
        def make() -> Part:
            index = len(self.slots)
            self.slots.append(steps)
            return Slot(Bounds(1, 1, 1 << index, 1 << index), index)

        return self._intern(steps, make)

    def _chain(self, nested: Iterable[Part]) -> Part:
        parts = tuple(part for each in nested for part in parts_of(each))
        if len(parts) < 2:
            return parts[0] if parts else NOTHING
        return self._intern(("chain", parts), lambda: Chain(total(parts), parts))

    def _choice(self, options: Sequence[Part]) -> Part:
        """Compile a choice. Options mostly differ in one place, so their common ends stand once."""
        lines = [parts_of(option) for option in dict.fromkeys(options)]
        if len(lines) == 1:
            return options[0]
        head = _shared_start(lines)
        tail = _shared_start([line[head:][::-1] for line in lines])
        middles = [self._chain(line[head : len(line) - tail]) for line in lines]
        first = lines[0]
        return self._chain([*first[:head], self._fork(middles), *first[len(first) - tail :]])

    def _fork(self, nested: Sequence[Part]) -> Part:
        bodies = [_body_if_optional(option) for option in nested]
        flat = [
            option
            for body in bodies
            for option in (body.options if isinstance(body, Choice) else [body])
        ]
        steps = [step for part in flat if isinstance(part, Slot) for step in self.slots[part.index]]
        merged = self._slot(tuple(dict.fromkeys(steps))) if steps else NOTHING
        distinct = dict.fromkeys(merged if isinstance(part, Slot) else part for part in flat)
        options = tuple(option for option in distinct if option is not NOTHING)
        fork = options[0]
        if len(options) > 1:
            bounds = reduce(Bounds.either, (option.bounds for option in options))
            fork = self._intern(("choice", options), lambda: Choice(bounds, options))
        may_be_empty = NOTHING in distinct or bodies != list(nested)
        return self._loop(fork, 0, 1) if may_be_empty else fork

    def _loop(self, body: Part, least: int, most: int) -> Part:
        if body.bounds.shortest == 0:
            least = 0
        body = _body_if_optional(body)
        if isinstance(body, Loop) and body.least <= 1 and body.most == UNBOUNDED:
            body, most = body.body, UNBOUNDED
        if least == most == 1:
            return body
        self.loop_maximums.add(most)
        return self._intern(
            ("loop", body, least, most),
            lambda: Loop(body.bounds.times(least, most), body, least, most),
        )

    def _shuffle(self, written: Sequence[Part], between: Sequence[Part]) -> Part:
        gaps = (*between, NOTHING)
        as_written = self._chain(part for pair in zip(written, gaps, strict=True) for part in pair)
        seen, shared = 0, total(gaps).possible
        for part in dict.fromkeys(written):
            shared |= seen & part.bounds.possible
            seen |= part.bounds.possible
        items = tuple(self._item(part, shared) for part in written if part is not NOTHING)
        if all(gap is NOTHING for gap in gaps):
            gaps = ()
        only_slots = not gaps and all(isinstance(item.part, Slot) for item in items)
        return self._intern(
            ("shuffle", tuple(written), gaps),
            lambda: Shuffle(as_written.bounds, items, gaps, as_written, only_slots),
        )

    def _item(self, part: Part, shared: int) -> Item:
        marks = part.bounds.possible & ~shared or part.bounds.possible
        if isinstance(part, Loop) and part.least == 0:
            return Item(self._loop(part.body, 1, part.most), True, marks)
        return Item(part, False, marks)


def _body_if_optional(part: Part) -> Part:
    return part.body if isinstance(part, Loop) and (part.least, part.most) == (0, 1) else part


def _shared_start(lines: Sequence[Sequence[Part]]) -> int:
    for index, column in enumerate(zip(*lines, strict=False)):
        if len(set(column)) > 1:
            return index
    return min(map(len, lines))
