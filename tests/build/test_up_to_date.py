"""A build says "up to date" only when that is true."""

import duckdb
import pytest

from tests.workspaces import ONE_ANSWER, build, write
from tracemart.build.dbt_process import BuildFailed
from tracemart.ingest import ReadOptions, discover, read_job
from tracemart.ingest.storage.local import Storage
from tracemart.warehouse.reader import is_damage


@pytest.mark.slow
def test_a_damaged_warehouse_an_edited_history_and_a_file_without_a_stamp_are_built_again(tmp_path):
    built = build(write(tmp_path, ONE_ANSWER))
    with duckdb.connect(tmp_path / ".tracemart" / "tracemart.duckdb") as working:
        working.execute("update raw.files set stamp = null")
    content = built.warehouse.read_bytes()
    middle = len(content) // 2
    built.warehouse.write_bytes(content[:middle] + b"\xff" * 4096 + content[middle + 4096 :])
    assert "1 input read" in build(tmp_path).output

    history = tmp_path / "tracemart_history.jsonl"
    history.write_text(history.read_text().replace('"run": "run"', '"run": "old"'))
    assert "up to date" not in build(tmp_path).output
    assert built.tuples("select run from run_history order by 1") == [("old",), ("run",)]
    assert "up to date" in build(tmp_path).output


@pytest.mark.parametrize("failure", [MemoryError(), OSError(5, "Input/output error")])
def test_a_file_that_failed_for_a_passing_reason_gets_no_stamp(tmp_path, failure):
    class Failing(Storage):
        def read(self, file):
            raise failure

    inputs = discover(write(tmp_path, ONE_ANSWER), ReadOptions())
    tables = read_job(inputs, ReadOptions(), None, Failing())
    assert (tables["files"]["stamp"].to_pylist(), len(tables["problems"])) == ([None], 1)


def test_a_users_failing_test_is_no_damage_whatever_its_name():
    assert not is_damage(BuildFailed("Failure in test checksum_is_not_corrupt_or_deserialized"))
