"""Zip and tar archives. A zip of one data file is read, and any other has to be unpacked."""

import io
import re
import zipfile
from collections.abc import Callable
from pathlib import PurePosixPath
from typing import NamedTuple

from ..rows import InputError, Problem, Severity
from .compression import DAMAGE, read_within_limit

ZIP = ".zip"

_TAR = re.compile(r"\.(tar(\.\w+)?|tgz|tbz2?|txz|tzst)\Z")
_HOLDS_INPUTS = re.compile(rf"(execution_path\.md|\.zip|\.7z)\Z|{_TAR.pattern}")
# RuntimeError covers encrypted members, methods that zipfile doesn't know, and too deep nesting.
ZIP_DAMAGE = (*DAMAGE, zipfile.BadZipFile, RuntimeError, ValueError, OverflowError)


class Member(NamedTuple):
    name: str
    data: bytes


def unread_archive(path: str) -> Problem | None:
    """Return a warning if the path is a tar, 7z or rar archive, which is never opened."""
    name = path.lower()
    command = "tar -xf" if _TAR.search(name) else "7z x" if name.endswith((".7z", ".rar")) else None
    return _advice("Archives of this kind are not read", command, "warning") if command else None


def only_member(data: bytes, is_data: Callable[[str], bool]) -> Member | Problem:
    """Return a zip's one data file, or else a problem. `is_data` is given each member's name."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            files = [file for file in archive.infolist() if not _is_left_out(file.filename)]
            wanted = [file for file in files if is_data(file.filename)]
            holds_more = any(_HOLDS_INPUTS.search(file.filename.lower()) for file in files)
            if len(wanted) != 1 or holds_more:
                cause = "The zip was not read, as it doesn't hold exactly one data file"
                return _advice(cause, "unzip", "warning" if wanted or holds_more else "info")
            with archive.open(wanted[0]) as stream:
                return Member(wanted[0].filename, read_within_limit(stream))
    except ZIP_DAMAGE as error:
        message = f"Not a readable zip archive ({error}). Unpack it yourself, or copy it again."
        raise InputError(message) from error


def _is_left_out(name: str) -> bool:
    parts = PurePosixPath(name).parts
    return name.endswith("/") or any(part.startswith((".", "__MACOSX")) for part in parts)


def _advice(cause: str, command: str, severity: Severity) -> Problem:
    remedy = f"Unpack it with `{command}`, then delete it or add it to 'exclude' in tracemart.yml."
    return Problem(f"{cause}. {remedy}", severity=severity)
