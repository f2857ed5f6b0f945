"""A run's answers: one file of many, or a folder with one JSON file a task."""

from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any

from ..rows import Answer, Problem, Row
from ..source import RECORD_SUFFIXES, Format, Source
from ..values import as_int, as_label, as_time
from .answer_layout import Layout, layout_of
from .traces.ids import trace_id_of


def recognises(source: Source) -> bool:
    layout = layout_of(source)
    names_tasks = layout.keys["task_id"] or layout.keys["question"]
    if layout.is_single_object:
        return bool(layout.keys["answer"] or (layout.keys["truth"] and names_tasks))
    return bool(layout.keys["answer"] and names_tasks)


def read(source: Source) -> Iterator[Row]:
    layout = layout_of(source)
    for index, record in enumerate(layout.objects()):
        if isinstance(record, Problem):
            yield record
        else:
            yield _answer(source, layout, record.value, record.line, index)


def _answer(source: Source, layout: Layout, row: dict[str, Any], line: int, index: int) -> Row:
    def label(field: str) -> str | None:
        return as_label(layout.get(row, field))

    task_id, question = label("task_id"), label("question")
    run, run_source = source.path_without_suffix, source.path
    if layout.is_single_object:
        run, run_source = source.folder or "answers", source.folder
        if not task_id and not question:
            task_id = PurePosixPath(source.path_without_suffix).name
    if not task_id and not question:
        return Problem("The row has no task_id and no question, so it was skipped. Add one.", line)
    trial = as_int(layout.get(row, "trial"))
    if trial is None and label("trial"):
        return Problem(f"The trial '{label('trial')}' is not a whole number. Number it.", line)
    return Answer(
        run=run,
        run_source=run_source,
        row_index=index,
        line=line,
        task_id=task_id,
        question=question,
        trial=trial,
        answer=layout.answer_text(row, "answer"),
        truth=layout.answer_text(row, "truth"),
        level=label("level"),
        model=label("model"),
        project=label("project"),
        trace_id=label("trace_id"),
        trace_key=_trace_key(layout.get(row, "trace_id")),
        answer_key=next(iter(layout.keys["answer"]), None),
        truth_key=next(iter(layout.keys["truth"]), None),
        started_at=as_time(layout.get(row, "started_at")),
    )


def _trace_key(trace_id: object) -> str | None:
    try:
        canonical = trace_id_of(trace_id)
    except ValueError:  # a damaged id links to nothing, and the models report that
        return None
    return canonical and f"trace:{canonical}"


FORMAT = Format("answers", recognises, read, RECORD_SUFFIXES)
