"""Builders of small logs, and a way to read them as the product does."""

import json
from types import SimpleNamespace

from tracemart.ingest.options import ReadOptions
from tracemart.ingest.readers.conversations import FORMATS
from tracemart.ingest.rows import Answer, Problem, Session, Task
from tracemart.ingest.source import Source

USER = {"role": "user", "content": "Hello"}


def say(text="Done.", **more):
    return {"role": "assistant", "content": text, **more}


def call(*calls, **more):
    """An OpenAI assistant message, from (id, name) or (id, name, arguments)."""
    listed = [
        {"id": call_id, "function": {"name": name, "arguments": arguments[0] if arguments else ""}}
        for call_id, name, *arguments in calls
    ]
    return {"role": "assistant", "content": None, "tool_calls": listed, **more}


def reply(call_id, text="ok", **more):
    return {"role": "tool", "tool_call_id": call_id, "content": text, **more}


def lines(*records):
    return "\n".join(map(json.dumps, records))


def source_of(content, path, **options):
    if not isinstance(content, str | bytes):
        content = json.dumps(content, indent=1)
    data = content.encode() if isinstance(content, str) else content
    return Source(path, data, ReadOptions(**options))


def format_of(source):
    fitting = (f for f in FORMATS if source.suffix in f.suffixes and f.recognises(source))
    return next(fitting, None)


def read(content, path="runs/log.json", **options):
    source = source_of(content, path, **options)
    format = format_of(source)
    rows = [*format.read(source), *source.decoding_problems]
    kinds = {"sessions": Session, "tasks": Task, "answers": Answer, "problems": Problem}
    found = {name: [row for row in rows if isinstance(row, kind)] for name, kind in kinds.items()}
    said = " ".join(problem.message for problem in found["problems"])
    return SimpleNamespace(format=format.name, said=said, **found)


def outline(session):
    """The spans below the root as `KIND name turn`, with `!` after a failure."""
    return [f"{s.kind} {s.name} {s.turn}{'!' if s.is_error else ''}" for s in session.spans[1:]]


def tools(session):
    return [span for span in session.spans if span.kind == "TOOL"]
