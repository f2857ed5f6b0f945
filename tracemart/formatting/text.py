"""Escape, shorten and list users' text, so that a terminal shows it and never obeys it."""

import re
from collections.abc import Sequence
from pathlib import Path

_CONTROL = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Return the text with its control characters escaped, such as those of escape sequences."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def one_line(text: str, width: int | None = None) -> str:
    text = printable(text).replace("\n", "\\n")
    return text if width is None or len(text) <= width else text[: width - 1] + "…"


def without_middle(text: str, head: int, width: int) -> str:
    """Cut a name to `width` after its first `head` characters, since names differ at the end."""
    return text if len(text) <= width else f"{text[:head]}…{text[head + 1 - width :]}"


def first_few(names: Sequence[str], most: int) -> str:
    return ", ".join(names[:most]) + (", …" if len(names) > most else "")


def short_path(file: Path) -> Path:
    """Return the path relative to the current folder, if it is in it."""
    return file.relative_to(Path.cwd()) if file.is_relative_to(Path.cwd()) else file


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
