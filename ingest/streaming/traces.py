"""Stream exports of spans. A trace's spans may lie anywhere in the file, and are read together.

The first pass parses each chunk, and saves its spans by trace in a temporary file. The second makes
sessions of whole traces. So each span is parsed once, however the traces are interleaved. Where
they hardly are, `nearby_spans` needs no such file.
"""

import pickle
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import groupby
from pathlib import Path

from ..decode.line_chunks import Chunk, NotStreamable
from ..loading.batch_sizes import batched_by_size
from ..readers.traces import jaeger, langfuse, otlp, phoenix
from ..readers.traces.otlp_schema import decode_export
from ..readers.traces.sessions import Trace, group_by_trace, sessions_of, summarise
from ..readers.traces.span_lists import OTEL_SDK, SPAN_TREE, listed_spans
from ..rows import Problem
from ..source import Format, Source
from ..workers.garbage_collection import without_garbage_collection
from .big_file import BigFile, MapJobs
from .nearby_spans import ItemsOf, plan_jobs, read_jobs
from .part_rows import PartRows, part_rows
from .parts import Part

# Where one chunk's spans of one trace are saved: the chunk's start, an offset and a size.
_Piece = tuple[int, int, int]


ITEMS_OF: dict[Format, ItemsOf] = {
    otlp.FORMAT: otlp.items,
    jaeger.FORMAT: jaeger.items,
    langfuse.FORMAT: langfuse.items,
    phoenix.FORMAT: phoenix.items,
    OTEL_SDK: listed_spans,
    SPAN_TREE: listed_spans,
}


def read_traces(
    file: BigFile, chunks: list[Chunk], format: Format, map_jobs: MapJobs, *, may_guess: bool
) -> Iterator[PartRows]:
    if format is otlp.FORMAT:
        file = replace(file, decode=decode_export)
    if may_guess and (jobs := plan_jobs(file, chunks, map_jobs)):
        return read_jobs(file, jobs, ITEMS_OF[format], map_jobs)
    return _read_in_two_passes(file, chunks, format, map_jobs)


def _read_in_two_passes(
    file: BigFile, chunks: list[Chunk], format: Format, map_jobs: MapJobs
) -> Iterator[PartRows]:
    parts = [Part()] * len(chunks)
    if format is langfuse.FORMAT:
        parts = langfuse.parts_with_ids(list(map_jobs(partial(_langfuse_ids, file), chunks)))
    # A file may hold millions of traces, so their pieces are kept as flat arrays of numbers.
    pieces: dict[str, array[int]] = defaultdict(lambda: array("q"))
    save = partial(_save_spans, file, ITEMS_OF[format])
    for rows, saved in map_jobs(save, zip(chunks, parts, strict=True)):
        for trace_id, piece in saved.items():
            pieces[trace_id].extend(piece)
        yield rows
    if not pieces:
        raise NotStreamable("it holds no spans")
    jobs = _jobs_of_whole_traces(pieces.values(), file.chunk_bytes)
    yield from map_jobs(partial(_read_sessions, file), jobs)


@without_garbage_collection()
def _langfuse_ids(file: BigFile, chunk: Chunk) -> langfuse.Ids:
    return langfuse.ids_in(file.source(chunk, Part()))


@without_garbage_collection()
def _save_spans(
    file: BigFile, items_of: ItemsOf, job: tuple[Chunk, Part]
) -> tuple[PartRows, dict[str, _Piece]]:
    source, start = file.source(*job), job[0].start
    traces, scores, problems = group_by_trace(items_of(source))
    saved = {}
    with _spans_file(file, start).open("wb") as stream:
        for trace_id, trace in traces.items():
            offset = stream.tell()
            size = stream.write(pickle.dumps((trace_id, trace), pickle.HIGHEST_PROTOCOL))
            saved[trace_id] = start, offset, size
    return part_rows(source, [*scores, *summarise(problems)]), saved


def _jobs_of_whole_traces(traces: Iterable["array[int]"], job_bytes: int) -> Iterator[list[_Piece]]:
    for batch in batched_by_size(traces, lambda numbers: sum(numbers[2::3]), job_bytes):
        yield [piece for n in batch for piece in zip(n[::3], n[1::3], n[2::3], strict=True)]


@without_garbage_collection()
def _read_sessions(file: BigFile, pieces: list[_Piece]) -> PartRows:
    traces: dict[str, Trace] = {}
    # In the file's order, traces and their spans arrive as they do when it is read whole.
    for start, in_chunk in groupby(sorted(pieces), key=lambda piece: piece[0]):
        with _spans_file(file, start).open("rb") as stream:
            for _, offset, size in in_chunk:
                stream.seek(offset)
                trace_id, found = pickle.loads(stream.read(size))
                trace = traces.setdefault(trace_id, Trace(found.line))
                trace.headers += found.headers
                trace.spans += found.spans
                trace.events += found.events
    source = Source(file.path, b"", file.options)
    problems: list[Problem] = []
    sessions = list(sessions_of(source, traces, problems))
    return part_rows(source, [*sessions, *summarise(problems)])


def _spans_file(file: BigFile, chunk_start: int) -> Path:
    return file.folder / f"spans-{chunk_start}"
