"""Stream an export in one pass, where each trace's spans lie near each other.

A search for trace ids tells which chunks a trace is in. The job for its first chunk reads it whole,
and borrows the rest of it from the starts of the later chunks. The search knows no JSON, so its
plan is only a guess, which is checked against what the jobs find.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from ..decode.line_chunks import Chunk, NotStreamable
from ..readers.toolkit.ids import trace_id_of
from ..readers.traces import langfuse
from ..readers.traces.raw import Item, TraceHeader, TraceItem
from ..readers.traces.sessions import group_by_trace, sessions_of, summarise
from ..rows import Problem, Score
from ..source import Source
from ..workers.garbage_collection import without_garbage_collection
from .big_file import BigFile, MapJobs
from .part_rows import PartRows, part_rows
from .parts import Part

ItemsOf = Callable[[Source], Iterable[Item]]
# An item's trace, its line and its span.
_ItemKey = tuple[str, int, str | None]

_TRACE_ID = re.compile(rb'"trace(?:I[dD]|_id)": ?"([\w+/=-]+)"')
# Beyond this share of the file, parsing lines twice costs more than saving all spans for later.
_MOST_BORROWED = 0.6
# This bounds the memory of one job.
_MOST_CHUNKS_A_JOB = 8


class WrongGuess(Exception):
    """The spans don't lie as planned. All parts so far must be discarded."""


@dataclass
class _Loan:
    """The first `size` bytes of a later chunk, which hold more of these traces."""

    size: int = 0
    traces: set[str] = field(default_factory=set)


@dataclass
class Job:
    chunk: Chunk
    earlier_traces: set[str] = field(default_factory=set)
    loans: dict[Chunk, _Loan] = field(default_factory=dict)


class _Findings(NamedTuple):
    """A job's traces, the items that it left to earlier jobs, and those that it borrowed."""

    traces: list[str]
    left: Counter[_ItemKey]
    borrowed: Counter[_ItemKey]
    langfuse_ids: list[langfuse.Ids]
    has_own_scores: bool
    has_session_scores: bool


def plan_jobs(file: BigFile, chunks: list[Chunk], map_jobs: MapJobs) -> list[Job] | None:
    """Return a job for each chunk, or None if the traces are scattered or their ids don't show."""
    jobs = list(map(Job, chunks))
    owners: dict[str, Job] = {}
    room = _MOST_BORROWED * sum(chunk.size for chunk in chunks)
    for job, ends in zip(jobs, map_jobs(partial(_trace_ends, file), chunks), strict=True):
        for trace_id, end in ends.items():
            if (owner := owners.setdefault(trace_id, job)) is not job:
                loan = owner.loans.setdefault(job.chunk, _Loan())
                room -= max(end - loan.size, 0)
                loan.size = max(loan.size, end)
                loan.traces.add(trace_id)
                job.earlier_traces.add(trace_id)
        if room < 0:
            return None
    is_even = all(_size_of(job) <= _MOST_CHUNKS_A_JOB * job.chunk.size for job in jobs)
    return jobs if owners and is_even else None


def _size_of(job: Job) -> int:
    return job.chunk.size + sum(loan.size for loan in job.loans.values())


def _trace_ends(file: BigFile, chunk: Chunk) -> dict[str, int]:
    """Return each trace that the chunk seems to name, with the end of its last line there."""
    data = chunk.read_unchecked(file.plain_file)
    last_places = {found[1]: found.end() for found in _TRACE_ID.finditer(data)}
    ends: dict[str, int] = {}
    for written, place in last_places.items():
        with suppress(ValueError):
            if trace_id := trace_id_of(written.decode()):
                end = data.find(b"\n", place) + 1 or len(data)
                ends[trace_id] = max(end, ends.get(trace_id, 0))
    return ends


def read_jobs(
    file: BigFile, jobs: list[Job], items_of: ItemsOf, map_jobs: MapJobs
) -> Iterator[PartRows]:
    """Yield each job's rows, and raise WrongGuess if they are not those of the whole file."""
    traces: set[str] = set()
    owed: Counter[_ItemKey] = Counter()
    langfuse_ids: list[langfuse.Ids] = []
    has_session_scores = False
    for rows, found in map_jobs(partial(_read, file, items_of), jobs):
        # The scores that stand alone are numbered before all those of sessions.
        is_out_of_order = has_session_scores and found.has_own_scores
        if is_out_of_order or found.left - owed or not traces.isdisjoint(found.traces):
            raise WrongGuess
        traces.update(found.traces)
        owed = owed - found.left + found.borrowed
        langfuse_ids += found.langfuse_ids
        has_session_scores |= found.has_session_scores
        yield rows
    if owed or not traces or langfuse.parts_with_ids(langfuse_ids) != [*map(_alone, langfuse_ids)]:
        raise WrongGuess


@without_garbage_collection()
def _read(file: BigFile, items_of: ItemsOf, job: Job) -> tuple[PartRows, _Findings]:
    langfuse_ids = []

    def items_in(source: Source) -> Iterable[Item]:
        if items_of is langfuse.items:
            langfuse_ids.append(langfuse.ids_in(source))
            source.part = _alone(langfuse_ids[-1])
        return items_of(source)

    source = file.source(job.chunk, Part())
    left, items = _split(items_in(source), job.earlier_traces)
    borrowed: list[TraceItem] = []
    for chunk, loan in job.loans.items():
        try:
            borrowed += _split(items_in(file.source(chunk, Part(), loan.size)), loan.traces)[0]
        except NotStreamable:
            raise WrongGuess from None
    begun = {item.trace_id for item in items if not isinstance(item, (Problem, Score))}
    if any(item.trace_id not in begun for item in borrowed):
        raise WrongGuess  # the trace is only named here, and its rows belong later
    borrowed_keys = Counter(map(_key_of, borrowed))  # making the sessions may change spans' ids
    traces, scores, problems = group_by_trace([*items, *borrowed])
    sessions = list(sessions_of(source, traces, problems))
    found = _Findings(
        list(traces),
        Counter(map(_key_of, left)),
        borrowed_keys,
        langfuse_ids,
        has_own_scores=bool(scores),
        has_session_scores=any(session.scores for session in sessions),
    )
    return part_rows(source, [*scores, *sessions, *summarise(problems)]), found


def _split(items: Iterable[Item], traces: set[str]) -> tuple[list[TraceItem], list[Item]]:
    """Return the items that are part of these traces, and the others."""
    theirs: list[TraceItem] = []
    others: list[Item] = []
    for item in items:
        if isinstance(item, (Problem, Score)) or item.trace_id not in traces:
            others.append(item)
        else:
            theirs.append(item)
    return theirs, others


def _key_of(item: TraceItem) -> _ItemKey:
    return item.trace_id, item.line, None if isinstance(item, TraceHeader) else item.span_id


def _alone(ids: langfuse.Ids) -> Part:
    """Return what a Langfuse chunk's ids mean if no other chunk says more about them."""
    return langfuse.parts_with_ids([ids])[0]
