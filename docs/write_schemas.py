"""Write the JSON Schemas that editors use. Run it with `make docs`.

Keys and choices come from the code that reads the files, and descriptions from the manual's tables.
"""

import json
import re
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema

from tracemart.scoring.reference.arguments import MODES
from tracemart.scoring.reference.document import KEYS
from tracemart.scoring.reference.errors import PREFIX
from tracemart.scoring.reference.parser import CONSTRUCT_OPTIONS
from tracemart.scoring.reference.settings import LAYERS
from tracemart.settings import Settings

DOCS = Path(__file__).parent
FOLDER = DOCS.parent / "tracemart" / "project" / "schemas"

Schema = dict[str, Any]


def schema_files() -> dict[str, str]:
    schemas = {
        "settings.json": ("tracemart.yml", _settings()),
        "reference.json": ("A tracemart reference trajectory", _reference()),
    }
    draft = {"$schema": "http://json-schema.org/draft-07/schema#"}
    return {
        name: json.dumps(draft | {"title": title} | schema, indent=2) + "\n"
        for name, (title, schema) in schemas.items()
    }


class _LenientSchema(GenerateJsonSchema):
    """A JSON Schema generator that also allows what tracemart.yml does beyond the plain types."""

    def str_schema(self, schema: Any) -> Schema:
        return {"type": ["string", "number"]}

    def tuple_schema(self, schema: Any) -> Schema:
        return _one_or_list(super().tuple_schema(schema)["items"])

    def default_schema(self, schema: Any) -> Schema:
        default = schema.get("default")
        shown = {"default": default} if isinstance(default, str | int | float) else {}
        return _or_empty(self.generate_inner(schema["schema"])) | shown

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def _settings() -> Schema:
    schema = TypeAdapter(Settings).json_schema(schema_generator=_LenientSchema)
    del schema["title"]
    # The file may hold only comments.
    return _described(schema | {"type": ["object", "null"]}, "settings.md")


def _reference() -> Schema:
    item, steps = ({"$ref": f"#/definitions/{name}"} for name in ("item", "steps"))
    name = {"type": ["string", "integer"]}
    names = _either({"type": "string"}, _list(name))
    tools = _list(_either(name, _unquoted_step("^[Tt][Oo][Oo][Ll]$")))
    switch = {"enum": [True, False, "yes", "no", "on", "off"]}
    sizes = _list({"type": "integer", "minimum": 1}) | {"minItems": 1}
    groupings = _either({"const": "all"}, _list(sizes) | {"minItems": 1})
    label = {"type": "string", "pattern": r"^\s*\*\s*$|^\s*\*\s+with |\S\s*:\s*\S"}
    # Any other key is a kind of step, since `extract_types` may name kinds of its own.
    step = _either(label, _unquoted_step(f"^(?!({'|'.join(CONSTRUCT_OPTIONS)})$)"))
    parts = {
        **dict.fromkeys(("optional", "repeat", "between", "batch", "turn"), item),
        **dict.fromkeys(("any_order", "gaps"), steps),
        "one_of": _list(item) | {"minItems": 1},
        "min": {"type": "integer", "minimum": 0},
        "max": {"type": ["integer", "null"], "minimum": 0},
        "count": {"type": "integer", "minimum": 1},
        "groupings": groupings,
        "step": step,
        "args": {"type": "object"},
        "match": {"enum": list(MODES)},
        "keys": _or_empty(names),
    }
    constructs = [
        _object(
            {key: parts[key] for key in (construct, *options)},
            [construct, "count"] if construct == "batch" else [construct],
        )
        for construct, options in CONSTRUCT_OPTIONS.items()
    ]
    layers = {
        "tool_batching": _either(switch, _object({"turn": item, "groupings": groupings})),
        "llm_insertion": _either(switch, _list(name)),
    }
    optional_keys = {
        "project_name": name,
        "models": names,
        "extract_types": names,
        "target_tools": tools,
        "retries": {"enum": ["keep", "collapse"]},
        "tasks": _mapping(steps),
        "permutable_tool_groups": _either(_mapping(tools), _list(tools)),
        "dynamic_matching": _either(switch, _object({k: layers.get(k, switch) for k in LAYERS})),
    }
    keys = {key: _list(item) if key == PREFIX else _or_empty(optional_keys[key]) for key in KEYS}
    schema = _object(keys) | {
        "patternProperties": {f"^{PREFIX}": steps},
        "definitions": {"steps": _list(item), "item": _either(step, steps, *constructs)},
    }
    return _described(schema, "references.md")


def _unquoted_step(kind: str) -> Schema:
    """Return the schema of `- Tool: search`, which YAML reads as a mapping."""
    # A name with a colon is a whole step under a mistyped key.
    name = {"type": ["string", "integer"], "not": {"type": "string", "pattern": r"^\w+: "}}
    return _mapping(name) | {
        "propertyNames": {"pattern": kind},
        "minProperties": 1,
        "maxProperties": 1,
    }


def _described(schema: Schema, page: str) -> Schema:
    """Add a description to each key, from the first table of keys on a page of the manual."""
    text = re.sub(r"\[([^]]*)\]\([^)]*\)", r"\1", (DOCS / page).read_text("utf-8"))
    table = re.search(r"^\| key .*?\n\n", text, re.MULTILINE | re.DOTALL | re.IGNORECASE)
    for keys, meaning in re.findall(r"^\| (.*?) \| (.*?) \|", table[0], re.MULTILINE):
        for key in re.findall(r"`(\w+)`", keys):
            schema["properties"][key]["description"] = meaning
    return schema


def _object(properties: Schema, required: list[str] | None = None) -> Schema:
    schema = {"type": "object", "properties": properties, "additionalProperties": False}
    return schema | ({"required": required} if required else {})


def _mapping(values: Schema) -> Schema:
    return {"type": "object", "additionalProperties": values}


def _list(items: Schema) -> Schema:
    return {"type": "array", "items": items}


def _one_or_list(item: Schema) -> Schema:
    return _either(_list(item), item)


def _or_empty(schema: Schema) -> Schema:
    """Also allow null, since a key with no value is taken as absent."""
    return _either(schema, {"type": "null"})


def _either(*options: Schema) -> Schema:
    """Return the flattest union of the schemas, which editors give better messages for."""
    flat = [each for option in options for each in option.get("anyOf", [option])]
    typed = [each for each in flat if "type" in each]
    rich = [each for each in flat if list(each) != ["type"]]
    types = [kind for each in typed for kind in _as_list(each["type"])]
    if len(typed) == len(flat) and len(rich) <= 1:
        return (rich[0] if rich else {}) | {"type": list(dict.fromkeys(types))}
    return {"anyOf": [each for n, each in enumerate(flat) if each not in flat[:n]]}


def _as_list(value: str | list[str]) -> list[str]:
    return value if isinstance(value, list) else [value]


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for file, content in schema_files().items():
        (FOLDER / file).write_text(content, "utf-8", newline="\n")
