"""The size limits of a reference, and their checks. docs/references.md states them for users."""

from collections import Counter

from .errors import PREFIX, InvalidReference, Location
from .steps import Step
from .tree import AnyOrder, Node, depth_of, size_of, steps_in

MAX_SIZE = 20_000
MAX_DEPTH = 32
MAX_ANY_ORDER_ITEMS = 200
MAX_LOOKALIKE_ITEMS = 16
# Python refuses to print an integer of more than 4,300 digits.
MAX_COUNT_DIGITS = 4_000
# Layers that interlock are compiled by listing their combinations.
MAX_LISTED_COMBINATIONS = 720


def beyond_limits(location: Location, cause: str, remedy: str) -> InvalidReference:
    name = "The reference"
    if location[:1] == ("tasks",) and len(location) > 1:
        name = f"The reference of task '{location[1]}'"
    elif location and str(location[0]).startswith(PREFIX):
        name = f"The reference '{location[0]}'"
    return InvalidReference(location, f"{name} is beyond the limits: {cause}. {remedy}")


def too_large(location: Location) -> InvalidReference:
    return beyond_limits(
        location,
        f"with every required repetition written out, it has over {MAX_SIZE:,} parts",
        "Lower 'min' or 'count', or write one 'repeat' or 'any_order' in place of many lists.",
    )


def too_deep(location: Location) -> InvalidReference:
    return beyond_limits(location, f"it nests over {MAX_DEPTH} levels deep", "Flatten it.")


def checked(node: Node, location: Location) -> Node:
    """Return a node whose children have been checked, or raise if it is beyond the limits."""
    if size_of(node) > MAX_SIZE:
        raise too_large(location)
    if depth_of(node) > MAX_DEPTH:
        raise too_deep(location)
    if isinstance(node, AnyOrder):
        _check_any_order(node, location)
    return node


def check_throughout(tree: Node, location: Location) -> None:
    """Check every node of a finished tree once more, since filtering can make items alike."""
    pending = [tree]
    while pending:
        node = pending.pop()
        if not isinstance(node, Step):
            checked(node, location)
            pending += node.children


def _check_any_order(node: AnyOrder, location: Location) -> None:
    if len(node.items) > MAX_ANY_ORDER_ITEMS:
        raise beyond_limits(
            location,
            f"{len(node.items)} items may come in any order, and the most is {MAX_ANY_ORDER_ITEMS}",
            "Split them into stages, or use a 'repeat' of a 'one_of'.",
        )
    # Items that compete for the same calls can only be placed by trying their subsets.
    item_steps = [set(steps_in(item)) for item in set(node.items)]
    owners = Counter(step for steps in item_steps for step in steps)
    lookalikes = sum(
        all(step.has_wildcard or owners[step] > 1 for step in steps)
        for steps in item_steps
        if steps
    )
    if lookalikes > MAX_LOOKALIKE_ITEMS:
        raise beyond_limits(
            location,
            f"{lookalikes} items that may come in any order hold only wildcards and steps of "
            f"other items, and the most is {MAX_LOOKALIKE_ITEMS}",
            "Write their names in full, or split them into stages.",
        )
