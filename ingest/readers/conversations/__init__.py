"""Readers for message lists and benchmark logs. docs/conversations.md describes the formats."""

from ...source import Format
from . import chat, tau, tau2
from .inspect_ai import log as inspect_log

# Benchmark logs hold message lists too, so the plain reader comes last.
FORMATS: tuple[Format, ...] = (inspect_log.FORMAT, tau2.FORMAT, tau.FORMAT, chat.FORMAT)
