"""Batches: calls of one tool, split into groups with a turn between each group and the next."""

from collections.abc import Sequence

from .errors import Location
from .limits import MAX_SIZE, checked, too_large
from .tree import Node, one_of, optional, repeat, series, size_of
from .values import read_count, read_list, unexpected_value

Grouping = tuple[int, ...]


def read_groupings(value: object, location: Location) -> tuple[Grouping, ...] | None:
    """Return the lists of group sizes, or None for `all`."""
    if value == "all":
        return None
    what = "'all' or lists of group sizes, such as [[1, 3], [4]]"
    groupings = []
    for index, grouping in enumerate(read_list(value, location, what)):
        place = (*location, index)
        sizes = read_list(grouping, place, what)
        groupings.append(tuple(read_count(size, (*place, i), 1) for i, size in enumerate(sizes)))
    if not groupings or not all(groupings):
        raise unexpected_value(what, "[]", location)
    return tuple(groupings)


def regroup(
    call: Node, count: int, turn: Node, groupings: Sequence[Grouping] | None, location: Location
) -> Node:
    """Return a node for `count` calls in any grouping, without the first group's opening turn."""
    if groupings is None:
        later_calls = repeat(series([optional(turn), call]), count - 1, count - 1)
        return checked(series([call, later_calls]), location)
    if sum(count * size_of(call) + len(sizes) * size_of(turn) for sizes in groupings) > MAX_SIZE:
        raise too_large(location)
    options = (series(write_out(call, turn, sizes)) for sizes in groupings)
    return checked(one_of(options), location)


def write_out(call: Node, turn: Node, sizes: Grouping) -> list[Node]:
    return [node for size in sizes for node in (turn, *[call] * size)][1:]
