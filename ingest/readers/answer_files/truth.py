"""Read ground truth: GAIA's metadata, or any file with an id and a right answer."""

import re
import unicodedata
from collections.abc import Iterator
from typing import Any

from ...decode.values import as_label
from ...rows import Problem, Row, Task
from ...source import RECORD_SUFFIXES, Format, Source
from ..toolkit.fields import dig, unpacked
from ..toolkit.ids import id_from_question
from . import answers
from .details import RowDetails
from .layout import NAMES_NO_TASK, Layout, layout_of
from .side_files import is_named_as_output

_LIST_MARK = re.compile(r"^\s*(\d+[.)]|[-*•])?\s*(\(optional\)\s*)?(an?\s+)?")
_NO_TOOL = re.compile(r"none|n/a|no tools?( required| needed)?|")


def recognises(source: Source) -> bool:
    return layout_of(source).columns.contents == "truth"


def read(source: Source) -> Iterator[Row]:
    layout = layout_of(source)
    tasks: dict[str, Task] = {}
    details = RowDetails(layout.columns, source.keys)
    for index, record in enumerate(layout.objects()):
        task = record if isinstance(record, Problem) else _task(source, layout, *record)
        if isinstance(task, Problem):
            yield task
            continue
        task.attributes = details.attributes(layout.table.records[index].value)
        if not _agree(first := tasks.setdefault(task.task_id, task), task):
            first.answer = None
            yield Problem(
                f"Task '{task.task_id}' has another answer on line {first.line}, so it is left "
                "without ground truth. Keep one of the rows.",
                task.line,
            )
    yield from tasks.values()
    yield answers.reading_of(source, layout)
    if layout.columns.has_outcomes:
        yield from (
            row for row in answers.read_rows(source, layout) if not isinstance(row, Problem)
        )
    elif not source.is_declared and any("messages" in row for row in source.sample()):
        yield Problem(
            "The rows have a truth and no answer, so the file was read as ground truth and its "
            "messages were not. If it is a run's log, set keys.answer in tracemart.yml.",
            severity="warning",
        )
    elif not source.is_declared and is_named_as_output(source):
        names = ", ".join(list(layout.columns.names.values())[:12])
        yield Problem(
            f"The file was read as ground truth, since none of {names} seems to be an answer or a "
            "verdict. If it is a run, name that column under keys.answer in tracemart.yml.",
            severity="warning",
        )


def _agree(first: Task, second: Task) -> bool:
    if first.answer is None or second.answer is None:
        return first.answer == second.answer
    return _composed(first.answer) == _composed(second.answer)


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def _task(source: Source, layout: Layout, line: int, row: dict[str, Any]) -> Task | Problem:
    question = as_label(layout.get(row, "question"))
    task_id = as_label(layout.get(row, "task_id")) or id_from_question(question)
    if task_id is None:
        return Problem(NAMES_NO_TASK, line)
    return Task(
        dataset=source.path_without_suffix,
        task_id=task_id,
        question=question,
        level=as_label(layout.get(row, "level")),
        answer=layout.truth(row, line),
        file_name=as_label(row.get("filename")),
        tools=_needed_tools(row),
        is_truth=True,
        is_declared=source.is_declared,
        line=line,
    )


def _needed_tools(row: dict[str, Any]) -> list[str]:
    """Return the tools in GAIA's annotations: `web browser` for `2. A web browser.`"""
    written = row.get("annotatormetadata.tools", row.get("tools"))
    if written is None:  # a CSV cell holds the metadata as JSON or as a Python literal
        written = dig(unpacked(row.get("annotatormetadata")), "Tools")
    if written is None:
        return []
    lines = written if isinstance(written, list) else str(written).splitlines()
    names = (_LIST_MARK.sub("", str(line).casefold()).strip(" .") for line in lines)
    return sorted({name for name in names if not _NO_TOOL.fullmatch(name)}) or ["(none)"]


FORMAT = Format("ground truth", recognises, read, RECORD_SUFFIXES)
