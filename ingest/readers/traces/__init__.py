"""Readers of trace exports. Each turns its format into raw spans, and `sessions` does the rest."""

from ...source import Format
from . import jaeger, langfuse, langsmith, mlflow, otlp, phoenix, score_files, span_lists

# SPAN_TREE takes any object that looks like a span, so it comes last.
FORMATS: tuple[Format, ...] = (
    *score_files.FORMATS,
    otlp.FORMAT,
    jaeger.FORMAT,
    langfuse.FORMAT,
    langsmith.FORMAT,
    mlflow.FORMAT,
    phoenix.FORMAT,
    span_lists.OTEL_SDK,
    span_lists.SPAN_TREE,
)
