"""`Storage`, the interface for listing and reading inputs, as the local file system has it."""

import io
import os
import stat
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Protocol

from ..limits import MAX_FILE_BYTES, too_large
from ..rows import InputError


class Entry(Protocol):
    """The part of os.DirEntry that discovery uses."""

    @property
    def name(self) -> str: ...
    @property
    def path(self) -> str: ...
    def is_dir(self) -> bool: ...
    def is_symlink(self) -> bool: ...
    def __fspath__(self) -> str: ...


class Storage:
    """The local file system. A method that can't reach its path raises OSError."""

    def scan(self, folder: os.PathLike[str]) -> Sequence[Entry]:
        with os.scandir(folder) as listing:
            return list(listing)

    def real_path(self, folder: os.PathLike[str]) -> str:
        return os.path.realpath(folder)

    def stamp(self, file: os.PathLike[str]) -> tuple[str, int]:
        """Return the file's stamp, a text that changes with its content, and its size."""
        status = os.stat(file)  # noqa: PTH116  # pathlib costs more than a small file's reading
        return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}", status.st_size

    def prefetch(self, files: Iterable[str]) -> None:
        """Have the system fetch small files together, which would else take a wait each."""
        if sys.platform == "linux":
            for file in files:
                with suppress(OSError):
                    descriptor = os.open(file, os.O_RDONLY | os.O_NONBLOCK)
                    try:
                        os.posix_fadvise(descriptor, 0, 0, os.POSIX_FADV_WILLNEED)
                    finally:
                        os.close(descriptor)

    def read(self, file: str) -> bytes:
        status = os.stat(file)  # noqa: PTH116
        check_readable(status.st_size, stat.S_ISREG(status.st_mode))
        with io.FileIO(file) as stream:
            return stream.read()


LOCAL = Storage()


def check_readable(size: int, is_ordinary: bool) -> None:
    if size > MAX_FILE_BYTES:
        raise too_large("The file")
    if not is_ordinary:
        raise InputError("This is not an ordinary file. Point at a file, or remove it.")


def cause_of(error: OSError) -> str:
    return error.strerror or str(error)
