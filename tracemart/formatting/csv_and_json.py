"""Write rows as CSV and as JSON."""

import csv
import json
import math
import re
from collections.abc import Iterable, Sequence
from datetime import date, time
from decimal import Decimal
from types import SimpleNamespace
from typing import TextIO

_FORMULA = re.compile(r"\s*[=+@\-＝＋＠－]|[\t\r]")
_PLAIN_NUMBER = re.compile(r"-\d+(\.\d+)?")


def write_csv(stream: TextIO, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    # The library quotes only those line breaks that are in its own line ending. So it is given
    # both, and each row, which it writes in one call, is ended with a line feed here.
    lines = SimpleNamespace(write=lambda row: stream.write(row.removesuffix("\r\n") + "\n"))
    writer = csv.writer(lines, lineterminator="\r\n")
    writer.writerow(map(_csv_cell, header))
    writer.writerows(map(_csv_cell, row) for row in rows)


def to_json(value: object, *, ascii_only: bool = False) -> str:
    return json.dumps(_plain(value), indent=2, ensure_ascii=ascii_only, allow_nan=False) + "\n"


def _csv_cell(value: object) -> object:
    """Return a value for CSV, with an apostrophe before text that a spreadsheet would run."""
    if isinstance(value, str):
        is_formula = _FORMULA.match(value) and not _PLAIN_NUMBER.fullmatch(value)
        return f"'{value}" if is_formula else value
    if isinstance(value, bool | list | dict):
        return json.dumps(_plain(value), ensure_ascii=False)
    return value


def _plain(value: object) -> object:
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, float | Decimal):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, date | time):
        return value.isoformat()
    return value if value is None or isinstance(value, str | int) else str(value)
