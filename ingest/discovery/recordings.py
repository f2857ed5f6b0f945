"""The names of the files that `tracemart record` writes: spans, and marks of faulty recordings."""

import re
from typing import Literal

from ..rows import Problem

MARK_FORMAT = "recording mark"

MarkKind = Literal["unfinished", "lost", "empty"]

# A recording's name is its start in UTC and a random part, so names sort by age.
_FILE = re.compile(
    r"(?:.*/)?spans-(\d{8}T\d{6}(?:\.\d+)?Z-[0-9a-f]{6})(?:-\d+\.jsonl|\.(unfinished|lost|empty))"
)
_LONGEST_CAUSE = 1000
_REMEDY = "Delete its files and record again, or delete this mark to accept it as it is."


def spans_file_name(recording: str, number: int) -> str:
    return f"spans-{recording}-{number:05}.jsonl"


def mark_name(recording: str, kind: MarkKind) -> str:
    return f"spans-{recording}.{kind}"


def recording_of(path: str) -> str | None:
    found = _match(path)
    return found[1] if found else None


def is_mark(path: str) -> bool:
    found = _match(path)
    return bool(found and found[2])


def _match(path: str) -> re.Match[str] | None:
    return _FILE.fullmatch(path) if "spans-" in path else None


def problem_of_mark(path: str, content: str) -> Problem:
    if path.endswith(".empty"):
        message = "No spans arrived in this recording. Record again, or delete this mark."
        return Problem(message, severity="warning")
    if path.endswith(".lost"):
        causes = " ".join(content[:_LONGEST_CAUSE].split())
        return Problem(f"This recording lost spans, so its run is incomplete. {causes} {_REMEDY}")
    return Problem(
        "This recording has not ended, so its run is incomplete. If it is not still running, it "
        f"was killed or couldn't write here. {_REMEDY}"
    )
