"""One reader per format: a Source in, rows out, no database."""

from ..source import Format, Source
from . import answers, conversations, traces, truth

# The first format that recognises a file reads it, so specific ones come first.
FORMATS: tuple[Format, ...] = (
    *traces.FORMATS,
    *conversations.FORMATS,
    truth.FORMAT,
    answers.FORMAT,
)

SUFFIXES = frozenset().union(*(format.suffixes for format in FORMATS))


def recognise(source: Source) -> Format | None:
    candidates = (format for format in FORMATS if source.suffix in format.suffixes)
    return next((format for format in candidates if format.recognises(source)), None)
