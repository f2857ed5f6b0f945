"""Read a run's answers: one file of many, or a folder with one JSON file a task."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime

from ...decode.column_names import Rank
from ...decode.values import as_float, as_int, as_label, as_start_time, as_text, squash
from ...rows import Answer, Problem, Recurrence, Row, TableReading, VerdictKind
from ...source import RECORD_SUFFIXES, Format, Source, stem_of
from ..toolkit.fields import Object, as_object, objects_in, unpacked
from ..toolkit.ids import trace_key_of
from ..toolkit.outages import outage_in
from ..toolkit.placeholders import is_hidden
from ..toolkit.runs import RunPlace, file_as_run, folder_as_run
from ..toolkit.usage import token_key_in
from .columns.figures import TOKEN_FIELDS
from .columns.verdicts import fails_an_answer, verdict_in
from .description import describe_columns, doubts_of
from .details import RowDetails
from .layout import NAMES_NO_TASK, Layout, layout_of
from .summaries import stated_totals
from .usage import UsageReader

_ROWS_SAMPLED = 50
_STEP_KEYS = ("intermediatesteps", "steps", "trajectory", "toolcalls")


def recognises(source: Source) -> bool:
    return layout_of(source).columns.contents in ("run", "possible answers")


def are_beside_messages(source: Source) -> bool:
    """Return whether a file of chats is a table of answers too. Its verdicts alone make it none."""
    layout = layout_of(source)
    columns = layout.columns
    is_scorable = columns.has_usual_answers or bool(columns.keys["truth"])
    return recognises(source) and is_scorable and (columns.has_task or layout.table.is_one_task)


def read(source: Source) -> Iterator[Row]:
    layout = layout_of(source)
    yield from read_rows(source, layout)
    yield from _unread_data_warnings(layout)
    if not source.part.records_before:
        yield reading_of(source, layout)


def reading_of(source: Source, layout: Layout) -> TableReading:
    line = describe_columns(layout.columns, layout.table)
    needs_truth = layout.columns.contents == "possible answers"
    return TableReading(line, _place(source, layout)["run_source"], needs_truth=needs_truth)


def read_rows(source: Source, layout: Layout) -> Iterator[Row]:
    columns, written = layout.columns, layout.table.records
    details = RowDetails(columns, source.keys)
    usage, place = UsageReader(columns), _place(source, layout)
    runs: set[str | None] = set()
    rows_so_far: Counter[tuple[str | None, str | None]] = Counter()
    for index, record in enumerate(layout.objects()):
        if isinstance(record, Problem):
            yield record
            continue
        line, flat = record
        row = _answer(source, layout, place, flat, line, index)
        if isinstance(row, Answer):
            row.scores = details.scores(written[index].value, flat)
            row.attributes = details.attributes(written[index].value)
            usage.read(flat, row)
            runs.add(row.variant or row.model)
            if not (row.task_id or row.question):
                rows_so_far[row.model, row.variant] += 1
                row.task_id = f"row-{rows_so_far[row.model, row.variant]}"
        yield row
    yield from stated_totals(layout.table, columns, runs)
    yield from doubts_of(source, columns, layout.table.is_one_task)
    yield from usage.problems
    yield from _unread_times(layout)


def _place(source: Source, layout: Layout) -> RunPlace:
    return (
        folder_as_run(source.folder, "answers") if layout.table.is_one_task else file_as_run(source)
    )


def why_not_answers(source: Source) -> Problem | None:
    """Return a warning for an unrecognised file that has task ids but no answers."""
    named = (row for row in source.sample() if "taskid" in map(squash, row))
    if (row := next(named, None)) is None:
        return None
    return Problem(
        f"The file was not read: it has a task_id but no answer among {', '.join(list(row)[:12])}. "
        "Set keys.answer in tracemart.yml, or add the file to 'exclude'.",
        severity="warning",
    )


def _started_at(layout: Layout, row: Object) -> datetime | None:
    return as_start_time(layout.get(row, "started_at"))


def _unread_times(layout: Layout) -> Iterator[Problem]:
    for line, row in layout.records if layout.columns.keys["started_at"] else ():
        written = as_label(layout.get(row, "started_at")) if isinstance(row, dict) else None
        if written and not _started_at(layout, row):
            message = f"Times such as '{written[:40]}' were ignored. Write 2026-01-31 09:30:00."
            yield Problem(message, line, "warning", Recurrence("unread times"))
            return


def _answer(
    source: Source, layout: Layout, place: RunPlace, row: Object, line: int, index: int
) -> Row:
    def label(field: str) -> str | None:
        return as_label(layout.get(row, field))

    columns, row_index = layout.columns, source.part.records_before + index
    task_id, question = _task_id(source, layout, row), label("question")
    if columns.has_task and not task_id and not question:
        return Problem(NAMES_NO_TASK, line)
    verdict = columns.key("verdict")
    trial = as_int(layout.get(row, "trial"))
    if trial is None and (written := label("trial")):
        return odd_trial(written, line)
    if is_hidden(given := layout.get(row, "answer")) and given != layout.get(row, "truth"):
        return Problem(
            f"The answer is hidden as {given}, so it isn't scored. Log it in full.", line
        )
    return Answer(
        **place,
        row_index=row_index,
        line=line,
        task_id=task_id,
        question=question,
        trial=trial,
        answer=layout.answer(row, line),
        truth=layout.truth(row, line),
        level=label("level"),
        model=label("model"),
        project=label("project"),
        trace_id=label("trace_id"),
        trace_key=trace_key_of(layout.get(row, "trace_id")),
        answer_key=columns.key("answer"),
        truth_key=columns.key("truth"),
        started_at=_started_at(layout, row),
        sample=_sample(layout, row) if columns.repeats == "attempts" else f"{row_index:020}",
        is_own_task=columns.repeats == "tasks",
        outage=None if as_label(given) else _outage(layout, row),
        variant=", ".join(_labels(layout, row, "variant")) or None,
        answer_kind=columns.answer_kind,
        stated_verdict=verdict_in(columns, verdict, row.get(verdict)) if verdict else None,
        verdict_kind=_verdict_kind(layout, row),
    )


def odd_trial(written: str, line: int) -> Problem:
    return Problem(f"The trial '{written}' is not a whole number. Number it.", line)


def _task_id(source: Source, layout: Layout, row: Object) -> str | None:
    if task_id := as_label(layout.get(row, "task_id")):
        return "/".join((*_labels(layout, row, "id_prefix"), task_id))
    is_asked = layout.columns.rank("question") == Rank.USUAL and layout.get(row, "question")
    is_named_by_file = layout.table.is_one_task and not is_asked
    return stem_of(source) if is_named_by_file else None


def _labels(layout: Layout, row: Object, field: str) -> list[str]:
    return [as_label(row.get(key)) or "(none)" for key in layout.columns.keys[field]]


def _verdict_kind(layout: Layout, row: Object) -> VerdictKind:
    columns = layout.columns
    if not (key := columns.key("verdict")):
        return columns.verdict_kind
    if as_float(row.get(key)) not in (None, 0, 1):
        return "unsure"
    is_telling = columns.verdict_kind == "ran" and fails_an_answer(columns, row, key)
    return "flagged" if is_telling else columns.verdict_kind


def _sample(layout: Layout, row: Object) -> str | None:
    """Return the row's seeds and sample numbers, padded so that they sort as numbers do."""
    values = (row.get(key) for key in layout.columns.keys["sample"])
    return "|".join(map(_sortable, values)) or None


def _sortable(value: object) -> str:
    number = as_int(value)
    return (as_label(value) or "") if number is None else f"{number:020}"


def _outage(layout: Layout, row: Object) -> str | None:
    errors = layout.columns.keys["error"]
    return outage_in(*(as_text(row.get(key)) for key in errors)) if errors else None


def _unread_data_warnings(layout: Layout) -> Iterator[Problem]:
    for line, record in layout.records[: max(_ROWS_SAMPLED - layout.part.records_before, 0)]:
        row = as_object(record)
        steps = next((key for key in _STEP_KEYS if objects_in(unpacked(row.get(key)))), None)
        has_tokens = any(layout.columns.keys[field] for field in TOKEN_FIELDS)
        if key := steps or (None if has_tokens else token_key_in(row)):
            what = "steps" if steps else "token counts"
            remedy = (
                "For calls, errors and tokens, give each row a list of 'messages'."
                if steps
                else "Name their column under keys.total_tokens in tracemart.yml."
            )
            message = (
                f"The rows hold {what} under '{key}', which aren't read: only the answers are "
                f"scored. {remedy}"
            )
            yield Problem(message, line, "warning", Recurrence("unread data"))
            return


FORMAT = Format("answers", recognises, read, RECORD_SUFFIXES)
