"""A compiled reference, its form as JSON, and the count of its variants."""

import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from math import factorial, prod
from typing import Self

from .errors import InvalidReference, Location
from .limits import MAX_COUNT_DIGITS, beyond_limits, check_throughout, too_deep
from .parser import Parser
from .steps import Step
from .tree import EMPTY, AnyOrder, Node, OneOf, Repeat, Series, items_of, series, steps_in

_TOO_MANY: int = 10**MAX_COUNT_DIGITS


@dataclass(frozen=True)
class Reference:
    """A reference trajectory: a set of allowed paths, which are its variants.

    `variant_count` is None when a repeat has no bound. It counts the ways to make the
    reference's choices, so a path that two of them produce counts twice.
    """

    tree: Node
    variant_count: int | None = field(compare=False)

    @classmethod
    def from_tree(cls, tree: Node, location: Location = ()) -> Self:
        check_throughout(tree, location)
        return cls(tree, _count_variants(tree, location))

    @classmethod
    def from_list(cls, items: object) -> Self:
        """Read a list in the structured form, as it is written: no layer widens it."""
        return cls.from_tree(series(Parser().items(items, ())))

    @classmethod
    def from_json(cls, text: str) -> Self:
        try:
            items = json.loads(text)
        except RecursionError as error:
            raise too_deep(()) from error
        except ValueError as error:
            raise InvalidReference(
                (), f'Not valid JSON ({error}). Write a list such as ["Tool: search"].'
            ) from error
        return cls.from_list(items)

    def to_json(self) -> str:
        """Return the structured form as JSON. References with equal trees give equal text."""
        return json.dumps([_as_data(item) for item in items_of(self.tree)], separators=(",", ":"))

    @property
    def count_in_words(self) -> str:
        """Return the number of variants, formatted for a message."""
        if (count := self.variant_count) is None:
            return "unlimited"
        return f"{count:,}" if count < 10**18 else f"over 10^{len(str(count - 1)) - 1}"

    @cached_property
    def steps(self) -> tuple[Step, ...]:
        """Return the distinct steps, in the order they first appear."""
        return tuple(dict.fromkeys(steps_in(self.tree)))

    @cached_property
    def uses_arguments(self) -> bool:
        return any(step.rule for step in self.steps)


def _as_data(node: Node) -> object:
    if isinstance(node, Step):
        return node.label
    children = [_as_data(child) for child in node.children]
    if isinstance(node, Series):
        return children
    if isinstance(node, OneOf):
        return {"one_of": children}
    if isinstance(node, Repeat):
        if (node.least, node.most) == (0, 1):
            return {"optional": children[0]}
        bound = {} if node.most is None else {"max": node.most}
        return {"repeat": children[0], "min": node.least, **bound}
    items, gaps = children[: len(node.items)], children[len(node.items) :]
    if len(set(node.gaps)) > 1:
        return {"any_order": items, "gaps": gaps}
    return {"any_order": items} | ({} if node.gaps[0] == EMPTY else {"between": gaps[0]})


def _count_variants(node: Node, location: Location) -> int | None:
    """Count the ways to make a tree's choices, or return None if a repeat has no bound."""
    if _is_unbounded(node):
        return None
    count = _count(node)
    if count >= _TOO_MANY:
        raise beyond_limits(
            location,
            f"it has 10^{MAX_COUNT_DIGITS} variants or more",
            "Lower the 'max' of its repeats, or leave 'max' out.",
        )
    return count


def _is_unbounded(node: Node) -> bool:
    if isinstance(node, Step):
        return False
    is_endless = isinstance(node, Repeat) and node.most is None
    return is_endless or any(map(_is_unbounded, node.children))


def _count(node: Node) -> int:
    """Count variants exactly below _TOO_MANY. Beyond it, return some number that is no smaller."""
    if isinstance(node, Step):
        return 1
    counts = map(_count, node.children)
    if isinstance(node, OneOf):
        return sum(counts)
    if isinstance(node, Repeat):
        assert node.most is not None
        return _sum_of_powers(next(counts), node.least, node.most)
    if isinstance(node, AnyOrder):
        same = prod(map(factorial, Counter(node.items).values()))
        return _product([factorial(len(node.items)) // same, *counts])
    return _product(counts)


def _product(factors: Iterable[int]) -> int:
    product = 1
    for factor in factors:
        product *= factor
        if product >= _TOO_MANY:
            return _TOO_MANY
    return product


def _sum_of_powers(base: int, least: int, most: int) -> int:
    if base == 1:
        return most - least + 1
    if (base.bit_length() - 1) * most > _TOO_MANY.bit_length():
        return _TOO_MANY
    return (int(base ** (most + 1)) - int(base**least)) // (base - 1)
