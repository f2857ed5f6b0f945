"""Take file permissions away from what is written, such as a report of a private warehouse."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

ALL_BUT_OWNER = stat.S_IRWXG | stat.S_IRWXO


def bits_withheld_by(file: Path) -> int:
    """Return the mode bits of the group and of others, if they may not read this file."""
    mode = file.stat().st_mode if file.exists() else 0o777
    return (0 if mode & stat.S_IRGRP else stat.S_IRWXG) | (
        0 if mode & stat.S_IROTH else stat.S_IRWXO
    )


def withhold_from_new_files(bits: int) -> int:
    """Add the bits to the umask, which child processes inherit, and return the umask as it was."""
    before = os.umask(ALL_BUT_OWNER)
    os.umask(before | bits)
    return before


@contextmanager
def withholding(bits: int) -> Iterator[None]:
    before = withhold_from_new_files(bits)
    try:
        yield
    finally:
        os.umask(before)


def withhold_from(path: Path, bits: int) -> None:
    if path.exists() and not path.is_symlink() and (mode := path.stat().st_mode) & bits:
        path.chmod(stat.S_IMODE(mode) & ~bits)


def open_output(file: Path) -> TextIO:
    """Open a file to write text. If it exists, it keeps no more permissions than a new one gets."""
    stream = file.open("w", encoding="utf-8", newline="")
    if file.is_file():
        with suppress(PermissionError):  # It is another user's, who let us write to it.
            withhold_from(file, withhold_from_new_files(0) & (stat.S_IRGRP | stat.S_IROTH))
    return stream
