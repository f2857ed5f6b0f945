"""Make the reader of a format that has a session, or a whole run, in each record."""

from collections.abc import Callable, Iterator

from ...rows import Problem, Row
from ...source import JSON_SUFFIXES, Format, Source
from ..toolkit.fields import Object
from ..toolkit.session_file import SessionFile


def format_of_records(
    name: str,
    is_record: Callable[[Object], bool],
    read_record: Callable[[SessionFile, Object, int], Iterator[Row]],
    *suffixes: str,
) -> Format:
    """Return a format whose records can each be read without the others."""

    def recognises(source: Source) -> bool:
        return not source.is_declared and any(map(is_record, source.sample(5)))

    def read(source: Source) -> Iterator[Row]:
        file = SessionFile(source)
        for line, record in source.records:
            if isinstance(record, dict) and is_record(record):
                yield from read_record(file, record, line)
            else:
                yield Problem(f"The record is not of {name}'s form. Mend or remove it.", line)
        yield from file.problems()

    return Format(name, recognises, read, JSON_SUFFIXES | {*suffixes})
