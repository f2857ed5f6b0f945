import duckdb
import pyarrow as pa
import pytest

from tests.conftest import DEMO
from tests.workspaces import copy_tree, write
from tracemart.ingest import ReadOptions, discover, load, loader
from tracemart.reference_files import REFERENCE_FORMAT


def load_folder(connection, folder):
    options = ReadOptions()
    load(
        connection,
        discover(folder, options),
        options,
        reader_version="1",
        reference_format=REFERENCE_FORMAT,
        on_progress=lambda more, total: None,
    )


def raw_rows(folder):
    with duckdb.connect() as connection:
        load_folder(connection, folder)
        names = connection.execute("select table_name from duckdb_tables()").fetchall()
        return {
            name: connection.execute(f"from raw.{name} order by all").fetchall()
            for (name,) in names
        }


@pytest.fixture
def split_small(monkeypatch):
    def split():
        monkeypatch.setattr(loader, "_JOB_BYTES", 20_000)
        monkeypatch.setattr(loader, "_INSERT_BYTES", 100_000)

    return split


def test_workers_give_the_same_rows_as_one_process(tmp_path, monkeypatch, split_small):
    copy_tree(DEMO, tmp_path)
    write(tmp_path, {"odd.jsonl": '{"task_id": "a", "model_answer": "\\ud83d é"}\n{"task_'})
    in_one_process = raw_rows(tmp_path)
    assert all(in_one_process.values())

    split_small()
    monkeypatch.setattr(loader, "_JOBS_FOR_WORKERS", 1)
    # Workers import their own copy of the module, so this fails only a read in this process.
    monkeypatch.setattr(loader, "read_input", None)
    assert raw_rows(tmp_path) == in_one_process


@pytest.mark.parametrize("failing", [0, 1, -2, -1])
def test_any_failed_insert_fails_the_load(monkeypatch, split_small, failing):
    split_small()
    monkeypatch.setattr(loader, "_JOBS_FOR_WORKERS", 1000)
    inserts = []
    monkeypatch.setattr(loader, "_insert", lambda *_: inserts.append(None))
    load_folder(duckdb.connect(), DEMO)
    inserts[failing] = duckdb.IOException("No space left on device")

    def insert(*_):
        if error := inserts.pop(0):
            raise error

    monkeypatch.setattr(loader, "_insert", insert)
    with pytest.raises(duckdb.IOException):
        load_folder(duckdb.connect(), DEMO)


def test_inserted_rows_are_let_go_of_before_the_transaction_ends(tmp_path):
    answers = [{"task_id": str(number), "model_answer": "x" * 1000} for number in range(2000)]
    write(tmp_path, {"answers.jsonl": answers})
    with duckdb.connect() as connection:
        connection.begin()
        before = pa.total_allocated_bytes()
        load_folder(connection, tmp_path)
        assert pa.total_allocated_bytes() - before < 100_000
        assert connection.execute("select count(*) from raw.answers").fetchall() == [(2000,)]
        connection.rollback()
        assert connection.execute("from duckdb_tables()").fetchall() == []
