"""Readers of span trees. Each turns its format into raw spans, and `sessions` does the rest."""

from ...source import Format
from . import jaeger, langfuse, otel_sdk, otlp, phoenix, span_tree

# span_tree takes any object that looks like a span, so it comes last.
FORMATS: tuple[Format, ...] = (
    otlp.FORMAT,
    jaeger.FORMAT,
    langfuse.FORMAT,
    phoenix.FORMAT,
    otel_sdk.FORMAT,
    span_tree.FORMAT,
)
