"""Headline figures of earlier builds: the one thing that can't be rebuilt, kept in a plain file."""

import json
import os
from dataclasses import dataclass, fields
from datetime import datetime
from pathlib import Path

import duckdb

from tracemart.errors import TracemartError
from tracemart.ingest import replace_rows, schema_of, to_arrow


@dataclass(frozen=True)
class _Entry:
    line: int
    run: str
    recorded_at: datetime
    project: str | None = None
    model: str | None = None
    dataset: str | None = None
    results_fingerprint: str | None = None
    truth_fingerprint: str | None = None
    scored: int | None = None
    correct: int | None = None
    accuracy: float | None = None
    coverage: float | None = None
    accuracy_over_all_tasks: float | None = None
    sessions_scored: int | None = None
    successes: int | None = None
    success_rate: float | None = None


_STORED = [field.name for field in fields(_Entry) if field.name != "line"]


def load_history(connection: duckdb.DuckDBPyConnection, file: Path) -> None:
    lines = file.read_bytes().splitlines() if file.exists() else []
    entries = [_parse(file, number, line) for number, line in enumerate(lines, 1) if line.strip()]
    replace_rows(connection, "history", _Entry, entries)


def _parse(file: Path, number: int, line: bytes) -> _Entry:
    try:
        stored = json.loads(line)
        values = {name: stored[name] for name in _STORED if name in stored}
        values["recorded_at"] = datetime.fromisoformat(stored["recorded_at"])
        entry = _Entry(number, **values)
        to_arrow([entry], schema_of(_Entry))
    except (ValueError, TypeError, KeyError) as error:
        raise TracemartError(
            f"{file}:{number}: this history entry is damaged. Mend or delete the line."
        ) from error
    return entry


def append_new_entries(connection: duckdb.DuckDBPyConnection, file: Path, scratch: Path) -> None:
    """The file is replaced whole, so that a crash can't leave half a line."""
    rows = connection.execute(
        f"select {', '.join(_STORED)} from main.run_history where is_new order by run"
    ).fetchall()
    if not rows:
        return
    lines = file.read_bytes().splitlines() if file.exists() else []
    entries = (dict(zip(_STORED, row, strict=True)) for row in rows)
    lines += [json.dumps(entry, default=datetime.isoformat).encode() for entry in entries]
    draft = scratch / file.name
    with draft.open("wb") as stream:
        stream.writelines(line + b"\n" for line in lines)
        stream.flush()
        os.fsync(stream.fileno())
    draft.replace(file)
