"""Ingest of one large file: its CPU time beside bare decoding, and its memory as it grows."""

import gc
import resource
import shutil
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from time import process_time

import msgspec

from tracemart.build.ingestion import find_inputs, ingest
from tracemart.build.working_file import open_working_file
from tracemart.settings.workspace import Workspace

from . import exports
from .figures import Figure, require_equal
from .processes import Usage, watched
from .scratch import Scratch

Writer = Callable[[Path, int], int]

# The default of 100,000 sessions makes files of 500 MB.
_BYTES_PER_SESSION = 5000
_MOST_MB = 1500
_FILES: dict[str, tuple[str, Writer]] = {
    "OTLP": ("spans.jsonl", exports.write_otlp),
    "Langfuse": ("traces.jsonl", exports.write_langfuse),
    "tau2": ("results.json", exports.write_tau2),
}


def beside_decoding(scratch: Scratch) -> Iterator[Figure]:
    size = scratch.sessions * _BYTES_PER_SESSION
    for kind in _FILES:
        file, runs = _write(scratch, kind, size)
        floor = _seconds_to_decode(file)
        before = _seconds_of_children()
        _ingest_and_delete(file, runs)
        ours = _seconds_of_children() - before
        work = f"Ingest of {size / 1e6:,g} MB of {kind}, {runs:,} sessions, CPU time"
        yield Figure(work, "msgspec decoding the same bytes", ours, floor, "s", 8)


def masking(scratch: Scratch) -> Iterator[Figure]:
    """The two take turns, and the quickest of three counts, since the difference is small."""
    size = scratch.sessions * _BYTES_PER_SESSION // 5
    for kind in _FILES:
        seconds: dict[bool, list[float]] = {True: [], False: []}
        for is_masked in (True, False) * 3:
            file, runs = _write(scratch, kind, size)
            file.with_name("tracemart.yml").write_text(f"mask_secrets: {is_masked}")
            before = _seconds_of_children()
            _ingest_and_delete(file, runs)
            seconds[is_masked].append(_seconds_of_children() - before)
        work = f"Ingest of {size / 1e6:,g} MB of {kind}, CPU time"
        yield Figure(work, "the same without masking", *map(min, seconds.values()), "s", 1.1)


def streamed(scratch: Scratch) -> Iterator[Figure]:
    seconds = []
    for size in (scratch.sessions * _BYTES_PER_SESSION * times for times in (1, 10)):
        usage = _ingest_and_delete(*_write(scratch, "OTLP", size))
        seconds.append(usage.seconds)
        work = f"Ingest of one JSONL file of {size / 1e6:,g} MB"
        yield Figure(f"{work}, peak memory", "a fixed bound", usage.peak_mb, _MOST_MB, "MB", 1)
    yield Figure(work, "a tenth of it", seconds[1], seconds[0], "s", 11)


def _write(scratch: Scratch, kind: str, size: int) -> tuple[Path, int]:
    name, write = _FILES[kind]
    file = scratch.folder / "inputs" / "large" / name
    file.parent.mkdir(parents=True)
    return file, write(file, size)


def _ingest_and_delete(file: Path, runs: int) -> Usage:
    usage = watched([sys.executable, "-m", __name__, file.parent])
    shutil.rmtree(file.parent)
    counts = usage.output.split()[-2:]  # a long ingest shows its progress first
    require_equal("The numbers of sessions and problems", counts, [str(runs), "0"])
    return usage


def _seconds_to_decode(file: Path) -> float:
    """All records are kept, as a script that went on to use them would."""
    data, decoder = file.read_bytes(), msgspec.json.Decoder()
    gc.collect()
    start = process_time()
    records = decoder.decode_lines(data)
    seconds = process_time() - start
    del records
    return seconds


def _seconds_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _ingest(folder: Path) -> None:
    workspace = Workspace.open(folder)
    workspace.private_folder.mkdir()
    inputs = find_inputs(workspace)
    with open_working_file(workspace, inputs) as connection:
        ingest(connection, workspace, inputs)
        for table in ("sessions", "problems"):
            print(*connection.execute(f"select count(*) from raw.{table}").fetchall()[0])


if __name__ == "__main__":
    _ingest(Path(sys.argv[1]))
