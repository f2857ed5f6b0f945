"""Workspaces whose names mean something to DuckDB, dbt, a URL or a glob."""

import os
import shutil
import subprocess

import pytest

from tests.paths import DEMO
from tests.streamlit_app.screens import Screen
from tests.workspaces import ONE_ANSWER, SCRIPTS, assert_exit, build, copy_tree, tracemart, write
from tracemart.build.plan import plan_file

pytestmark = pytest.mark.skipif(os.name != "posix", reason="Windows allows none of these names")

ODD = 'md: :memory: a#b 100% %41 [x]* it\'s "so" {{ a }} $HOME ~'
SECOND = {"task_id": "b", "model_answer": "2", "ground_truth": "2"}
COMMANDS = [
    ["build"],
    ["sql", "from answer_accuracy"],
    ["tables"],
    ["check"],
    ["export", "--out", "reports"],
    ["compare", "traces/kestrel-v2", "traces/kestrel-v1"],
    ["explain", "trips/wren-mini/trip-planner/session_03"],
    ["reference", "from", "trips/wren-mini/trip-planner/session_03"],
    ["reference", "check", "trips/reference_trajectory.yaml"],
]


@pytest.fixture
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("TRACEMART_CACHE_DIR", str(tmp_path / "cache"))


@pytest.mark.slow
def test_a_question_mark_builds_and_every_command_reads_it(demo, tmp_path, monkeypatch):
    cache = write(tmp_path / "cache", {plan_file().name: plan_file().read_bytes()})
    monkeypatch.setenv("TRACEMART_CACHE_DIR", str(cache))
    root = tmp_path / ODD / "why?"
    copy_tree(DEMO, root)
    built = build(root)
    assert "34/45" in built.output
    for command in COMMANDS:
        done = tracemart(*command, cwd=root)
        assert (done.returncode, done.stderr) == (0, ""), command
    assert "kestrel-v2" in Screen(built.warehouse, "overview").text
    assert list(root.parent.iterdir()) == [root]


@pytest.mark.release
@pytest.mark.parametrize("name", [ODD, "why?"])
def test_plain_dbt_builds_a_project_there(tmp_path, own_cache, name):
    root = write(tmp_path / name, ONE_ANSWER)
    assert_exit(tracemart("init", root), 0)
    write(root, {"models/mine.sql": "select correct from {{ ref('answer_accuracy') }}"})
    dbt = [shutil.which("dbt", path=SCRIPTS), "build"]
    assert_exit(subprocess.run(dbt, cwd=root, capture_output=True, text=True), 0)
    assert tracemart("sql", "from mine", root, "--format", "csv").stdout.split() == ["correct", "1"]
    assert "2/2" in build(write(root, {"run.jsonl": [*ONE_ANSWER["run.jsonl"], SECOND]})).output


@pytest.mark.parametrize("name", ["md:", ":memory:", "~", "file:", "sqlite:a"])
def test_a_relative_path_to_the_warehouse_is_a_file(answers_only, tmp_path, name):
    write(tmp_path, {f"{name}/tracemart.duckdb": answers_only.warehouse.read_bytes()})
    done = tracemart("sql", "from dim_runs", f"{name}/tracemart.duckdb", cwd=tmp_path)
    assert_exit(done, 0, "heron")


@pytest.mark.release
@pytest.mark.parametrize("name", ["a\\b", os.fsdecode(b"caf\xe9")], ids=["backslash", "latin-1"])
def test_a_name_that_cannot_work_gets_a_remedy_that_does(answers_only, tmp_path, name):
    # DuckDB would open the second of these in place of the first.
    warehouses = (f"{name}/tracemart.duckdb", "a/b/tracemart.duckdb")
    root = write(tmp_path / name, ONE_ANSWER)
    assert_exit(tracemart("build", root), 2, "Rename the folder", "--warehouse-dir")
    assert_exit(tracemart("build", root, "--warehouse-dir", tmp_path / "kept"), 0, "1/1")
    write(tmp_path, dict.fromkeys(warehouses, answers_only.warehouse.read_bytes()))
    assert_exit(tracemart("sql", "from dim_runs", root), 2, "Rename the folder")


def test_a_question_mark_with_no_cache_to_work_in_gets_a_remedy(tmp_path, own_cache):
    write(tmp_path, {"cache": "a file"})
    done = tracemart("build", write(tmp_path / "why?", ONE_ANSWER))
    assert_exit(done, 2, "Rename the folder", "TRACEMART_CACHE_DIR")
