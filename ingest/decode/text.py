"""Decode bytes into text, detecting their character encoding."""

import math

from charset_normalizer import from_bytes
from charset_normalizer.constant import IANA_SUPPORTED
from charset_normalizer.utils import iana_name

from ..rows import InputError, Problem
from .holes import blank_cut_characters

_UNICODE = ("utf_8", "utf_16", "utf_32")
_REMEDY = "Save it as UTF-8, or name its encoding with the setting 'encoding' in tracemart.yml."


def is_known_encoding(name: str) -> bool:
    return iana_name(name, strict=False) in IANA_SUPPORTED


def decode_text(data: bytes, problems: list[Problem], encoding: str | None = None) -> str:
    """Return the text, with line feeds. `encoding` is for files that aren't UTF-8 or marked."""
    match = from_bytes(
        blank_cut_characters(data, encoding),
        cp_isolation=[*_UNICODE, encoding or "cp1252"],
        # Data doesn't look like language, so the library must not reject it as too odd. With so
        # short a sample, the first encoding in which all the bytes are valid wins.
        threshold=math.inf,
        steps=1,
        chunk_size=2,
        preemptive_behaviour=False,
    ).best()
    if match is None:
        raise InputError(f"The file's bytes are not text in any expected encoding. {_REMEDY}")
    if not encoding and set(match.could_be_from_charset).isdisjoint(_UNICODE):
        message = f"The file isn't UTF-8, and was read as {match.encoding}, which may be wrong. "
        problems.append(Problem(message + _REMEDY, severity="warning"))
    return unix_lines(str(match))


def unix_lines(text: str) -> str:
    text = text.removeprefix("\ufeff")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
