"""Widen a flat list by the three layers: batching, LLM insertion and tool order.

A line is a list whose plain steps the layers may still act on; other items stay as they are.
"""

from collections.abc import Collection, Sequence
from itertools import pairwise, permutations
from math import factorial

from .batching_layer import find_batches, interlocked
from .errors import LocatedWarning, Location
from .limits import MAX_LISTED_COMBINATIONS, MAX_SIZE, checked
from .settings import LayerSettings, ToolGroup
from .steps import Step
from .tree import Node, any_order, one_of, optional, series

Line = list[Node]

_OPTIONAL_LLM = optional(Step("LLM", "*"))


class Widening:
    """A flat list widened by some of the layers: its tree, and what each layer did to it."""

    def __init__(
        self, line: Line, settings: LayerSettings, layers: Collection[str], location: Location
    ) -> None:
        self.actions: dict[str, list[str]] = {layer: [] for layer in layers}
        self.warnings: list[LocatedWarning] = []
        self._settings = settings
        self._location = location
        self._groups = [group for group in settings.groups if len(group.places_in(line)) > 1]

        inserting = self._insertion_groups(line) if "llm_insertion" in layers else []
        permuting = self._groups if "tool_permutation" in layers else []
        for group in permuting:
            count = len(group.places_in(line))
            self.actions["tool_permutation"].append(f"the {count} tools of '{group.name}' swap")
        lines = [line]
        if "tool_batching" in layers:
            lines = self._regroup(line, [*inserting, *permuting])
        lines = [self._insert_llms(each, inserting) for each in lines]
        self.tree = checked(one_of(map(series, self._permute(lines, permuting))), location)

    def _regroup(self, line: Line, groups: Sequence[ToolGroup]) -> list[Line]:
        lines: list[Line] = [[]]
        done = 0
        for batch in find_batches(line, self._settings.batching, self._location, self.warnings):
            self.actions["tool_batching"].append(
                f"{batch.count} calls of '{batch.call.label}' are regrouped"
            )
            if any(group.holds(batch.call) for group in groups):
                options = batch.as_lines(self._location)
            else:
                options = [[batch.as_node(self._location)]]
            self._check_listing(len(lines) * len(options), line)
            lines = [head + line[done : batch.start] + tail for head in lines for tail in options]
            done = batch.end
        return [head + line[done:] for head in lines]

    def _insertion_groups(self, line: Line) -> list[ToolGroup]:
        named = self._settings.insertion_groups
        chosen = []
        for group in self._groups:
            adjacent = [right == left + 1 for left, right in pairwise(group.places_in(line))]
            if all(adjacent) if named is None else group.name in named:
                chosen.append(group)
                self.actions["llm_insertion"].append(
                    f"an optional 'LLM: *' stands between the tools of '{group.name}'"
                )
            elif named is None and any(adjacent):
                message = (
                    f"Only some tools of '{group.name}' stand side by side, so no LLM call is "
                    "allowed between them. Name the group under 'llm_insertion' to allow one."
                )
                self.warnings.append((self._location, message))
        return chosen

    def _insert_llms(self, line: Line, groups: Sequence[ToolGroup]) -> Line:
        named = self._settings.insertion_groups is not None
        before = {
            right
            for group in groups
            for left, right in pairwise(group.places_in(line))
            if named or right == left + 1
        }
        return [
            item
            for index, node in enumerate(line)
            for item in ([_OPTIONAL_LLM, node] if index in before else [node])
        ]

    def _permute(self, lines: list[Line], groups: Sequence[ToolGroup]) -> list[Line]:
        # Narrowest first, so that a group that lies between two tools of another nests in it.
        pending = sorted(groups, key=lambda group: _width(group.places_in(lines[0])))
        while pending:
            group = pending.pop(0)
            permuted: list[Line] = []
            for line in lines:
                permuted += self._permute_group(line, group, pending)
                self._check_listing(len(permuted), line)
            lines = permuted
        return lines

    def _permute_group(self, line: Line, group: ToolGroup, others: list[ToolGroup]) -> list[Line]:
        places = group.places_in(line)
        tools = [line[place] for place in places]
        first, end = places[0], places[-1] + 1
        if not any(other.places_in(line[first:end]) for other in others):
            gaps = [series(line[left + 1 : right]) for left, right in pairwise(places)]
            return [[*line[:first], checked(any_order(tools, gaps), self._location), *line[end:]]]
        # Groups that interlock don't nest, so this one's orders are listed.
        self._check_listing(factorial(len(places)), line)
        moves = (dict(zip(places, order, strict=True)) for order in permutations(tools))
        return [[move.get(index, node) for index, node in enumerate(line)] for move in moves]

    def _check_listing(self, count: int, line: Line) -> None:
        if count > MAX_LISTED_COMBINATIONS or (count > 1 and count * len(line) > MAX_SIZE):
            raise interlocked(self._location)


def _width(places: list[int]) -> int:
    return places[-1] - places[0]
