"""Parse YAML into plain data with line numbers, so that an error can point at a line."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import yaml

from ..limits import MAX_YAML_CHARACTERS, MAX_YAML_DEPTH, MAX_YAML_VALUES, within_length
from ..rows import InputError

Location = tuple[str | int, ...]

_CONSTANTS = {"true": True, "false": False, "null": None, "~": None, "": None}
_INTEGER = re.compile(r"-?(0|[1-9]\d{0,99})")
_FLOAT = re.compile(r"-?(0|[1-9]\d*)?(\.\d+)?(?<=\d)([eE][-+]?\d+)?")


@dataclass
class YamlDocument:
    data: object = None
    lines: dict[Location, int] = field(default_factory=dict)

    def line_of(self, location: Sequence[str | int]) -> int:
        """Return the line of a value, or of its nearest ancestor that the document has."""
        known = (tuple(location[:length]) for length in range(len(location), -1, -1))
        return next((self.lines[place] for place in known if place in self.lines), 1)


def parse_yaml(text: str) -> YamlDocument:
    """Parse YAML. Keys stay text, and so do `NO`, `007` and dates, which YAML 1.1 would convert."""
    within_length(text, MAX_YAML_CHARACTERS, "The YAML", None)
    document = YamlDocument()
    try:
        root = yaml.compose(text, Loader=yaml.SafeLoader)
    except yaml.MarkedYAMLError as error:
        raise InputError(
            f"Not valid YAML ({error.problem}). Check the indentation, and put quotes around "
            "text that holds ': ' or '*'.",
            error.problem_mark.line + 1 if error.problem_mark else None,
        ) from error
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError("Not valid YAML: control characters, or far too deep.") from error
    if root is not None:
        document.data = _convert(root, (), document.lines)
    return document


def _convert(node: yaml.Node, location: Location, lines: dict[Location, int]) -> object:
    line = lines.setdefault(location, node.start_mark.line + 1)
    if len(lines) > MAX_YAML_VALUES or len(location) > MAX_YAML_DEPTH:
        raise InputError(
            f"With its aliases written out, the YAML has over {MAX_YAML_VALUES:,} values or "
            f"{MAX_YAML_DEPTH} levels. Split it, or use fewer aliases.",
            line,
        )
    if isinstance(node, yaml.SequenceNode):
        return [_convert(item, (*location, index), lines) for index, item in enumerate(node.value)]
    if isinstance(node, yaml.MappingNode):
        return _convert_mapping(node, location, lines)
    is_plain = isinstance(node, yaml.ScalarNode) and node.style is None
    return _plain_scalar(node.value) if is_plain else node.value


def _convert_mapping(
    node: yaml.MappingNode, location: Location, lines: dict[Location, int]
) -> dict[str, object]:
    mapping: dict[str, object] = {}
    for key, value in node.value:
        line = key.start_mark.line + 1
        if not isinstance(key, yaml.ScalarNode):
            raise InputError("A key must be plain text. Put quotes around it.", line)
        if key.value in mapping:
            raise InputError(f"The key '{key.value}' stands twice. Keep one.", line)
        lines[(*location, key.value)] = line
        mapping[key.value] = _convert(value, (*location, key.value), lines)
    merged = mapping.pop("<<", [])
    for defaults in merged if isinstance(merged, list) else [merged]:
        if not isinstance(defaults, dict):
            raise InputError("'<<' must point at a mapping.", lines[(*location, "<<")])
        mapping = defaults | mapping
    return mapping


def _plain_scalar(text: str) -> object:
    if text.lower() in _CONSTANTS:
        return _CONSTANTS[text.lower()]
    if _INTEGER.fullmatch(text):
        return int(text)
    return float(text) if _FLOAT.fullmatch(text) else text
