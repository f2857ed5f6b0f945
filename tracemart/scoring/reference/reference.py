"""A compiled reference, and its form as JSON."""

import json
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

from .checks import check_throughout, too_deep
from .counting import count_variants
from .errors import InvalidReference, Location
from .parser import Parser
from .steps import Step
from .tree import EMPTY, Node, OneOf, Repeat, Series, items_of, series, steps_in


@dataclass(frozen=True)
class Reference:
    """A set of allowed paths, its variants.

    `variant_count` is None when a repeat has no bound. It counts the ways to make the
    reference's choices, so a path that two of them produce counts twice.
    """

    tree: Node
    variant_count: int | None = field(compare=False)

    @classmethod
    def from_tree(cls, tree: Node, location: Location = ()) -> Self:
        check_throughout(tree, location)
        return cls(tree, count_variants(tree, location))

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
        """The structured form; references with equal trees give equal text."""
        return json.dumps([_plain(item) for item in items_of(self.tree)], separators=(",", ":"))

    @property
    def count_in_words(self) -> str:
        """How many variants it has."""
        if (count := self.variant_count) is None:
            return "unlimited"
        return f"{count:,}" if count < 10**18 else f"over 10^{len(str(count - 1)) - 1}"

    @cached_property
    def steps(self) -> tuple[Step, ...]:
        """The distinct steps, in the order they first appear."""
        return tuple(dict.fromkeys(steps_in(self.tree)))

    @cached_property
    def uses_arguments(self) -> bool:
        return any(step.rule for step in self.steps)


def _plain(node: Node) -> object:
    if isinstance(node, Step):
        return node.label
    children = [_plain(child) for child in node.children]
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
