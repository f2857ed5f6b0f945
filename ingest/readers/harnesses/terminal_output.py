"""Tell from a command's output that an agent, or a grader, failed before it began its work.

Each function returns the line that shows it, or None. Output that shows neither proves nothing.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from ...decode.escape_codes import without_escape_codes
from ..agents.claude_code import NO_MODEL
from ..toolkit.fields import as_object, dig, find, unpacked

_LINE = re.compile(r"[^\r\n]+")
_SHELL_PROMPT = re.compile(r"(?:\(\S+\) )?\S+@\S+:.*[#$]|(?:ba)?sh-[\d.]+[#$]|[#$]")
_LAUNCH_ERROR = re.compile(
    r"(?:\S*sh|env|/\S+|exec|timeout|stdbuf): .*(?:not found|No such file or directory"
    r"|Permission denied|cannot execute|Exec format error|cannot open shared object file"
    r"|No module named|Error while finding module specification|can't open file)"
)
_IMPORT_ERROR = re.compile(r"(?:ModuleNotFound|Import)Error: |Error: Cannot find module ")
_START_OF_TRACEBACK = re.compile(r"Traceback \(|^node:internal/")
# An agent may print a greeting before it fails. One that printed more may have been at work.
_LINES_OF_GREETING = 3
LONGEST_FAILED_START = 2**16

_TEST_RAN = re.compile(
    r"test session starts|\b(?:PASS(?:ED)?|FAIL(?:ED)?)\b|^Ran \d+ tests?|^(?:not )?ok\b"
    r"|\b\d+ (?:passed|failed|passing|failing)\b",
    re.MULTILINE,
)
# Any other program that is missing may be one that the task asked the agent to provide.
_RUNNER_MISSING = re.compile(
    r"\b(?:uvx?|pytest): (?:command )?not found|No module named '?pytest"
    r"|Failed to (?:download|fetch)|No matching distribution found|Temporary failure resolving"
)
_STILL_INSTALLING = re.compile(
    r"Get:\d+ http|Fetched \d|Setting up \S+ \(|Unpacking \S+ \(|Preparing to unpack"
    r"|Selecting previously unselected|Processing triggers for|\d+ upgraded, |[Dd]ownloading "
)
_LINES_AT_END, _CHARACTERS_AT_END = 6, 2000
_LONGEST_QUOTATION = 160


def failure_to_start(output: str) -> str | None:
    """Return the line that shows that an agent's command failed before any model call."""
    if len(output) > LONGEST_FAILED_START:
        return None
    rest = _lines_of(output)
    first = list(islice(rest, _LINES_OF_GREETING + 1))
    if 0 < len(first) <= _LINES_OF_GREETING and _LAUNCH_ERROR.match(first[-1]):
        return _quoted(first[-1])
    lines = chain(first, rest)
    if any(map(_START_OF_TRACEBACK.search, first)):
        return _quoted(next(filter(_IMPORT_ERROR.match, lines), None))
    has_events = "turn.failed" in output or "is_error" in output
    return _quoted(_first_turn_error(lines)) if has_events else None


def failure_to_grade(output: str, *, was_cut_short: bool = False) -> str | None:
    """Return the line that shows that a test command ended before it ran any test."""
    last = _last_lines(output)
    is_installing = was_cut_short and last and _STILL_INSTALLING.match(last[0])
    line = last[0] if is_installing else next(filter(_RUNNER_MISSING.search, last), None)
    return _quoted(line) if line and not _TEST_RAN.search(without_escape_codes(output)) else None


def last_line(output: str) -> str | None:
    return _quoted(next(iter(_last_lines(output)), None))


def _last_lines(output: str) -> list[str]:
    """Return the lines at the end, the very last first."""
    return list(_lines_of(output.rstrip()[-_CHARACTERS_AT_END:]))[-_LINES_AT_END:][::-1]


def _first_turn_error(lines: Iterable[str]) -> str | None:
    """Return the error in the JSON events of Codex or Claude Code, if no reply came before it."""
    for event in (as_object(unpacked(line)) for line in lines if line.startswith("{")):
        kind = event.get("type")
        if kind == "turn.failed" or (kind == "result" and event.get("is_error") is True):
            return str(find(event, "error.message", "result", "subtype"))
        is_item = str(kind).startswith("item.") and dig(event, "item.type") != "error"
        is_reply = kind == "assistant" and dig(event, "message.model") != NO_MODEL
        if is_item or is_reply or kind == "turn.completed":
            break
    return None


def _lines_of(output: str) -> Iterator[str]:
    lines = (without_escape_codes(line[0]).strip() for line in _LINE.finditer(output))
    return (line for line in lines if line and not _SHELL_PROMPT.fullmatch(line))


def _quoted(line: str | None) -> str | None:
    # A progress bar is padded to the terminal's width.
    words = " ".join((line or "").split())
    return f'"{words[:_LONGEST_QUOTATION]}"' if words else None
