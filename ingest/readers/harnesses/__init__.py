"""Readers for the results of evaluation harnesses. docs/agents.md describes the formats."""

from ...source import Format
from . import adk, deepeval, harbor, promptfoo, swe_bench, terminal_bench

FORMATS: tuple[Format, ...] = (
    swe_bench.FORMAT,
    harbor.FORMAT,
    terminal_bench.FORMAT,
    adk.FORMAT,
    promptfoo.FORMAT,
    deepeval.FORMAT,
)
