"""`Layout`: a file's rows as one flat table, and which of its columns holds what."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from ...decode.column_names import Rank, has_role
from ...decode.dataframes import FrameRow, name_in_index
from ...decode.record import Record
from ...decode.values import as_answer, squash
from ...decode.workbook import SheetRow
from ...limits import MAX_ANSWER_CHARACTERS, MAX_TRUTH_CHARACTERS, within_length
from ...rows import Problem
from ...source import Source, once_per_source
from ...streaming.parts import Part
from .columns.choice import Columns
from .columns.roles import choose_columns
from .columns.survey import Survey, flatten_row
from .groups import Table
from .nesting import find_table
from .summaries import gives_stated_totals, without_summary_rows
from .warnings import decomposed_accents, rounded_ids, total_row, unsure_cells
from .wide import models_in, unpivot

NAMES_NO_TASK = "The row has no task_id and no question, so it was skipped. Add one."
_TEXT_FIELDS = ("task_id", "question", "answer", "truth")
_ONLY_POSITIONS = (
    "The table has no task_id, so the numbers of its index were taken for ids, though they may "
    "be only positions. Write it with a task_id column."
)


@dataclass(frozen=True)
class Layout:
    """`records` are the rows of `table` with their keys flattened."""

    table: Table
    records: list[Record]
    columns: Columns
    problems: list[Problem]
    part: Part

    def get(self, row: Mapping[str, Any], field: str) -> Any:
        for key in self.columns.keys[field]:
            if (value := row.get(key)) is not None:
                return value
        return None

    def answer(self, row: Mapping[str, Any], line: int) -> str | None:
        text = as_answer(self.get(row, "answer"))
        return within_length(text, MAX_ANSWER_CHARACTERS, "An answer", line)

    def truth(self, row: Mapping[str, Any], line: int) -> str | None:
        text = as_answer(self.get(row, "truth"))
        return within_length(text, MAX_TRUTH_CHARACTERS, "A truth", line)

    def objects(self) -> Iterator[Record | Problem]:
        for record in self.records:
            if isinstance(record.value, dict):
                yield record
            else:
                message = 'The record is not an object like {"task_id": ...}. Mend or remove it.'
                yield Problem(message, record.line)
        yield from self.problems
        yield from rounded_ids(self._values("task_id", self.records))
        if self.part.is_last:
            yield from total_row(self._values("task_id", self.records[-1:]))
        texts = (self._values(field, self.records) for field in ("answer", "truth"))
        yield from decomposed_accents(*texts)

    def _values(self, field: str, records: list[Record]) -> Iterator[Record]:
        if not self.columns.keys[field]:
            return
        for line, row in records:
            if isinstance(row, dict):
                yield Record(line, self.get(row, field))


@once_per_source
def table_of(source: Source) -> Table:
    """Return the file's rows as written, one for each task and model."""
    table = without_summary_rows(find_table(source), source.part)
    is_settled = any(table.records) and not {"answer", "verdict"}.isdisjoint(source.keys.by_field)
    if source.part.is_whole and not is_settled and (models := models_in(table.records)):
        return table._replace(records=unpivot(table.records, models), is_wide=True)
    return table


@once_per_source
def layout_of(source: Source) -> Layout:
    table = table_of(source)
    records, names = _flat_records(source)
    columns = source.part.columns or choose_columns(
        survey_of(source),
        source,
        is_one_task=table.is_one_task,
        is_confirmed=partial(gives_stated_totals, table, records),
    )
    problems = []
    if table.records and isinstance(table.records[0].value, SheetRow):
        problems = _take_shown_cells(table.records, records, columns)
    is_judged_alone = columns.keys["truth"] or columns.keys["verdict"] or columns.scores
    if names.get(columns.key("task_id") or "") == "(index)" and not (
        is_judged_alone and columns.has_outcomes
    ):
        problems.append(Problem(_ONLY_POSITIONS, severity="warning"))
    return Layout(table, records, columns, problems, source.part)


def survey_of(source: Source) -> Survey:
    records, names = _flat_records(source)
    return Survey.of([row for _, row in records if isinstance(row, dict)], dict(names))


@once_per_source
def _flat_records(source: Source) -> tuple[list[Record], dict[str, str]]:
    names: dict[str, str] = {}
    written = table_of(source).records
    records = [
        Record(line, flatten_row(row, names) if isinstance(row, dict) else row)
        for line, row in written
    ]
    if written and isinstance(written[0].value, FrameRow):
        _add_labels(written, records, names)
    return records, names


def _add_labels(written: list[Record], records: list[Record], names: dict[str, str]) -> None:
    """Add the keys of an object of rows, or a dataframe's index, as a column."""
    labels = [row.label for _, row in written if isinstance(row, FrameRow) and row.label]
    if not labels or any(has_role(name, "task_id", at_least=Rank.CLEAR) for name in names.values()):
        return
    name = "(key)" if any(name_in_index(row) for _, row in written) else "(index)"
    if all(label.count(" ") > 1 for label in labels) and "question" not in names:
        name = "(question)"
    names[name] = name
    for (_, labelled), (_, row) in zip(written, records, strict=True):
        if isinstance(labelled, FrameRow):
            row[name] = labelled.label


def _take_shown_cells(
    written: list[Record], records: list[Record], columns: Columns
) -> list[Problem]:
    """Give text fields the text that a spreadsheet shows. Times and trials keep their values."""
    text_keys = {key for field in _TEXT_FIELDS for key in columns.keys[field]}
    unsure = []
    for (line, sheet_row), (_, row) in zip(written, records, strict=True):
        for name, (address, shown) in sheet_row.shown.items():
            if squash(name) in text_keys:
                row[squash(name)] = shown.text
                if not shown.is_sure:
                    unsure.append((line, address, shown.text))
    return list(unsure_cells(unsure))
