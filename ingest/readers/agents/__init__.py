"""Readers for the logs of coding agents. docs/agents.md describes the formats."""

from ...source import Format
from . import atif, claude_code, codex, mini_swe_agent, openhands, swe_agent

FORMATS: tuple[Format, ...] = (
    atif.FORMAT,
    mini_swe_agent.FORMAT,
    swe_agent.FORMAT,
    openhands.FORMAT,
    claude_code.FORMAT,
    codex.FORMAT,
)
