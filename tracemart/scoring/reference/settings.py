"""Read the layers' settings in a reference file: `dynamic_matching` and the tool groups."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property

from .batches import Grouping, read_groupings
from .errors import InvalidReference, Location, describe, suggest
from .parser import Parser
from .steps import Step, fits, split_label
from .tree import Node, items_of
from .values import check_keys, read_list, read_mapping, read_names, read_switch, read_text

LAYERS = ("tool_batching", "llm_insertion", "tool_permutation")


@dataclass(frozen=True)
class ToolGroup:
    name: str
    tools: tuple[str, ...]
    location: Location

    @cached_property
    def _names(self) -> frozenset[str]:
        return frozenset(self.tools)

    @cached_property
    def _patterns(self) -> list[str]:
        return [tool for tool in self.tools if "*" in tool]

    def holds(self, node: Node) -> bool:
        if not isinstance(node, Step) or node.kind != "TOOL":
            return False
        if node.name in self._names:
            return True
        return bool(self._patterns) and any(fits(tool, node.name) for tool in self._patterns)

    def places_in(self, line: list[Node]) -> list[int]:
        return [index for index, node in enumerate(line) if self.holds(node)]


@dataclass(frozen=True)
class Batching:
    turn: tuple[Node, ...] | None = None
    # None allows every grouping; a count that none of these adds up to gets the usual ones.
    groupings: tuple[Grouping, ...] | None = ()


@dataclass(frozen=True)
class LayerSettings:
    enabled: frozenset[str]
    groups: tuple[ToolGroup, ...]
    batching: Batching
    insertion_groups: tuple[str, ...] | None


def read_settings(
    document: Mapping[str, object], parser: Parser, clean_name: Callable[[str], str]
) -> LayerSettings:
    groups = _read_groups(document.get("permutable_tool_groups"), clean_name)
    layers = _read_layers(document.get("dynamic_matching"))
    batching, insertion_groups = Batching(), None
    enabled = set()
    for layer in LAYERS:
        value = layers.get(layer, True)
        location = ("dynamic_matching", layer)
        if layer == "tool_batching" and isinstance(value, Mapping):
            batching = _read_batching(value, location, parser)
        elif layer == "llm_insertion" and isinstance(value, list | tuple):
            insertion_groups = _read_group_names(value, location, groups)
        elif not read_switch(value, location):
            continue
        enabled.add(layer)
    return LayerSettings(frozenset(enabled), groups, batching, insertion_groups)


def read_tools(
    value: object, location: Location, clean_name: Callable[[str], str]
) -> tuple[str, ...]:
    """Return the bare names of tools, from entries written `Tool: x` or `x`."""
    names = []
    for index, entry in enumerate(read_list(value, location, "a list of tools")):
        place = (*location, index)
        if isinstance(entry, Mapping) and [str(key).upper() for key in entry] == ["TOOL"]:
            name = read_text(next(iter(entry.values())), place)
        else:
            text = read_text(entry, place)
            kind, rest = split_label(text)
            name = read_text(rest, place) if kind == "TOOL" and ":" in text else text
        names.append(clean_name(name).strip() or name)
    return tuple(dict.fromkeys(names))


def _read_layers(value: object) -> Mapping[str, object]:
    location = ("dynamic_matching",)
    if value is None:
        return {}
    if isinstance(value, bool | str):
        return dict.fromkeys(LAYERS, read_switch(value, location))
    layers = read_mapping(value, location, "true, false or a mapping of layers")
    check_keys(layers, location, LAYERS)
    return layers


def _read_groups(value: object, clean_name: Callable[[str], str]) -> tuple[ToolGroup, ...]:
    key = "permutable_tool_groups"
    entries: list[tuple[str, str | int, object]]
    if value is None:
        return ()
    if isinstance(value, list | tuple):
        entries = [(str(index + 1), index, tools) for index, tools in enumerate(value)]
    else:
        named = read_mapping(value, (key,), "a mapping of names to lists of tools")
        entries = [(name, name, tools) for name, tools in named.items()]
    return tuple(
        ToolGroup(name, read_tools(tools, (key, place), clean_name), (key, place))
        for name, place, tools in entries
    )


def _read_batching(value: object, location: Location, parser: Parser) -> Batching:
    fields = read_mapping(value, location, "a mapping")
    check_keys(fields, location, ("turn", "groupings"))
    turn = None
    if "turn" in fields:
        turn = items_of(parser.node(fields["turn"], (*location, "turn")))
    if "groupings" not in fields:
        return Batching(turn)
    return Batching(turn, read_groupings(fields["groupings"], (*location, "groupings")))


def _read_group_names(
    value: object, location: Location, groups: tuple[ToolGroup, ...]
) -> tuple[str, ...]:
    names = read_names(value, location)
    known = [group.name for group in groups]
    for index, name in enumerate(names):
        if name not in known:
            remedy = suggest(name, known) if known else "Add it to 'permutable_tool_groups'."
            raise InvalidReference(
                (*location, index), f"No tool group is named {describe(name)}. {remedy}"
            )
    return names
