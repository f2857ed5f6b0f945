"""Append a recording's spans to its files, and leave a marker file if it is incomplete."""

import hashlib
import os
import secrets
import tempfile
import threading
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from tracemart.ingest import MarkKind, mark_name, recording_of, spans_file_name

from .exports import Export

# A file takes new traces until it has this many bytes, so that a rebuild has little to read again.
_FULL_BYTES = 1 << 20
# Beyond this size, even the rest of its own traces go to another file.
_MAX_BYTES = 256 << 20
# A recording holds prompts, and any key that the agent printed.
_OWNER_ONLY = 0o600


@dataclass(eq=False)
class _File:
    """A file of spans. `waiting` is what couldn't be written yet, and `size` includes it."""

    name: str
    waiting: bytearray
    size: int = 0


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.spans = 0
        self.write_error: OSError | None = None
        # The random part keeps apart the files of recordings that share a folder.
        self._name = f"{datetime.now(UTC):%Y%m%dT%H%M%S.%fZ}-{secrets.token_hex(3)}"
        self._files: list[_File] = []
        self._unwritten: set[_File] = set()
        self._file_of_trace: dict[bytes, _File] = {}
        self._saved: set[bytes] = set()
        self._lock = threading.Lock()
        # The mark is written first, so that it is there even after a kill or a full disk.
        _append(self._mark("unfinished"), b"")

    def save(self, export: Export) -> None:
        """Write an export to disk, or hold it in memory if the folder can't be written.

        An exporter that is asked to try again soon gives up. An export sent twice is saved once.
        """
        digest = hashlib.blake2b(b"".join(export.lines.values()), digest_size=16).digest()
        with self._lock:
            if digest in self._saved:
                return
            by_file: dict[_File, list[bytes]] = defaultdict(list)
            for trace_id, lines in export.lines.items():
                self._file_of_trace[trace_id] = file = self._file_for(trace_id)
                by_file[file].append(lines)
                file.size += len(lines)
            for file, parts in by_file.items():
                file.waiting += b"".join(parts)
            self._unwritten.update(by_file)
            self._saved.add(digest)
            self.spans += export.spans
            self._write_to(self.folder)

    def flush(self) -> Path | None:
        """Write what is waiting. If that fails, return a temporary folder that has it instead."""
        if self._write_to(self.folder):
            return None
        error, rescue = self.write_error, Path(tempfile.mkdtemp(prefix="tracemart-recording-"))
        # Under new names, they can be moved in beside the parts that were written.
        for number, file in enumerate(self._unwritten, len(self._files)):
            file.name = spans_file_name(self._name, number)
        if not self._write_to(rescue):
            raise self.write_error or OSError()
        self.write_error = error
        return rescue

    def finish(self, losses: Sequence[str]) -> None:
        """Replace the `unfinished` mark. If this fails it stays, which a build reports too."""
        with suppress(OSError):
            if losses:
                _append(self._mark("lost"), "".join(f"{loss}\n" for loss in losses).encode())
            elif not self.spans and self._has_earlier_recordings():
                # Without it, a gate would take the one before for the newest.
                _append(self._mark("empty"), b"")
            self._mark("unfinished").unlink(missing_ok=True)

    def discard(self) -> None:
        """Remove the mark of a recording that never began."""
        self._mark("unfinished").unlink(missing_ok=True)

    def _mark(self, kind: MarkKind) -> Path:
        return self.folder / mark_name(self._name, kind)

    def _has_earlier_recordings(self) -> bool:
        return any(recording_of(f.name) not in (None, self._name) for f in self.folder.iterdir())

    def _file_for(self, trace_id: bytes) -> _File:
        if (own := self._file_of_trace.get(trace_id)) and own.size < _MAX_BYTES:
            return own
        if not self._files or self._files[-1].size >= _FULL_BYTES:
            self._files.append(_File(spans_file_name(self._name, len(self._files)), bytearray()))
        return self._files[-1]

    def _write_to(self, folder: Path) -> bool:
        try:
            for file in list(self._unwritten):
                _append(folder / file.name, file.waiting)
                file.waiting.clear()
                self._unwritten.remove(file)
        except OSError as error:
            self.write_error = error
            return False
        return True


def _append(file: Path, lines: bytes | bytearray) -> None:
    """Append all of the lines or none, since half a line would spoil the next one too."""
    file.parent.mkdir(parents=True, exist_ok=True)
    flags = os.O_WRONLY | os.O_APPEND | os.O_CREAT | getattr(os, "O_BINARY", 0)
    descriptor = os.open(file, flags, _OWNER_ONLY)
    size, written = os.fstat(descriptor).st_size, 0
    try:
        while written < len(lines):
            written += os.write(descriptor, lines[written:])
        os.fsync(descriptor)
    except OSError:
        os.ftruncate(descriptor, size)
        raise
    finally:
        os.close(descriptor)
    if not size and os.name == "posix":  # A new name must outlast a power cut too.
        with suppress(OSError):
            descriptor = os.open(file.parent, os.O_RDONLY)
            os.fsync(descriptor)
            os.close(descriptor)
