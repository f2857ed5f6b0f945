"""Save spans so that every file holds whole records at every moment, also after a kill.

Appending can't promise that, so a file grows by being replaced with a longer one. To keep that
cheap, files are small. A trace's later spans go to the file that has its first ones.
"""

import hashlib
import os
import secrets
import threading
from collections import defaultdict
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from .exports import Export

# A file takes new traces until it has this many bytes, or has been replaced this many times.
_FULL_BYTES, _FULL_WRITES = 1 << 20, 200
# Beyond this size, even the rest of its own traces go to another file.
_MAX_BYTES = 8 << 20


@dataclass(eq=False)
class _File:
    path: Path
    size: int = 0
    writes: int = 0


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.spans = 0
        # The random part keeps apart the files of recordings that share a folder.
        self._stem = f"spans-{datetime.now(UTC):%Y%m%dT%H%M%SZ}-{secrets.token_hex(3)}"
        self._files: list[_File] = []
        self._file_of_trace: dict[bytes, _File] = {}
        self._saved: set[bytes] = set()
        self._lock = threading.Lock()

    @property
    def traces(self) -> int:
        return len(self._file_of_trace)

    def save(self, export: Export) -> None:
        """Returns once the spans are on disk. An export that was saved before is passed over."""
        digest = hashlib.blake2b(b"".join(export.lines.values()), digest_size=16).digest()
        with self._lock:
            if digest in self._saved:
                return
            by_file: dict[_File, list[bytes]] = defaultdict(list)
            for trace_id in export.lines:
                by_file[self._file_for(trace_id)].append(trace_id)
            for file, trace_ids in by_file.items():
                self._extend(file, b"".join(export.lines[trace_id] for trace_id in trace_ids))
                self._file_of_trace |= dict.fromkeys(trace_ids, file)
            self._saved.add(digest)
            self.spans += export.spans

    def _file_for(self, trace_id: bytes) -> _File:
        if (own := self._file_of_trace.get(trace_id)) and own.size < _MAX_BYTES:
            return own
        last = self._files[-1] if self._files else None
        if last is None or last.size >= _FULL_BYTES or last.writes >= _FULL_WRITES:
            self._files.append(_File(self.folder / f"{self._stem}-{len(self._files):05}.jsonl"))
        return self._files[-1]

    def _extend(self, file: _File, lines: bytes) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        content = (file.path.read_bytes() if file.path.exists() else b"") + lines
        draft = self.folder / f".{self._stem}.tmp"
        try:
            with draft.open("wb") as output:
                output.write(content)
                output.flush()
                os.fsync(output.fileno())
            draft.replace(file.path)
        finally:
            draft.unlink(missing_ok=True)
        if os.name == "posix":  # The new name must outlast a power cut too.
            folder = os.open(self.folder, os.O_RDONLY)
            try:
                os.fsync(folder)
            finally:
                os.close(folder)
        file.size, file.writes = len(content), file.writes + 1
