"""Readers for message lists and benchmark logs. docs/conversations.md describes the formats."""

from ...source import Format
from . import chat, inspect_log, tau, tau2

# Benchmark logs hold message lists too, so the plain reader comes last.
FORMATS: tuple[Format, ...] = (inspect_log.FORMAT, tau2.FORMAT, tau.FORMAT, chat.FORMAT)
