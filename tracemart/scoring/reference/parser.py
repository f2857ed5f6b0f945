"""Parse a reference's structured form into a tree."""

from collections.abc import Callable, Collection, Mapping

from .arguments import MODES, ArgumentRule, split_rule
from .batches import read_groupings, regroup
from .errors import InvalidReference, Location, describe, suggest
from .limits import MAX_DEPTH, MAX_SIZE, checked, too_deep, too_large
from .steps import Step, split_label
from .tree import EMPTY, Node, any_order, one_of, optional, repeat, series, size_of
from .values import (
    check_keys,
    read_choice,
    read_count,
    read_list,
    read_mapping,
    read_names,
    read_text,
    unexpected_value,
)

DEFAULT_KINDS = ("SPAN", "CHAIN", "AGENT", "LLM", "TOOL")
KNOWN_KINDS = (*DEFAULT_KINDS, "RETRIEVER", "EMBEDDING", "RERANKER", "GUARDRAIL", "EVALUATOR")

CONSTRUCT_OPTIONS = {
    "optional": (),
    "one_of": (),
    "repeat": ("min", "max"),
    "any_order": ("between", "gaps"),
    "batch": ("count", "turn", "groupings"),
    "step": ("args", "match", "keys"),
}

Fields = Mapping[str, object]


def unchanged(name: str) -> str:
    return name


class Parser:
    """A parser for one reference, which remembers where each kind of step first stood."""

    def __init__(
        self, clean_name: Callable[[str], str] = unchanged, kinds: Collection[str] = ()
    ) -> None:
        self.kind_locations: dict[str, Location] = {}
        self._clean_name = clean_name
        self._kinds = {*KNOWN_KINDS, *kinds}
        self._values_read = 0

    def items(self, data: object, location: Location) -> list[Node]:
        nodes = []
        size = 0
        for index, item in enumerate(read_list(data, location, "a list of steps")):
            nodes.append(self.node(item, (*location, index)))
            size += size_of(nodes[-1])
            if size > 2 * MAX_SIZE:
                raise too_large(location)
        return nodes

    def node(self, data: object, location: Location) -> Node:
        # Lists of lists leave no trace in the tree, so the reading has its own, looser, bounds.
        self._values_read += 1
        if self._values_read > 2 * MAX_SIZE:
            raise too_large(location)
        if len(location) > 3 * MAX_DEPTH:
            raise too_deep(location)
        if isinstance(data, str):
            return self._step(data, location)
        if isinstance(data, list | tuple):
            return checked(series(self.items(data, location)), location)
        fields = read_mapping(data, location, "a step such as 'Tool: search', a list or a mapping")
        return checked(self._mapping(fields, location), location)

    def _mapping(self, fields: Fields, location: Location) -> Node:
        constructs = [key for key in fields if key in CONSTRUCT_OPTIONS]
        if not constructs:
            return self._step(self._unquoted_step(fields, location), location)
        name = constructs[0]
        if len(constructs) > 1:
            raise InvalidReference(
                (*location, constructs[1]),
                f"'{name}' and '{constructs[1]}' stand in one item. Give each its own '- '.",
            )
        check_keys(fields, location, (name, *CONSTRUCT_OPTIONS[name]))
        match name:
            case "optional":
                return optional(self.node(fields[name], (*location, name)))
            case "one_of":
                return self._one_of(fields, location)
            case "repeat":
                return self._repeat(fields, location)
            case "any_order":
                return self._any_order(fields, location)
            case "batch":
                return self._batch(fields, location)
            case _:
                return self._step_with_arguments(fields, location)

    def _unquoted_step(self, fields: Fields, location: Location) -> str:
        """Return the label of `- Tool: search`, which YAML reads as a mapping."""
        if not fields:
            raise InvalidReference(location, "An empty mapping is no step. Remove it.")
        # Only a known kind is a step, or a mistyped `optinal:` would be filtered out unseen.
        kind = next((key for key in fields if key.upper() in self._kinds), None)
        if kind is None:
            options = {option for options in CONSTRUCT_OPTIONS.values() for option in options}
            key = next((key for key in fields if key not in options), next(iter(fields)))
            raise InvalidReference(
                (*location, key),
                f"Unknown key {describe(key)}. {suggest(key, CONSTRUCT_OPTIONS)} "
                "If it is a kind of step, put the whole step in quotes.",
            )
        if len(fields) > 1:
            raise InvalidReference(
                location,
                f"'{kind}' has other keys beside it. Give each step its own '- ', and write one "
                f"with arguments as step: \"{kind}: name\" with 'args'.",
            )
        return f"{kind}: {read_text(fields[kind], (*location, kind))}"

    def _step(self, text: str, location: Location) -> Step:
        head, rule = split_rule(text, location)
        kind, name = split_label("*: *" if head.strip() == "*" else head)
        if not kind or not name:
            raise InvalidReference(
                location,
                f"{describe(text)} is not a step. Write its kind and its name, as in "
                "'Tool: search' or 'LLM: *'.",
            )
        self.kind_locations.setdefault(kind, location)
        return Step(kind, self._clean_name(name).strip() or name, rule)

    def _step_with_arguments(self, fields: Fields, location: Location) -> Step:
        place = (*location, "step")
        text = fields["step"]
        if isinstance(text, Mapping):
            text = self._unquoted_step(read_mapping(text, place, "a step"), place)
        if not isinstance(text, str):
            raise unexpected_value("a step such as 'Tool: search'", text, place)
        step = self._step(text, place)
        if len(fields) == 1:
            return step
        if step.rule:
            raise InvalidReference(place, "The arguments are given twice. Keep only 'args'.")
        if "args" not in fields and fields.get("keys") not in ([], ()):
            raise InvalidReference(
                location, "'match' and 'keys' need 'args'. Write 'args: {}' for no arguments."
            )
        place = (*location, "args")
        values = read_mapping(fields.get("args", {}), place, "a mapping of arguments")
        mode = read_choice(fields.get("match", "subset"), (*location, "match"), MODES)
        keys = fields.get("keys")
        names = None if keys is None else set(read_names(keys, (*location, "keys")))
        return Step(step.kind, step.name, ArgumentRule.build(values, mode, names, place))

    def _one_of(self, fields: Fields, location: Location) -> Node:
        place = (*location, "one_of")
        options = self.items(fields["one_of"], place)
        if not options:
            raise InvalidReference(place, "'one_of' has nothing to choose from. Add an option.")
        return one_of(options)

    def _repeat(self, fields: Fields, location: Location) -> Node:
        least = read_count(fields.get("min", 1), (*location, "min"), 0)
        most = None
        if fields.get("max") is not None:
            most = read_count(fields["max"], (*location, "max"), 0)
            if most < least:
                raise InvalidReference(
                    (*location, "max"),
                    f"'max' is {describe(most)}, below 'min', which is {describe(least)}. "
                    "Raise 'max' or lower 'min'.",
                )
        return repeat(self.node(fields["repeat"], (*location, "repeat")), least, most)

    def _any_order(self, fields: Fields, location: Location) -> Node:
        items = self.items(fields["any_order"], (*location, "any_order"))
        gap_count = max(len(items) - 1, 0)
        if "gaps" not in fields:
            between = self.node(fields.get("between", []), (*location, "between"))
            if gap_count * size_of(between) > MAX_SIZE:
                raise too_large(location)
            return any_order(items, [between] * gap_count)
        place = (*location, "gaps")
        if "between" in fields:
            raise InvalidReference(place, "'between' and 'gaps' exclude each other. Keep one.")
        gaps = self.items(fields["gaps"], place)
        if len(gaps) != gap_count:
            raise InvalidReference(
                place,
                f"{len(items)} items need {gap_count} gaps, but there are {len(gaps)}. "
                "Write [] for an empty one.",
            )
        return any_order(items, gaps)

    def _batch(self, fields: Fields, location: Location) -> Node:
        if "count" not in fields:
            raise InvalidReference(location, "'batch' needs 'count', the number of calls. Add it.")
        count = read_count(fields["count"], (*location, "count"), 1)
        call = self.node(fields["batch"], (*location, "batch"))
        turn = self.node(fields["turn"], (*location, "turn")) if "turn" in fields else EMPTY
        groupings = read_groupings(fields.get("groupings", "all"), (*location, "groupings"))
        for index, sizes in enumerate(groupings or ()):
            if sum(sizes) != count:
                raise InvalidReference(
                    (*location, "groupings", index),
                    f"These groups hold {describe(sum(sizes))} calls, but 'count' is "
                    f"{describe(count)}. Make them agree.",
                )
        return series([turn, regroup(call, count, turn, groupings, location)])
