"""The `tool_batching` layer, which regroups a flat list's calls of one tool into turns."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

from .batches import Grouping, regroup, write_out
from .errors import InvalidReference, LocatedWarning, Location
from .limits import MAX_LISTED_COMBINATIONS, beyond_limits
from .settings import Batching
from .steps import Step
from .tree import Node, items_of, series

_TOOLS_NODE = Step("CHAIN", "tools")
# AI-NativeBench's list, which leaves out [2, 2]; following it keeps figures comparable.
_FOUR_CALLS = ((1, 1, 1, 1), (2, 1, 1), (1, 2, 1), (1, 1, 2), (3, 1), (1, 3), (4,))


@dataclass(frozen=True)
class Batch:
    """The calls in `line[start:end]`, with the turns between them."""

    start: int
    end: int
    call: Step
    count: int
    turn: Node
    groupings: tuple[Grouping, ...] | None

    def as_node(self, location: Location) -> Node:
        return regroup(self.call, self.count, self.turn, self.groupings, location)

    def as_lines(self, location: Location) -> list[list[Node]]:
        """Write out every grouping, for calls that another layer must reach."""
        if self.groupings is None and 2 ** (self.count - 1) > MAX_LISTED_COMBINATIONS:
            raise interlocked(location)
        groupings = self.groupings or tuple(_every_grouping(self.count))
        return [
            list(items_of(series(write_out(self.call, self.turn, sizes)))) for sizes in groupings
        ]


def interlocked(location: Location) -> InvalidReference:
    return beyond_limits(
        location,
        "its tool groups interlock, with each other or with a batch, in too many ways",
        "Keep each group's tools together, or write them with 'any_order'.",
    )


def find_batches(
    line: list[Node], settings: Batching, location: Location, warnings: list[LocatedWarning]
) -> list[Batch]:
    batches = []
    start = floor = 0
    while start < len(line):
        call = line[start]
        if not isinstance(call, Step) or call.kind != "TOOL" or not _opens(line, start, settings):
            start += 1
            continue
        turn = _turn_before(line, floor, start) if settings.turn is None else list(settings.turn)
        written, end = _written_groups(line, start, turn or [])
        if sum(written) > 1 and turn is None:
            message = (
                f"The calls of '{call.label}' are not regrouped: no AGENT step opens their turn. "
                "Add one, or set 'turn' under 'tool_batching'."
            )
            warnings.append((location, message))
        elif sum(written) > 1:
            groupings = _groupings_for(written, settings)
            if groupings is not None and written not in groupings:
                message = (
                    f"'groupings' leaves out {list(written)}, so the calls of '{call.label}' "
                    "don't match as they are written here."
                )
                warnings.append((location, message))
            batches.append(Batch(start, end, call, sum(written), series(turn or []), groupings))
        start = floor = end
    return batches


def _opens(line: list[Node], start: int, settings: Batching) -> bool:
    """Return whether a call opens a batch: it follows `Chain: tools` or the configured turn."""
    if start and line[start - 1] == _TOOLS_NODE:
        return True
    turn = settings.turn
    return bool(turn and tuple(line[max(start - len(turn), 0) : start]) == turn)


def _turn_before(line: list[Node], floor: int, start: int) -> list[Node] | None:
    for index in range(start - 1, floor - 1, -1):
        node = line[index]
        if isinstance(node, Step) and node.kind == "AGENT":
            return line[index:start]
    return None


def _written_groups(line: list[Node], start: int, turn: list[Node]) -> tuple[Grouping, int]:
    call = line[start]
    sizes = [0]
    end = start
    while True:
        if line[end : end + 1] == [call]:
            sizes[-1] += 1
            end += 1
        elif turn and line[end : end + len(turn) + 1] == [*turn, call]:
            sizes.append(0)
            end += len(turn)
        else:
            return tuple(sizes), end


def _groupings_for(written: Grouping, settings: Batching) -> tuple[Grouping, ...] | None:
    if settings.groupings is None:
        return None
    count = sum(written)
    if chosen := tuple(sizes for sizes in settings.groupings if sum(sizes) == count):
        return chosen
    # A layer only widens, so a list that itself says [2, 2] keeps it.
    return _FOUR_CALLS if count == 4 and written in _FOUR_CALLS else None


def _every_grouping(count: int) -> Iterator[Grouping]:
    for breaks in product((False, True), repeat=count - 1):
        sizes = [1]
        for is_break in breaks:
            if is_break:
                sizes.append(1)
            else:
                sizes[-1] += 1
        yield tuple(sizes)
