"""Read and append to the history file, which has the headline figures of earlier builds.

The history is the one output that can't be rebuilt, so it is kept as plain JSON lines.
"""

import json
import os
from contextlib import suppress
from dataclasses import dataclass, fields
from datetime import datetime
from pathlib import Path
from types import NoneType
from typing import Any, get_args

from tracemart.errors import TracemartError
from tracemart.ingest import replace_rows
from tracemart.warehouse.permissions import bits_withheld_by, withhold_from
from tracemart.warehouse.reader import Connection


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
_TYPES = {field.name: field.type for field in fields(_Entry)}
_PARTS_AND_WHOLES = (("correct", "scored"), ("successes", "sessions_scored"))
_LARGEST_COUNT = 10**12
# A mean of floats can land a hair above 1.
_LARGEST_RATE = 1 + 1e-9


class _Damage(Exception):
    """A damaged line of the history. The message says what is wrong, in words for the user."""


def load_history(connection: Connection, file: Path) -> None:
    entries = []
    for number, line in enumerate(_read_lines(file), 1):
        try:
            entries += [_parse(number, line)] if line.strip() else []
        except _Damage as damage:
            raise TracemartError(
                f"{file}:{number}: this history entry is damaged: {damage}. "
                "Mend or delete the line."
            ) from None
    replace_rows(connection, "history", _Entry, entries)


def _read_lines(file: Path) -> list[bytes]:
    try:
        return file.read_bytes().splitlines()
    except FileNotFoundError:
        return []
    except OSError as error:
        raise TracemartError(
            f"The history in {file} can't be read ({error.strerror}). Check that it is a file "
            "that you may read, or move it away to start a new history."
        ) from error


def _parse(number: int, line: bytes) -> _Entry:
    try:
        stored = json.loads(line.decode("utf-8-sig"))
    except (ValueError, RecursionError):
        stored = None
    if not isinstance(stored, dict):
        raise _Damage("it is not a JSON object in UTF-8")
    values = {name: _checked(name, stored.get(name)) for name in _STORED}
    for part, whole in _PARTS_AND_WHOLES:
        if None not in (values[part], values[whole]) and values[part] > values[whole]:
            raise _Damage(f"'{part}' is more than '{whole}'")
    return _Entry(number, **values)


def _checked(name: str, value: Any) -> Any:
    """Return the value as its field's type, or raise. An int is a count, and a float a rate."""
    kinds = get_args(_TYPES[name]) or (_TYPES[name],)
    if value is None and NoneType in kinds:
        return None
    is_number = type(value) in (int, float)
    if int in kinds:
        if is_number and 0 <= value <= _LARGEST_COUNT and value == int(value):
            return int(value)
        wanted = f"a whole number from 0 to {_LARGEST_COUNT:,}"
    elif float in kinds:
        if is_number and 0 <= value <= _LARGEST_RATE:
            return float(value)
        wanted = "a number from 0 to 1"
    elif datetime in kinds:
        with suppress(TypeError, ValueError):
            if 1970 <= (time := datetime.fromisoformat(value)).year < 2200:
                return time
        wanted = "a time from 1970 to 2199, such as 2026-01-31T12:00:00"
    elif isinstance(value, str):
        return value
    else:
        wanted = "text"
    raise _Damage(f"'{name}' should be {wanted}")


def append_new_entries(connection: Connection, file: Path, scratch: Path) -> None:
    """Add this build's new entries. The file is replaced whole, so no crash leaves half a line."""
    rows = connection.execute(
        f"select {', '.join(_STORED)} from main.run_history where is_new order by run"
    ).fetchall()
    lines = _read_lines(file)
    entries = (dict(zip(_STORED, row, strict=True)) for row in rows)
    written = (json.dumps(entry, default=datetime.isoformat).encode() for entry in entries)
    # A dbt selection publishes the same entries again, if it reads no inputs.
    present = set(lines)
    if not (new := [line for line in written if line not in present]):
        return
    draft = scratch / file.name
    with draft.open("wb") as stream:
        stream.writelines(line + b"\n" for line in (*lines, *new))
        stream.flush()
        os.fsync(stream.fileno())
    withhold_from(draft, bits_withheld_by(file))
    draft.replace(file)
