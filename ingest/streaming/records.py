"""Stream answers and conversations. A first pass finds what depends on the whole file."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from ..decode.line_chunks import Chunk, NotStreamable
from ..readers.answer_files import answers, truth
from ..readers.answer_files.columns.roles import choose_columns
from ..readers.answer_files.columns.survey import Survey
from ..readers.answer_files.layout import survey_of, table_of
from ..readers.conversations import chat
from ..readers.conversations.call_logs import may_repeat, thread_of
from ..readers.conversations.chat_layout import chat_layout
from ..readers.toolkit.session_file import SessionKeys
from ..readers.toolkit.totals import digest_of
from ..rows import Session
from ..source import Format, Source
from .big_file import BigFile, MapJobs
from .part_rows import PartRows, part_rows
from .parts import Part

# Only all the records can tell these formats apart.
FORMATS = (chat.FORMAT, truth.FORMAT, answers.FORMAT)


class _Survey(NamedTuple):
    records: int
    table: Survey
    has_assistant: bool


class _ChatFacts(NamedTuple):
    names: list[str]
    gives_answers: bool
    last_messages: list[object] | None
    # For each record that another may continue: its thread's digest, and what tells the two apart.
    threads: list[tuple[str | None, int]]


def read_records(
    file: BigFile, chunks: list[Chunk], start: Source, map_jobs: MapJobs
) -> tuple[Format, Iterator[PartRows]]:
    if not chat_layout(start).has_records:
        raise NotStreamable("each of its lines is one message")
    if table_of(start).records[-1:] != start.records[-1:]:
        raise NotStreamable("each of its lines holds several rows")
    table = Survey({}, [])
    starts, records, has_assistant = [], 0, False
    for survey in map_jobs(partial(_survey, file), chunks):
        starts.append(records)
        table.add(survey.table)
        records += survey.records
        has_assistant |= survey.has_assistant
    columns = choose_columns(table, start)
    parts = [Part(records_before=before, is_last=False, columns=columns) for before in starts]
    parts[-1] = replace(parts[-1], is_last=True)

    first = file.source(chunks[0], parts[0])
    if truth.recognises(first) or not (has_assistant or answers.recognises(first)):
        raise NotStreamable("it holds no spans, conversations or answers")
    if not (has_assistant or columns.has_task):
        raise NotStreamable("its rows are named by their places")
    format = chat.FORMAT if has_assistant else answers.FORMAT
    jobs = list(zip(chunks, parts, strict=True))
    in_context = _with_chat_context(file, jobs, map_jobs) if has_assistant else jobs
    return format, map_jobs(partial(_read, file, format), in_context)


def _survey(file: BigFile, chunk: Chunk) -> _Survey:
    source = file.source(chunk, Part())
    return _Survey(len(source.records), survey_of(source), chat.has_assistant(source))


def _with_chat_context(
    file: BigFile, jobs: list[tuple[Chunk, Part]], map_jobs: MapJobs
) -> Iterator[tuple[Chunk, Part]]:
    """Add to each part what its sessions' keys, warnings and answers need of the other parts."""
    all_facts: list[_ChatFacts] = list(map_jobs(partial(_chat_facts, file), jobs))
    gives_answers = any(facts.gives_answers for facts in all_facts)
    seen: dict[str | None, int] = {}
    for thread, mark in (pair for facts in all_facts for pair in facts.threads):
        if seen.setdefault(thread, mark) != mark:
            raise NotStreamable("it logs the calls of a conversation one by one")
    keys = SessionKeys(file.path)
    said: list[object] = []
    for (chunk, part), facts in zip(jobs, all_facts, strict=True):
        own_keys = list(map(keys.new_key, facts.names))
        part = replace(part, session_keys=own_keys, file_gives_answers=gives_answers)
        yield chunk, replace(part, previous_messages=said)
        said = said if facts.last_messages is None else facts.last_messages


def _chat_facts(file: BigFile, job: tuple[Chunk, Part]) -> _ChatFacts:
    source = file.source(*job)
    sessions = [row for row in chat.read(source) if isinstance(row, Session)]
    names = [session.session for session in sessions]
    gives_answers = any(session.answer is not None for session in sessions)
    threads = [
        (digest_of(thread), one.line if may_repeat(one, thread) else len(one.messages or []))
        for one in chat_layout(source).conversations
        if (thread := thread_of(one))
    ]
    return _ChatFacts(names, gives_answers, chat.last_messages(source), threads)


def _read(file: BigFile, format: Format, job: tuple[Chunk, Part]) -> PartRows:
    source = file.source(*job)
    return part_rows(source, list(format.read(source)))
