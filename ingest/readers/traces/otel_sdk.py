"""Spans as the OpenTelemetry Python SDK dumps them: `to_json()` and the console exporter."""

from collections.abc import Iterator

from ...rows import Row
from ...source import Format, Source
from .sessions import to_sessions
from .span_lists import listed_spans, sample_spans


def recognises(source: Source) -> bool:
    return any({"context", "kind"} <= span.keys() for span in sample_spans(source.records))


def read(source: Source) -> Iterator[Row]:
    return to_sessions(source, listed_spans(source))


FORMAT = Format("otel_sdk", recognises, read)
