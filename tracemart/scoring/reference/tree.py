"""The syntax tree that both forms of a reference compile to.

Build nodes with the functions below, which keep a tree in its simplest form.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, zip_longest

from .steps import Step


class _Branch:
    @property
    def children(self) -> tuple["Node", ...]:
        raise NotImplementedError

    @cached_property
    def size(self) -> int:
        return 1 + sum(map(size_of, self.children))

    @cached_property
    def depth(self) -> int:
        return 1 + max(map(depth_of, self.children), default=0)


@dataclass(frozen=True)
class Series(_Branch):
    items: tuple["Node", ...]

    @property
    def children(self) -> tuple["Node", ...]:
        return self.items


@dataclass(frozen=True)
class OneOf(_Branch):
    options: tuple["Node", ...]

    @property
    def children(self) -> tuple["Node", ...]:
        return self.options


@dataclass(frozen=True)
class Repeat(_Branch):
    body: "Node"
    least: int
    most: int | None

    @property
    def children(self) -> tuple["Node", ...]:
        return (self.body,)

    @cached_property
    def size(self) -> int:
        return 1 + max(self.least, 1) * size_of(self.body)


@dataclass(frozen=True)
class AnyOrder(_Branch):
    """Items that may come in any order. `gaps[i]` stands after whichever item takes place i."""

    items: tuple["Node", ...]
    gaps: tuple["Node", ...]

    @property
    def children(self) -> tuple["Node", ...]:
        return self.items + self.gaps


Node = Step | Series | OneOf | Repeat | AnyOrder
EMPTY = Series(())


def size_of(node: Node) -> int:
    """Count the steps and constructs, with every required repetition written out."""
    return 1 if isinstance(node, Step) else node.size


def depth_of(node: Node) -> int:
    return 0 if isinstance(node, Step) else node.depth


def items_of(node: Node) -> tuple[Node, ...]:
    return node.items if isinstance(node, Series) else (node,)


def series(nodes: Iterable[Node]) -> Node:
    items = tuple(item for node in nodes for item in items_of(node))
    return items[0] if len(items) == 1 else Series(items)


def one_of(nodes: Iterable[Node]) -> Node:
    options = tuple(dict.fromkeys(nodes))
    return options[0] if len(options) == 1 else OneOf(options)


def repeat(body: Node, least: int, most: int | None) -> Node:
    if body == EMPTY or most == 0:
        return EMPTY
    return body if least == most == 1 else Repeat(body, least, most)


def optional(body: Node) -> Node:
    return repeat(body, 0, 1)


def any_order(nodes: Iterable[Node], gaps: Iterable[Node]) -> Node:
    items, between = tuple(nodes), tuple(gaps)
    if all(gap == EMPTY for gap in between):
        items = tuple(item for item in items if item != EMPTY)
        between = between[: max(len(items) - 1, 0)]
    if all(item == items[0] for item in items):
        return series(chain.from_iterable(zip_longest(items, between, fillvalue=EMPTY)))
    return AnyOrder(items, between)


def steps_in(node: Node) -> Iterator[Step]:
    pending = [node]
    while pending:
        current = pending.pop()
        if isinstance(current, Step):
            yield current
        else:
            pending.extend(reversed(current.children))


def keep_steps(node: Node, keep: Callable[[Step], bool]) -> Node:
    """Return the tree without the steps that `keep` rejects."""
    if isinstance(node, Step):
        return node if keep(node) else EMPTY
    children = [keep_steps(child, keep) for child in node.children]
    if isinstance(node, Series):
        return series(children)
    if isinstance(node, OneOf):
        return one_of(children)
    if isinstance(node, Repeat):
        return repeat(children[0], node.least, node.most)
    return any_order(children[: len(node.items)], children[len(node.items) :])
