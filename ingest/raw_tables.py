"""The raw tables: their columns, taken from the row classes, and a batched writer."""

import hashlib
import re
import types
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

import duckdb
import pyarrow as pa

from .rows import Answer, Problem, Reference, Row, Session, Span, Task

_ARROW_TYPES = {
    str: pa.string(),
    int: pa.int64(),
    float: pa.float64(),
    bool: pa.bool_(),
    datetime: pa.timestamp("us"),
    list[str]: pa.list_(pa.string()),
}
_BATCH_ROWS = 100_000
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(slots=True)
class File:
    """`folders` are the paths of the folders above it, for finding the nearest of two files."""

    stamp: str
    format: str | None
    folders: list[str]


def schema_of(row_class: type) -> pa.Schema:
    hints = {name: _plain_type(hint) for name, hint in get_type_hints(row_class).items()}
    return pa.schema(
        (name, _ARROW_TYPES[hint]) for name, hint in hints.items() if hint in _ARROW_TYPES
    )


def _plain_type(hint: Any) -> Any:
    if get_origin(hint) in (Union, types.UnionType):
        return get_args(hint)[0]
    return str if get_origin(hint) is Literal else hint


class _Table:
    """Rows waiting to be written, each with the values of the columns that the writer adds."""

    def __init__(self, name: str, row_class: type, **added: pa.DataType) -> None:
        self.name = name
        self._added_columns = ["path", *added]
        self.schema = pa.schema([("path", pa.string()), *added.items(), *schema_of(row_class)])
        self.rows: list[tuple[Any, ...]] = []

    def take_batch(self) -> pa.Table:
        objects, *added = zip(*self.rows, strict=True)
        self.rows = []
        return to_arrow(objects, self.schema, **dict(zip(self._added_columns, added, strict=True)))


class RawWriter:
    def __init__(
        self, connection: duckdb.DuckDBPyConnection, clean_name: Callable[[str], str]
    ) -> None:
        self._connection = connection
        self._clean_name = clean_name
        text, number = pa.string(), pa.int64()
        self._tables: dict[type, _Table] = {
            File: _Table("files", File),
            Problem: _Table("problems", Problem),
            Task: _Table("tasks", Task),
            Answer: _Table("answers", Answer),
            Reference: _Table("reference_trajectories", Reference),
            Session: _Table("sessions", Session, session_id=text),
            Span: _Table("spans", Span, session_id=text, row_index=number, clean_name=text),
        }

    def recreate_tables(self) -> None:
        for table in self._tables.values():
            replace_table(self._connection, table.name, table.schema.empty_table())

    def delete(self, paths: Sequence[str]) -> None:
        self._connection.register("stale", pa.table({"path": pa.array(paths, pa.string())}))
        for table in self._tables.values():
            self._connection.execute(
                f"delete from raw.{table.name} where path in (select path from stale)"
            )
        self._connection.unregister("stale")

    def add(self, path: str, rows: Sequence[Row | File]) -> None:
        for row in rows:
            if isinstance(row, Session):
                session_id = _session_id(row.key)
                self._tables[Session].rows.append((row, path, session_id))
                self._tables[Span].rows.extend(
                    (span, path, session_id, index, self._clean_name(span.name))
                    for index, span in enumerate(row.spans)
                )
            else:
                self._tables[type(row)].rows.append((row, path))
        if sum(len(table.rows) for table in self._tables.values()) >= _BATCH_ROWS:
            self.flush()

    def flush(self) -> None:
        for table in self._tables.values():
            if table.rows:
                _execute_on(self._connection, f"insert into raw.{table.name}", table.take_batch())


def replace_table(connection: duckdb.DuckDBPyConnection, name: str, content: pa.Table) -> None:
    connection.execute("create schema if not exists raw")
    _execute_on(connection, f"create or replace table raw.{name} as", content)


def replace_rows(
    connection: duckdb.DuckDBPyConnection, name: str, row_class: type, rows: Sequence[object]
) -> None:
    replace_table(connection, name, to_arrow(rows, schema_of(row_class)))


def to_arrow(rows: Sequence[object], schema: pa.Schema, **added: Sequence[Any]) -> pa.Table:
    """Each column comes from `added`, or else from the rows' attribute of that name."""

    def array(field: pa.Field) -> pa.Array:
        values = added.get(field.name) or [getattr(row, field.name) for row in rows]
        try:
            return pa.array(values, field.type)
        except UnicodeEncodeError:
            return pa.array(map(_encodable, values), field.type)

    return pa.table([array(field) for field in schema], schema=schema)


def _encodable(value: Any) -> Any:
    """JSON can spell half of a surrogate pair, which UTF-8 can't hold."""
    if isinstance(value, list):
        return [_encodable(item) for item in value]
    return _LONE_SURROGATE.sub("\ufffd", value) if isinstance(value, str) else value


def _execute_on(connection: duckdb.DuckDBPyConnection, statement: str, content: pa.Table) -> None:
    connection.register("batch", content)
    connection.execute(f"{statement} select * from batch")
    connection.unregister("batch")


def _session_id(key: str) -> str:
    return hashlib.sha256(key.encode(errors="backslashreplace")).hexdigest()[:20]
