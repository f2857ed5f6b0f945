"""Spans that hold their children, or plain lists of spans that name their parents."""

from collections.abc import Iterator

from ...rows import Row
from ...source import RECORD_SUFFIXES, Format, Source
from .sessions import to_sessions
from .span_lists import listed_spans, sample_spans
from .span_object import ATTRIBUTE_KEYS

# Logs and score tables have span ids too, but none of these.
_SIGNS = (*ATTRIBUTE_KEYS, "spankind", "kind", "childspans", "children", "parentspanid", "parentid")


def recognises(source: Source) -> bool:
    return any(not span.keys().isdisjoint(_SIGNS) for span in sample_spans(source.records))


def read(source: Source) -> Iterator[Row]:
    return to_sessions(source, listed_spans(source))


FORMAT = Format("span_tree", recognises, read, RECORD_SUFFIXES)
