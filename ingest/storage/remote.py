"""Read inputs from an object store or HDFS, through Arrow's file systems."""

import errno
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from pyarrow import fs

from .local import LOCAL, Entry, Storage, check_readable


def open_storage(place: str) -> tuple[Storage, Path]:
    """Return the storage that a path or URI is in, and the path there."""
    if "://" not in place:
        return LOCAL, Path(place).resolve()
    # Spark's users write Hadoop's name for S3.
    file_system, path = fs.FileSystem.from_uri(re.sub("^s3[an]:", "s3:", place))
    if isinstance(file_system, fs.LocalFileSystem):
        return LOCAL, Path(path).resolve()
    return RemoteStorage(file_system), Path(path)


@dataclass(frozen=True)
class _RemoteEntry:
    name: str
    path: str
    info: fs.FileInfo

    def is_dir(self) -> bool:
        return bool(self.info.type == fs.FileType.Directory)

    def is_symlink(self) -> bool:
        return False

    def __fspath__(self) -> str:
        return self.path


class RemoteStorage(Storage):
    def __init__(self, file_system: fs.FileSystem) -> None:
        self._file_system = file_system

    def scan(self, folder: os.PathLike[str]) -> list[Entry]:
        listing = self._file_system.get_file_info(fs.FileSelector(os.fspath(folder)))
        return [_RemoteEntry(info.base_name, info.path, info) for info in listing]

    def real_path(self, folder: os.PathLike[str]) -> str:
        return os.fspath(folder)

    def stamp(self, file: os.PathLike[str]) -> tuple[str, int]:
        info = file.info if isinstance(file, _RemoteEntry) else self._info(os.fspath(file))
        return f"{info.size} {info.mtime_ns}", info.size or 0

    def prefetch(self, files: Iterable[str]) -> None:
        """Do nothing, since the system has no cache of remote files."""

    def read(self, file: str) -> bytes:
        with self._file_system.open_input_file(file) as stream:
            check_readable(stream.size(), is_ordinary=True)
            return bytes(stream.read())

    def _info(self, file: str) -> fs.FileInfo:
        info = self._file_system.get_file_info(file)
        if info.type == fs.FileType.NotFound:
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), file)
        return info
