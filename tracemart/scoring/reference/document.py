"""Compile a whole reference file."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal

from .errors import PREFIX, InvalidReference, LocatedWarning, Location
from .layers import Line, Widening
from .limits import checked
from .parser import DEFAULT_KINDS, KNOWN_KINDS, Parser, unchanged
from .reference import Reference
from .settings import LAYERS, ToolGroup, read_settings, read_tools
from .steps import Step, fits
from .tree import EMPTY, Node, keep_steps, one_of, series
from .values import check_keys, read_choice, read_mapping, read_names, read_text

KEYS = (
    PREFIX,
    "project_name",
    "models",
    "extract_types",
    "target_tools",
    "retries",
    "tasks",
    "permutable_tool_groups",
    "dynamic_matching",
)


@dataclass(frozen=True)
class ReferenceDocument:
    project: str | None
    models: tuple[str, ...]
    extract_types: tuple[str, ...]
    target_tools: tuple[str, ...]
    retries: Literal["keep", "collapse"]
    default: Reference | None
    tasks: dict[str, Reference]
    widening: tuple[str, ...]
    warnings: tuple[LocatedWarning, ...]


def compile_document(
    data: object, clean_name: Callable[[str], str] = unchanged
) -> ReferenceDocument:
    """Compile the parsed YAML of a reference file; `clean_name` takes the noise out of names."""
    fields = read_mapping(data, (), f"a mapping with a key such as '{PREFIX}'")
    alternatives = {key: value for key, value in fields.items() if key.startswith(PREFIX)}
    check_keys({key: None for key in fields if key not in alternatives}, (), KEYS)
    given = {key: value for key, value in fields.items() if value is not None}

    project = given.get("project_name")
    targets = read_tools(given.get("target_tools", []), ("target_tools",), clean_name)
    tasks = read_mapping(given.get("tasks", {}), ("tasks",), "a mapping of task ids to steps")
    retries = read_choice(given.get("retries", "keep"), ("retries",), ("keep", "collapse"))
    if not alternatives and not tasks:
        raise InvalidReference((), f"There are no steps. Add a '{PREFIX}' list, or 'tasks'.")

    compiler = _Compiler(given, clean_name)
    default = compiler.alternatives(alternatives) if alternatives else None
    by_task = {task: compiler.one_list(steps, ("tasks", task)) for task, steps in tasks.items()}
    compiler.check_groups()
    if targets and "TOOL" not in compiler.kinds:
        message = "'extract_types' leaves out Tool, so no path holds a target tool. Add Tool to it."
        compiler.warnings.append((("target_tools",), message))
    return ReferenceDocument(
        project=None if project is None else read_text(project, ("project_name",)),
        models=read_names(given.get("models", []), ("models",)),
        extract_types=compiler.kinds,
        target_tools=targets,
        retries="collapse" if retries == "collapse" else "keep",
        default=default,
        tasks=by_task,
        widening=tuple(compiler.widening),
        warnings=tuple(dict.fromkeys(compiler.warnings)),
    )


class _Compiler:
    def __init__(self, fields: Mapping[str, object], clean_name: Callable[[str], str]) -> None:
        self.kinds = _read_kinds(fields.get("extract_types", DEFAULT_KINDS))
        self.widening: list[str] = []
        self.warnings: list[LocatedWarning] = []
        self._clean_name = clean_name
        self._settings = read_settings(fields, Parser(clean_name, self.kinds), clean_name)
        self._lines: list[Line] = []

    def alternatives(self, lists: Mapping[str, object]) -> Reference:
        trees = [self.one_list(steps, (key,)).tree for key, steps in lists.items()]
        reference = Reference.from_tree(one_of(trees))
        if len(lists) > 1:
            self.widening.append(f"{len(lists)} alternatives together: {_variants(reference)}")
        return reference

    def one_list(self, steps: object, location: Location) -> Reference:
        parser = Parser(self._clean_name, self.kinds)
        line = parser.items(steps, location)
        self._lines.append(line)
        written = checked(series(line), location)
        reference = self._filtered(written, location)
        self._check_kinds(parser.kind_locations)
        if reference.tree == EMPTY != written:
            message = "'extract_types' leaves none of these steps, so every path is in order."
            self.warnings.append((location, message))

        name = f"task {location[1]}" if location[0] == "tasks" else location[0]
        self.widening.append(f"{name}: {_variants(reference)} as written")
        layers = [layer for layer in LAYERS if layer in self._settings.enabled]
        # Adding one layer at a time shows what each of them contributes.
        for count, layer in enumerate(layers, start=1):
            widened = Widening(line, self._settings, layers[:count], location)
            self.warnings += widened.warnings
            if actions := widened.actions[layer]:
                reference = self._filtered(widened.tree, location)
                self.widening.append(f"  {layer}: {'; '.join(actions)}: {_variants(reference)}")
        return reference

    def check_groups(self) -> None:
        for group in self._settings.groups:
            if problem := self._problem_with(group):
                self.warnings.append((group.location, problem))

    def _problem_with(self, group: ToolGroup) -> str | None:
        held = [[node for node in line if group.holds(node)] for line in self._lines]
        if all(len(nodes) < 2 for nodes in held):
            return (
                f"The group '{group.name}' changes nothing: no list has two of its tools as "
                "plain steps. Check their spelling; layers don't reach into structured items."
            )
        names = {node.name for nodes in held for node in nodes if isinstance(node, Step)}
        for tool in group.tools:
            if tool not in names and not any(fits(tool, name) for name in names):
                return (
                    f"No list has '{tool}' of the group '{group.name}' as a plain step. "
                    "Check its spelling."
                )
        return None

    def _filtered(self, tree: Node, location: Location) -> Reference:
        kept = keep_steps(tree, lambda step: self._is_extracted(step.kind))
        return Reference.from_tree(kept, location)

    def _is_extracted(self, pattern: str) -> bool:
        return any(fits(pattern, kind) for kind in self.kinds)

    def _check_kinds(self, locations: Mapping[str, Location]) -> None:
        for kind, location in locations.items():
            if kind not in DEFAULT_KINDS and not self._is_extracted(kind):
                remedy = "Add it there" if kind in KNOWN_KINDS else "Check its spelling"
                message = f"Steps of kind {kind} are left out: 'extract_types' lacks it. {remedy}."
                self.warnings.append((location, message))


def _read_kinds(value: object) -> tuple[str, ...]:
    location = ("extract_types",)
    kinds = tuple(dict.fromkeys(kind.upper() for kind in read_names(value, location)))
    if not kinds:
        raise InvalidReference(
            location, "With no kinds every path is empty. List some, or leave the key out."
        )
    return kinds


def _variants(reference: Reference) -> str:
    return "1 variant" if reference.variant_count == 1 else f"{reference.count_in_words} variants"
