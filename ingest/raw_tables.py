"""The raw tables: their columns, taken from the row classes, and rows as Arrow batches."""

import hashlib
import re
import types
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

import pyarrow as pa

from .arranging import TOOL_USAGE_ERROR, arrange_spans
from .rows import Answer, Problem, Reference, Row, Session, Span, Task

_ARROW_TYPES = {
    str: pa.string(),
    int: pa.int64(),
    float: pa.float64(),
    bool: pa.bool_(),
    datetime: pa.timestamp("us"),
    list[str]: pa.list_(pa.string()),
}
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(slots=True)
class File:
    """`folders` are the paths of the folders above it, for finding the nearest of two files."""

    stamp: str
    format: str | None
    folders: list[str]


# Each row class's table, and the columns that it has beside `path` and the class's own.
_TABLES: dict[type, tuple[str, dict[str, pa.DataType]]] = {
    File: ("files", {}),
    Problem: ("problems", {}),
    Task: ("tasks", {}),
    Answer: ("answers", {}),
    Reference: ("reference_trajectories", {}),
    Session: ("sessions", {"session_id": pa.string(), "is_arranged": pa.bool_()}),
    Span: ("spans", {"session_id": pa.string(), "row_index": pa.int64()}),
}


class Batch:
    """The rows of some files, on their way to the raw tables."""

    def __init__(self, clean_name: Callable[[str], str] = str) -> None:
        self._clean_name = clean_name
        self._rows: dict[type, list[Any]] = {row_class: [] for row_class in _TABLES}
        self._added: dict[type, dict[str, list[Any]]] = {
            row_class: {name: [] for name in ("path", *added)}
            for row_class, (_, added) in _TABLES.items()
        }

    def add(self, path: str, rows: Sequence[Row | File]) -> None:
        for row in rows:
            if isinstance(row, Session):
                self._add_session(path, row)
            else:
                self._extend(type(row), [row], path=[path])

    def tables(self) -> dict[str, pa.Table]:
        tables = {}
        for row_class, (name, added) in _TABLES.items():
            schema = pa.schema([("path", pa.string()), *added.items(), *schema_of(row_class)])
            tables[name] = to_arrow(self._rows[row_class], schema, **self._added[row_class])
        return tables

    def _add_session(self, path: str, session: Session) -> None:
        """The spans are arranged here, once. The models redo it where this file isn't all."""
        session_id = hashlib.sha256(session.key.encode(errors="backslashreplace")).hexdigest()[:20]
        spans, count = session.spans, len(session.spans)
        clean_name = self._clean_name
        for span in spans:
            span.kind = span.kind.upper() or "SPAN"
            span.clean_name = name = clean_name(span.name)
            if name == TOOL_USAGE_ERROR:
                span.is_error = True
        if has_no_repeats := len({span.span_id for span in spans}) == count:
            arrange_spans(spans)
        self._extend(
            Session, [session], path=[path], session_id=[session_id], is_arranged=[has_no_repeats]
        )
        self._extend(
            Span,
            spans,
            path=[path] * count,
            session_id=[session_id] * count,
            row_index=range(count),
        )

    def _extend(self, row_class: type, rows: Sequence[object], **added: Sequence[object]) -> None:
        self._rows[row_class] += rows
        for name, values in added.items():
            self._added[row_class][name] += values


@cache
def schema_of(row_class: type) -> pa.Schema:
    hints = {name: _plain_type(hint) for name, hint in get_type_hints(row_class).items()}
    return pa.schema(
        (name, _ARROW_TYPES[hint]) for name, hint in hints.items() if hint in _ARROW_TYPES
    )


def to_arrow(rows: Sequence[object], schema: pa.Schema, **added: list[Any]) -> pa.Table:
    """Each column comes from `added`, or else from the rows' attribute of that name."""
    own = pa.struct(field for field in schema if field.name not in added)
    own_columns = _array(_tuple_maker(tuple(field.name for field in own))(rows), own).flatten()
    columns = {field.name: column for field, column in zip(own, own_columns, strict=True)}
    columns |= {name: _array(values, schema.field(name).type) for name, values in added.items()}
    return pa.table(columns, schema=schema)


def _array(values: list[Any], arrow_type: pa.DataType) -> pa.Array:
    try:
        return pa.array(values, arrow_type)
    except UnicodeEncodeError:
        return pa.array(_encodable(values), arrow_type)


@cache
def _tuple_maker(names: tuple[str, ...]) -> Callable[[Sequence[object]], list[Any]]:
    """Python reads attributes that are spelled out several times faster than `attrgetter` does.

    The names are those of our row classes' fields, and never come from a file.
    """
    attributes = "".join(f"row.{name}, " for name in names)
    maker: Callable[[Sequence[object]], list[Any]]
    maker = eval(f"lambda rows: [({attributes}) for row in rows]")
    return maker


def _plain_type(hint: Any) -> Any:
    if get_origin(hint) in (Union, types.UnionType):
        return get_args(hint)[0]
    return str if get_origin(hint) is Literal else hint


def _encodable(value: Any) -> Any:
    """JSON can spell half of a surrogate pair, which UTF-8 can't hold."""
    if isinstance(value, list | tuple):
        return type(value)(map(_encodable, value))
    return _LONE_SURROGATE.sub("\ufffd", value) if isinstance(value, str) else value
