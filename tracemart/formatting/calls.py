"""Say in a few words who made a call and what it was given, since `bash` alone says nothing."""

import json
from collections.abc import Iterable
from typing import Any

from tracemart.ingest import command_in, unpacked

from .tables import Row
from .text import one_line

# The marts' name for the agent of a span that has none above it.
NO_AGENT = "(no agent)"
# What a call acts on, in the order in which it is said.
_SUBJECTS = ("command", "pattern", "query", "url", "file_path", "path")
_LONGEST_VALUE = 60


def has_several_agents(rows: Iterable[Row]) -> bool:
    """Return whether these spans or messages are of several agents, the simulated user aside."""
    return len({row["agent"] for row in rows} - {None, "user", NO_AGENT}) > 1


def argument_fields(arguments: str | None) -> dict[str, Any] | None:
    """Return the arguments by name, or None if they are not an object."""
    fields = unpacked(arguments)
    return fields if isinstance(fields, dict) else None


def value_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)


def command_of(span: Row) -> str | None:
    """Return the command line or the code that a span of `fct_spans` runs, if it runs any."""
    if not (span["program"] and span["arguments"]):
        return None
    return command_in(span["arguments"])


def main_argument(span: Row, width: int = 120) -> str:
    """Return a call's command, file, query or address on one line, or else all of its arguments."""
    if command := command_of(span):
        lines = command[: 20 * width].splitlines()
        text = " ⏎ ".join(line for line in lines if line.strip()[:1] not in ("", "#")) or command
    elif (fields := argument_fields(span["arguments"])) is None:
        text = span["arguments"] or ""
    elif subjects := [fields[key] for key in _SUBJECTS if fields.get(key)]:
        text = " ".join(map(value_text, subjects))
    else:
        values = {key: value_text(value) for key, value in fields.items()}
        # One long value must not push the others out.
        text = ", ".join(
            f"{key}: {'…' if len(value) > _LONGEST_VALUE and len(values) > 1 else value}"
            for key, value in values.items()
        )
    return one_line(" ".join(text[: 4 * width].split()), width)
