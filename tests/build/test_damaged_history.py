"""People edit and merge the history by hand, so any line of it may be anything."""

import json

import duckdb
import pytest

from tests.workspaces import assert_exit, tracemart, write
from tracemart import TracemartError
from tracemart.build.history import load_history

NAME = "tracemart_history.jsonl"
GOOD = {"run": "a", "recorded_at": "2026-01-31T12:00:00", "scored": 4, "correct": 3}


def entry(name, value):
    """`value` is JSON text, since Python can't write 1e400."""
    return json.dumps(GOOD | {name: "@"}).replace('"@"', value).encode()


def load(folder, *lines):
    write(folder, {NAME: b"\n".join(lines)})
    with duckdb.connect() as connection:
        load_history(connection, folder / NAME)
        return connection.sql("select line, scored, accuracy from raw.history").fetchall()


NO_NUMBERS = ["1e400", "-1e400", str(10**30), str(10**400), "NaN", "-1", '"1"', "true", "[1]", "{}"]
NO_TIMES = ["null", "5", '"soon"', '"9999-12-31T23:59:59-23:00"', '"0001-01-01T00:00:00+01:00"']


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *((name, value) for name in ("scored", "accuracy") for value in NO_NUMBERS),
        *(("recorded_at", value) for value in NO_TIMES),
        *(("run", value) for value in ("null", "5", "[]")),
        *[("scored", "4.5"), ("correct", "5"), ("success_rate", "75"), ("model", "NaN")],
    ],
    ids=lambda text: text[:20],
)
def test_an_absurd_value_is_named_with_its_line(tmp_path, name, value):
    with pytest.raises(TracemartError, match=f"{NAME}:3: .*'{name}'.* Mend or delete the line"):
        load(tmp_path, entry("accuracy", "0.75"), b"", entry(name, value))


@pytest.mark.parametrize(
    "line",
    [
        *(b"<<<<<<< HEAD", b'{"run": "a", "rec', b"\0" * 9, b"\xff", b"null", b'["run"]', b"{}"),
        *(b"[" * 10**5, entry("scored", "9" * 5000)),
    ],
    ids=lambda line: ascii(line[:12]),
)
def test_a_line_that_is_no_entry_is_named(tmp_path, line):
    with pytest.raises(TracemartError, match=f"{NAME}:1: this history entry is damaged"):
        load(tmp_path, line)


def test_what_editors_and_pandas_write_is_read(tmp_path):
    lines = (b"\xef\xbb\xbf" + entry("scored", "4.0") + b"\r", entry("accuracy", "1"))
    assert load(tmp_path, *lines) == [(1, 4, None), (2, 4, 1.0)]


def test_a_build_stops_with_the_message(tmp_path):
    answers = [{"task_id": "a", "model_answer": "1"}]
    write(tmp_path, {"a.jsonl": answers, NAME: entry("scored", str(10**30))})
    assert_exit(tracemart("build", tmp_path), 2, f"{NAME}:1:", "'scored'")
    (tmp_path / NAME).unlink()
    (tmp_path / NAME).mkdir()
    assert_exit(tracemart("build", tmp_path), 2, NAME, "can't be read")
