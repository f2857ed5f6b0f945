"""Count the variants of a tree without listing them."""

from collections import Counter
from collections.abc import Iterable
from math import factorial, prod

from .checks import beyond_limits
from .errors import Location
from .limits import MAX_COUNT_DIGITS
from .steps import Step
from .tree import AnyOrder, Node, OneOf, Repeat

_TOO_MANY: int = 10**MAX_COUNT_DIGITS


def count_variants(node: Node, location: Location) -> int | None:
    """The ways to make a tree's choices, or None if a repeat has no bound."""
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
    return (isinstance(node, Repeat) and node.most is None) or any(
        map(_is_unbounded, node.children)
    )


def _count(node: Node) -> int:
    """Exact below _TOO_MANY; beyond it, some number that is no smaller."""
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
