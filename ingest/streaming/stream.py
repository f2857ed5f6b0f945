"""Recognise a big file by its start, and read it into tables a part at a time."""

from collections.abc import Iterator
from pathlib import Path

from .. import readers
from ..decode.line_chunks import Chunk, NotStreamable
from ..discovery.inputs import Input, NotStreamed
from ..limits import MAX_CHUNK_BYTES, MAX_FILE_BYTES
from ..loading.raw_tables import Batch, file_row
from ..normalising.patterns import PatternTooSlow
from ..options import ReadOptions
from ..readers.plugins import installed_plugins
from ..readers.traces import langfuse, otlp
from ..rows import InputError, Problem
from ..source import Format, Source, suffix_of
from ..workers.garbage_collection import without_garbage_collection
from ..workers.pool import WorkerKilled
from ..workers.table_transfer import Tables
from . import records, traces
from .big_file import BigFile, MapJobs, open_big_file
from .nearby_spans import WrongGuess
from .part_rows import PartJoiner

# The most records that each format, and those asked before it, look at to recognise a file.
_RECORDS_SAMPLED: dict[Format | None, int] = {otlp.FORMAT: 1, langfuse.FORMAT: 50}
_MOST_RECORDS_SAMPLED = 200


class StreamFailed(Exception):
    """A file can't be streamed. The caller must discard all of its tables, however late this is."""

    def __init__(self, error: Exception) -> None:
        super().__init__(error)
        cause = str(error).removesuffix(".")
        if isinstance(error, InputError) and error.problem.line:
            cause = f"line {error.problem.line}: {cause}"
        elif not isinstance(error, NotStreamable | InputError):
            cause = f"{type(error).__name__}: {cause}"
        self.reason = NotStreamed(cause, isinstance(error, OSError | MemoryError))


def stream_file(
    found: Input,
    options: ReadOptions,
    folder: Path,
    map_jobs: MapJobs,
    chunk_bytes: int,
    *,
    may_guess: bool = False,
) -> Iterator[Tables]:
    """Yield the file's tables. If it `may_guess`, it is quicker, but may raise WrongGuess."""
    try:
        file, chunks = open_big_file(found, options, folder, chunk_bytes)
        yield from _tables_of(found, file, chunks, map_jobs, may_guess)
    except (PatternTooSlow, WorkerKilled, WrongGuess):
        raise
    except Exception as error:  # reading the file whole reports its faults in the usual way
        raise StreamFailed(error) from error


def _tables_of(
    found: Input, file: BigFile, chunks: list[Chunk], map_jobs: MapJobs, may_guess: bool
) -> Iterator[Tables]:
    is_for_plugins = any(suffix_of(found.path) in f.suffixes for f in installed_plugins().formats)
    if is_for_plugins and sum(chunk.size for chunk in chunks) <= MAX_FILE_BYTES:
        raise NotStreamable("another package's reader may want to see all of it")
    format, start = _recognise(file, chunks)
    if format in traces.ITEMS_OF:
        parts = traces.read_traces(file, chunks, format, map_jobs, may_guess=may_guess)
    elif format is None or format in records.FORMATS:
        format, parts = records.read_records(file, chunks, start, map_jobs)
    else:
        raise NotStreamable(f"the reader '{format.name}' takes only whole files")
    del start
    joiner = PartJoiner()
    yield from map(joiner.add, parts)
    last = Batch()
    last.add(found.path, [file_row(found.path, found.stamp, format.name), *joiner.finish()])
    yield last.tables()


@without_garbage_collection()
def _recognise(file: BigFile, chunks: list[Chunk]) -> tuple[Format | None, Source]:
    count = 1
    while True:
        failures: list[Problem] = []
        start = file.start(chunks[:count])
        format = readers.recognise(start, failures)
        if failures:
            raise NotStreamable("another package's reader failed on it")
        is_enough = len(start.records) >= _RECORDS_SAMPLED.get(format, _MOST_RECORDS_SAMPLED)
        may_become_otlp = format is not otlp.FORMAT and otlp.opens_with_other_signals(start)
        if (is_enough and not may_become_otlp) or count >= len(chunks):
            return format, start
        if len(start.data) > MAX_CHUNK_BYTES:
            raise NotStreamable("its start doesn't show its format")
        count *= 2
