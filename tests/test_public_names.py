"""Programs rely on these names, so public_names.txt may gain names but never lose one."""

import inspect
import json
import re
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import get_args, get_type_hints

import click
import yaml

import tracemart
from tests.paths import REPOSITORY
from tracemart.cli import main
from tracemart.ingest import rows, source
from tracemart.ingest.readers import plugins
from tracemart.scoring.matcher import AlignedStep
from tracemart.settings import Settings
from tracemart.warehouse.catalog import declared_marts

RECORD = Path(__file__).with_name("public_names.txt")
READER_CLASSES = {
    rows: ["Problem", "Task", "Answer", "Span", "Session", "Message", "Score", "InputError"],
    source: ["Format", "Source"],
}
# tracemart sets these for its own child processes, or sets them for Spark.
PRIVATE = {
    "TRACEMART_PREPARED_BUILD",
    "TRACEMART_RESTARTED_DBT",
    "TRACEMART_SPARK_SCHEMA",
    "SPARK_LOCAL_IP",
}


def commands(command, title):
    arguments = [p.name for p in command.params if isinstance(p, click.Argument)]
    options = [name for p in command.params if isinstance(p, click.Option) for name in p.opts]
    yield title, [*arguments, *options]
    for name, inner in getattr(command, "commands", {}).items():
        yield from commands(inner, f"{title} {name}")


def settings(hint, title):
    if is_dataclass(hint):
        yield title, [field.name for field in fields(hint)]
        for field in fields(hint):
            yield from settings(get_type_hints(hint)[field.name], f"{title}.{field.name}")
    for argument in get_args(hint):
        yield from settings(argument, title)


def python(thing, title):
    if thing is not tracemart.TracemartError:
        names = inspect.signature(thing).parameters
        yield title, [name for name in names if name != "self"]
    for name in vars(thing) if inspect.isclass(thing) else ():
        if name[0] != "_" and inspect.isroutine(member := getattr(thing, name)):
            yield from python(member, f"{title}.{name}")


def reader_interface():
    for module, names in READER_CLASSES.items():
        for name in names:
            made = getattr(module, name)
            title = f"{module.__name__} {name}"
            yield title, list(inspect.signature(made).parameters)
    offered = [name for name in vars(source.Source) if name[0] != "_"]
    yield "tracemart.ingest.source Source members", offered


def reference_keys():
    """The schema is written from the code that reads references, and a test keeps it current."""
    schema = json.loads((REPOSITORY / "tracemart/project/schemas/reference.json").read_bytes())
    yield "reference", list(schema["properties"])
    layers = json.dumps(schema["properties"]["dynamic_matching"])
    yield "reference.dynamic_matching", list(keys_in(layers))
    yield "reference step", list(keys_in(json.dumps(schema["definitions"]["item"])))


def keys_in(schema_text):
    keys = {}
    json.loads(
        schema_text, object_hook=lambda part: keys.update(part.get("properties", {})) or part
    )
    return keys


def environment_variables():
    folders = ("tracemart", "ingest", "streamlit_app")
    code = "".join(f.read_text("utf-8") for d in folders for f in (REPOSITORY / d).rglob("*.py"))
    return sorted(set(re.findall(r'"((?:TRACEMART|PHOENIX|SPARK)_[A-Z_]+)"', code)) - PRIVATE)


def public_names():
    yield from commands(main, "tracemart")
    yield from settings(Settings, "settings")
    yield "python", tracemart.__all__
    for thing in (*(getattr(tracemart, name) for name in tracemart.__all__), AlignedStep):
        if callable(thing):
            yield from python(thing, f"python {thing.__name__}")
    yield from reader_interface()
    yield "entry points", [plugins.ENTRY_POINT_GROUP]
    yield from reference_keys()
    yield "environment", environment_variables()
    # Every project that `tracemart init` made names this module in its profiles.yml.
    profile = yaml.safe_load((REPOSITORY / "profiles.yml").read_bytes())["tracemart"]
    yield "dbt plugin", [plugin["module"] for plugin in profile["outputs"]["duckdb"]["plugins"]]
    for mart in declared_marts():
        yield f"mart {mart.name}", [name for name, _, _ in mart.columns]


def test_no_name_is_lost_or_added_unawares():
    lines = RECORD.read_text("utf-8").splitlines()
    recorded = {title: names.split() for title, _, names in (line.partition(":") for line in lines)}
    assert dict(public_names()) == recorded
