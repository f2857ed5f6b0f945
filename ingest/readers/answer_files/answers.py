"""A run's answers: one file of many, or a folder with one JSON file a task."""

from collections.abc import Iterator
from datetime import datetime
from pathlib import PurePosixPath
from typing import Any

from ...decode.values import as_int, as_label, as_start_time, squash
from ...limits import MAX_ANSWER_CHARACTERS, MAX_TRUTH_CHARACTERS, within_length
from ...rows import Answer, Problem, Recurrence, Row
from ...source import RECORD_SUFFIXES, Format, Source
from ..toolkit.ids import trace_key_of
from ..toolkit.placeholders import is_hidden
from ..toolkit.runs import file_as_run, folder_as_run
from .claims import stated_totals, unread_data_warnings
from .details import RowDetails
from .layout import NAMES_NO_TASK, Layout, layout_of, stated_verdict


def recognises(source: Source) -> bool:
    layout = layout_of(source)
    names_tasks = layout.keys["task_id"] or layout.keys["question"]
    if layout.is_single_object:
        return bool(layout.keys["answer"] or (layout.keys["truth"] and names_tasks))
    return bool(layout.keys["answer"] and names_tasks)


def read(source: Source) -> Iterator[Row]:
    layout = layout_of(source)
    yield from read_rows(source, layout)
    yield from unread_data_warnings(layout)


def read_rows(source: Source, layout: Layout) -> Iterator[Row]:
    details = RowDetails(source, layout)
    for index, record in enumerate(layout.objects()):
        if isinstance(record, Problem):
            yield record
            continue
        row = _answer(source, layout, record.value, record.line, index)
        if isinstance(row, Answer):
            row.scores, row.attributes = details.scores(index), details.attributes(index)
            row.stated_verdict = stated_verdict(record.value.get(layout.verdict_key))
        yield row
    yield from stated_totals(source, layout)
    yield from _unread_times(layout)


def why_not_answers(source: Source) -> Problem | None:
    """For a file that no reader took, but that looks meant to be answers."""
    named = (row for row in source.sample() if "taskid" in map(squash, row))
    if (row := next(named, None)) is None:
        return None
    return Problem(
        f"The file was not read: it has a task_id but no answer among {', '.join(list(row)[:12])}. "
        "Set keys.answer in tracemart.yml, or add the file to 'exclude'.",
        severity="warning",
    )


def _started_at(layout: Layout, row: dict[str, Any]) -> datetime | None:
    return as_start_time(layout.get(row, "started_at"))


def _unread_times(layout: Layout) -> Iterator[Problem]:
    for line, row in layout.records:
        written = as_label(layout.get(row, "started_at")) if isinstance(row, dict) else None
        if written and not _started_at(layout, row):
            message = f"Times such as '{written[:40]}' were ignored. Write 2026-01-31 09:30:00."
            yield Problem(message, line, "warning", Recurrence("unread times"))
            return


def _answer(source: Source, layout: Layout, row: dict[str, Any], line: int, index: int) -> Row:
    def label(field: str) -> str | None:
        return as_label(layout.get(row, field))

    task_id, question = label("task_id"), label("question")
    place = file_as_run(source)
    if layout.is_single_object:
        place = folder_as_run(source.folder, "answers")
        if not task_id and not question:
            task_id = PurePosixPath(source.path_without_suffix).name
    if not task_id and not question:
        return Problem(NAMES_NO_TASK, line)
    trial = as_int(layout.get(row, "trial"))
    if trial is None and label("trial"):
        return Problem(f"The trial '{label('trial')}' is not a whole number. Number it.", line)
    if is_hidden(given := layout.get(row, "answer")) and given != layout.get(row, "truth"):
        return Problem(
            f"The answer is hidden as {given}, so it isn't scored. Log it in full.", line
        )
    return Answer(
        **place,
        row_index=source.part.records_before + index,
        line=line,
        task_id=task_id,
        question=question,
        trial=trial,
        answer=within_length(
            layout.answer_text(row, "answer"), MAX_ANSWER_CHARACTERS, "An answer", line
        ),
        truth=within_length(
            layout.answer_text(row, "truth"), MAX_TRUTH_CHARACTERS, "A truth", line
        ),
        level=label("level"),
        model=label("model"),
        project=label("project"),
        trace_id=label("trace_id"),
        trace_key=trace_key_of(layout.get(row, "trace_id")),
        answer_key=next(iter(layout.keys["answer"]), None),
        truth_key=next(iter(layout.keys["truth"]), None),
        started_at=_started_at(layout, row),
    )


FORMAT = Format("answers", recognises, read, RECORD_SUFFIXES)
