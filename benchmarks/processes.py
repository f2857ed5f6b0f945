"""Time a whole process, and watch its memory and what it spills."""

import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

Command = Sequence[str | Path]

TRACEMART = (sys.executable, "-m", "tracemart")
_SAMPLE_SECONDS = 0.25


class Usage(NamedTuple):
    """`peak_mb` is the resident memory of the process and its descendants together."""

    seconds: float
    output: str
    peak_mb: float = 0
    spilled_mb: float = 0


def timed(command: Command) -> Usage:
    start = perf_counter()
    return _finish(_start(command), start)


def watched(command: Command, spill_folder: Path | None = None) -> Usage:
    start = perf_counter()
    process = _start(command)
    peak = spilled = 0
    with ThreadPoolExecutor(1) as waiter:
        finished = waiter.submit(_finish, process, start)
        while wait([finished], _SAMPLE_SECONDS).not_done:
            peak = max(peak, _resident_bytes(process.pid))
            spilled = max(spilled, sum(_file_sizes(spill_folder)) if spill_folder else 0)
    return finished.result()._replace(peak_mb=peak / 1e6, spilled_mb=spilled / 1e6)


def _start(command: Command) -> subprocess.Popen[str]:
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


def _finish(process: subprocess.Popen[str], start: float) -> Usage:
    output, _ = process.communicate()
    if process.returncode:
        raise RuntimeError(f"{process.args!r} exited with {process.returncode}:\n{output}")
    return Usage(perf_counter() - start, output)


def _resident_bytes(root: int) -> int:
    listing = subprocess.check_output(["ps", "-A", "-o", "pid=,ppid=,rss="], text=True)
    children = defaultdict(list)
    kibibytes = {}
    for line in listing.splitlines():
        process, parent, resident = map(int, line.split())
        children[parent].append(process)
        kibibytes[process] = resident
    tree = [root]
    for process in tree:
        tree += children[process]
    return 1024 * sum(kibibytes.get(process, 0) for process in tree)


def _file_sizes(folder: Path) -> Iterator[int]:
    with suppress(FileNotFoundError):  # the folder and its files come and go
        yield from (file.stat().st_size for file in folder.iterdir())
