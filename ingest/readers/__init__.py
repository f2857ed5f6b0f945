"""The readers, one for each format. Each turns a `Source` into rows, and knows no database."""

from functools import cache

from ..rows import Problem
from ..source import Format, Source
from . import agents, answer_files, conversations, harnesses, traces
from .plugins import claims, installed_plugins

# The first format that recognises a file reads it, so specific ones come first.
FORMATS: tuple[Format, ...] = (
    *harnesses.FORMATS,
    *agents.FORMATS,
    *traces.FORMATS,
    *conversations.FORMATS,
    *answer_files.FORMATS,
)


@cache
def suffixes() -> frozenset[str]:
    formats = (*installed_plugins().formats, *FORMATS)
    return frozenset().union(*(format.suffixes for format in formats))


def recognise(source: Source, failures: list[Problem], bundle: str | None = None) -> Format | None:
    """Return the file's format, or None. Installed readers are asked before the built-in ones."""
    for format in installed_plugins().formats:
        if claims(format, source, failures):
            return format
    candidates = (
        format for format in FORMATS if source.suffix in format.suffixes or format.name == bundle
    )
    return next((format for format in candidates if format.recognises(source)), None)
