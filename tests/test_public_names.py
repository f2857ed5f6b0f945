"""Programs rely on these names, so public_names.txt may gain names but never lose one."""

import inspect
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import get_args, get_type_hints

import click

import tracemart
from tracemart.cli import main
from tracemart.scoring.matcher import AlignedStep
from tracemart.settings import Settings
from tracemart.warehouse.catalog import declared_marts

RECORD = Path(__file__).with_name("public_names.txt")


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


def public_names():
    yield from commands(main, "tracemart")
    yield from settings(Settings, "settings")
    yield "python", tracemart.__all__
    for thing in (*(getattr(tracemart, name) for name in tracemart.__all__), AlignedStep):
        if callable(thing):
            yield from python(thing, f"python {thing.__name__}")
    for mart in declared_marts():
        yield f"mart {mart.name}", [name for name, _, _ in mart.columns]


def test_no_name_is_lost_or_added_unawares():
    lines = RECORD.read_text("utf-8").splitlines()
    recorded = {title: names.split() for title, _, names in (line.partition(":") for line in lines)}
    assert dict(public_names()) == recorded
