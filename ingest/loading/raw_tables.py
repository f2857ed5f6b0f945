"""The raw tables: their schemas, taken from the row classes, and their rows as Arrow tables."""

import hashlib
import re
import types
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from itertools import accumulate, starmap
from operator import attrgetter
from typing import Any, Literal, Union, cast, get_args, get_origin, get_type_hints

import pyarrow as pa

from ..discovery.recordings import recording_of
from ..normalising.arranging import TOOL_USAGE_ERROR, arrange_spans
from ..normalising.copies import copy_mark_of, without_copy_marks
from ..normalising.merging import number_messages
from ..readers.results_tree.columnar_tree import ColumnarSession, ColumnarTree
from ..rows import (
    Answer,
    GradedTest,
    Judgement,
    Measure,
    Message,
    PatchFile,
    Problem,
    Reference,
    Row,
    Score,
    Session,
    Span,
    TableReading,
    Task,
    Total,
)
from .columnar_spans import SpanTemplates, span_columns

_ARROW_TYPES = {
    str: pa.string(),
    int: pa.int64(),
    float: pa.float64(),
    bool: pa.bool_(),
    datetime: pa.timestamp("us"),
    list[str]: pa.list_(pa.string()),
}
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")
_PROSE = frozenset({"answer", "truth", "content", "explanation", "input", "output", "diff"})


@dataclass(slots=True)
class File:
    """An input's row. `folders` are those above it, for finding the nearest of two files.

    A file without a `stamp` is read again by the next build. `plain_path` lacks the marks of a
    copy, and `copy_mark` is the one in the file's own name.
    """

    stamp: str | None
    format: str | None
    folders: list[str]
    is_recorded: bool
    plain_path: str
    copy_mark: str


def file_row(path: str, stamp: str | None, format: str | None) -> File:
    folders = list(accumulate(f"{name}/" for name in path.split("/")[:-1]))
    is_recorded = recording_of(path) is not None
    return File(stamp, format, folders, is_recorded, without_copy_marks(path), copy_mark_of(path))


@dataclass(slots=True)
class Attribute:
    name: str
    value: str


@dataclass(slots=True)
class Evidence:
    flag: str
    evidence: str


@dataclass(slots=True)
class Mask:
    """A mask that was written in the place of one of a file's secrets."""

    mask: str


# What a score or an attribute belongs to: a session, or an answer or a task of the same file.
_OWNER = {"session_id": pa.string(), "answer_index": pa.int64(), "task_id": pa.string()}
# Each row class's table, and the columns that it has beside `path` and the class's own.
_TABLES: dict[type, tuple[str, dict[str, pa.DataType]]] = {
    File: ("files", {}),
    Problem: ("problems", {}),
    Task: ("tasks", {}),
    Answer: ("answers", {}),
    TableReading: ("table_readings", {}),
    Reference: ("reference_trajectories", {}),
    Session: (
        "sessions",
        {"session_id": pa.string(), "conversation_id": pa.string()}
        | {"has_grade": pa.bool_(), "has_patch": pa.bool_()},
    ),
    Total: ("totals", {"session_id": pa.string()}),
    Span: ("spans", {"session_id": pa.string(), "row_index": pa.int64()}),
    Message: ("messages", {"session_id": pa.string(), "row_index": pa.int64()}),
    Score: ("scores", {**_OWNER, "row_index": pa.int64()}),
    Judgement: ("judgements", {"row_index": pa.int64()}),
    Attribute: ("attributes", _OWNER),
    Evidence: ("evidence", {"session_id": pa.string()}),
    GradedTest: ("tests", {"session_id": pa.string(), "row_index": pa.int64()}),
    PatchFile: ("patch_files", {"session_id": pa.string()}),
    Mask: ("masks", {}),
}
# A batch counts these tables' `row_index` from 0 in each file.
NUMBERED_TABLES = tuple(name for name, added in _TABLES.values() if "row_index" in added)


class Batch:
    """The rows of some files, on their way to the raw tables."""

    def __init__(
        self, clean_name: Callable[[str], str] = str, templates: SpanTemplates | None = None
    ) -> None:
        self._clean_name, self._templates = clean_name, templates
        self._trees: list[tuple[str, str, ColumnarTree]] = []  # with their paths and sessions' ids
        self._rows: dict[type, list[Any]] = {row_class: [] for row_class in _TABLES}
        self._added: dict[type, dict[str, list[Any]]] = {
            row_class: {name: [] for name in ("path", *added)}
            for row_class, (_, added) in _TABLES.items()
        }

    def add(self, path: str, rows: Sequence[Row | File]) -> None:
        self._path = path
        self._rows_in_file: Counter[type] = Counter()
        for row in rows:
            if isinstance(row, Session):
                self._add_session(row)
            elif type(row) is Score:
                self._extend(Score, [row], session_id=row.session_key and id_of(row.session_key))
            else:
                self._extend(type(row), [row])
            if isinstance(row, Answer):
                self._add_details(row.scores, row.attributes, answer_index=row.row_index)
            elif isinstance(row, Task):
                self._add_details([], row.attributes, task_id=row.task_id)

    def tables(self) -> dict[str, pa.Table]:
        tables = {}
        for row_class, (name, added) in _TABLES.items():
            schema = pa.schema([("path", pa.string()), *added.items(), *schema_of(row_class)])
            tables[name] = to_arrow(self._rows[row_class], schema, **self._added[row_class])
        if self._templates and self._trees:
            columnar = self._columnar_spans(self._templates, tables["spans"].schema)
            tables["spans"] = pa.concat_tables([tables["spans"], columnar])
        return tables

    def _columnar_spans(self, templates: SpanTemplates, schema: pa.Schema) -> pa.Table:
        self._clean(templates.spans)
        paths, session_ids, trees = zip(*self._trees, strict=True)
        template_rows = to_arrow(templates.spans, schema_of(Span))
        owners, columns = span_columns(list(trees), templates, template_rows)
        for name, values in (("path", paths), ("session_id", session_ids)):
            columns[name] = _array(list(values), schema.field(name)).take(owners)
        return pa.table(columns, schema=schema)

    def _clean(self, spans: list[Span]) -> None:
        clean_name = self._clean_name
        for span in spans:
            span.kind = span.kind.upper() or "SPAN"
            span.clean_name = name = clean_name(span.name)
            if name == TOOL_USAGE_ERROR:
                span.is_error = True

    def _add_session(self, session: Session) -> None:
        session_id = id_of(session.key)
        self._clean(session.spans)
        if isinstance(session, ColumnarSession) and session.tree:
            self._trees.append((self._path, session_id, session.tree))
        self._extend(
            Session,
            [session],
            session_id=session_id,
            conversation_id=_conversation_id(session),
            has_grade=session.verdict is not None and "ungraded" not in session.evidence,
            has_patch=session.patch_files is not None,
        )
        if session.patch_files:
            self._extend(PatchFile, session.patch_files, session_id=session_id)
        if session.tests:
            self._extend(GradedTest, session.tests, session_id=session_id)
        if session.stated_totals:
            totals = [
                Total(
                    cast(Measure, measure),
                    total,
                    reason=session.totals_reason,
                    is_partial=session.are_totals_partial,
                )
                for measure, total in session.stated_totals.items()
            ]
            self._extend(Total, totals, session_id=session_id)
        if session.evidence:
            evidence = list(starmap(Evidence, session.evidence.items()))
            self._extend(Evidence, evidence, session_id=session_id)
        # The models arrange the spans again where other files hold more of the session.
        self._extend(Span, arrange_spans(session.spans), session_id=session_id)
        if session.messages:
            number_messages(session.messages)
            self._extend(Message, session.messages, session_id=session_id)
        self._add_details(session.scores, session.attributes, session_id=session_id)

    def _add_details(
        self, scores: list[Score], attributes: dict[str, str], **owner: object
    ) -> None:
        if scores:
            self._extend(Score, scores, **owner)
        if attributes:
            self._extend(Attribute, list(starmap(Attribute, attributes.items())), **owner)

    def _extend(self, row_class: type, rows: Sequence[object], **shared: object) -> None:
        """Add rows. `shared` has the added columns' values, which are the same for all of them."""
        self._rows[row_class] += rows
        shared["path"] = self._path
        for name, values in self._added[row_class].items():
            if name == "row_index":
                start = self._rows_in_file[row_class]
                self._rows_in_file[row_class] += len(rows)
                values += range(start, start + len(rows))
            else:
                values += [shared.get(name)] * len(rows)


def _conversation_id(session: Session) -> str | None:
    # Harnesses name a conversation after its task, so the name is unique only within a run.
    source = session.wider_source if session.is_named_by_task else session.run_source
    return id_of(f"conversation:{source}#{session.conversation}") if session.is_turn else None


def id_of(session_key: str) -> str:
    return hashlib.sha256(session_key.encode(errors="backslashreplace")).hexdigest()[:20]


@cache
def schema_of(row_class: type) -> pa.Schema:
    hints = {name: _plain_type(hint) for name, hint in get_type_hints(row_class).items()}
    return pa.schema(
        (name, _ARROW_TYPES[hint]) for name, hint in hints.items() if hint in _ARROW_TYPES
    )


def to_arrow(rows: Sequence[object], schema: pa.Schema, **added: list[Any]) -> pa.Table:
    """Return the rows as a table. A column comes from `added`, or else from the rows' attribute."""
    columns = [
        _array(added[name] if name in added else list(map(attrgetter(name), rows)), field)
        for name, field in zip(schema.names, schema, strict=True)
    ]
    return pa.table(columns, schema=schema)


def _array(values: list[Any], column: pa.Field) -> pa.Array:
    # Each format leaves many columns empty, and counting is quicker than converting.
    if not values or (values[0] is None and values.count(None) == len(values)):
        return pa.nulls(len(values), column.type)
    try:
        return pa.array(values, column.type)
    except UnicodeEncodeError:
        return pa.array([_encodable(value, column.name) for value in values], column.type)


def _plain_type(hint: Any) -> Any:
    if get_origin(hint) in (Union, types.UnionType):
        hint = get_args(hint)[0]
    return str if get_origin(hint) is Literal else hint


def _encodable(value: Any, column: str) -> Any:
    """Replace lone surrogates, which JSON can spell but UTF-8 can't hold.

    Outside prose they are spelled out, so that ids and names that differ only in them stay apart.
    """
    if isinstance(value, list):
        return [_encodable(item, column) for item in value]
    if not isinstance(value, str):
        return value
    if column in _PROSE:
        return _LONE_SURROGATE.sub("\ufffd", value)
    return value.encode(errors="backslashreplace").decode()
