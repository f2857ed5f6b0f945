"""A build that runs the kept plan gives what dbt itself gives, and leaves all doubt to dbt."""

import os
import shutil
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

import duckdb
import pytest
import yaml

from tests.comparing import marts_that_differ
from tests.paths import REPOSITORY
from tests.workspaces import (
    ONE_ANSWER,
    Built,
    assert_exit,
    build,
    copy_tree,
    dbt,
    published,
    tracemart,
    write,
)
from tracemart.build.plan import PlanFailed, load_plan, plan_file, run_plan
from tracemart.build.udfs.registry import register_functions

COMMENTS = """
    select table_name, column_name, columns.comment, tables.comment, data_type
    from duckdb_columns() as columns join duckdb_tables() as tables using (table_name) order by all
"""


@pytest.fixture(autouse=True)
def plan(demo):
    """Any build leaves a plan."""
    return load_plan()


def started_dbt(root):
    return (root / ".tracemart" / "dbt.log").exists()


@pytest.mark.slow
@pytest.mark.parametrize("is_first", [False, pytest.param(True, marks=pytest.mark.release)])
def test_the_plan_and_plain_dbt_publish_the_same(worked, tmp_path, plan, is_first):
    """After a first build, the models that keep their rows have other SQL."""
    ours, theirs = (tmp_path / name for name in ("plan", "dbt"))
    changes = {
        "later/run.jsonl": ONE_ANSWER["run.jsonl"],
        "M/P/test_results/s/execution_path.md": "[Tool] z",
    }
    for root in (ours, theirs):
        (copy_tree if is_first else shutil.copytree)(worked.root, root)
        (root / ".tracemart" / "dbt.log").unlink(missing_ok=True)
        [deleted] = (file for file in root.rglob("*.jsonl") if b"Missisippi" in file.read_bytes())
        deleted.unlink()
    build(write(ours, changes))
    done = dbt(write(theirs, changes), "build")
    assert_exit(done, 0, "Published")
    assert marts_that_differ(Built(theirs), Built(ours)) == {}
    assert not started_dbt(ours)
    files = filter(Path.is_file, theirs.rglob("*"))
    assert [file.name for file in files if b"Missisippi" in file.read_bytes()] == []
    assert Built(ours).tuples(COMMENTS) == Built(theirs).tuples(COMMENTS)
    tests = [step for step in plan if step.node.type == "test"]
    assert f" {len(tests)} data tests" in done.stdout


@pytest.mark.release
def test_a_data_test_that_fails_under_the_plan_publishes_nothing(tmp_path):
    built = build(write(tmp_path, ONE_ANSWER))
    with duckdb.connect(tmp_path / ".tracemart" / "tracemart.duckdb") as working:
        working.execute(
            "insert into raw.files from raw.files; insert into raw.answers from raw.answers"
        )
    before = published(built)
    write(tmp_path, {"tracemart.yml": "loops: {streak: 9}"})
    assert_exit(tracemart("build", tmp_path), 1, "unchanged", "The key of", "is repeated or NULL")
    assert published(built) == before


@pytest.mark.release
def test_a_damaged_plan_is_made_again_by_dbt(tmp_path):
    good = plan_file().read_bytes()
    cache = write(
        tmp_path / "cache", {plan_file().name: good.replace(b"count(*)", b"count(*) + 1")}
    )
    root = write(tmp_path / "inputs", ONE_ANSWER)
    done = tracemart("build", root, env=os.environ | {"TRACEMART_CACHE_DIR": str(cache)})
    assert (done.returncode, started_dbt(root)) == (0, True)
    assert Built(root).value("select correct from answer_accuracy") == 1
    assert b"count(*) + 1" not in (cache / plan_file().name).read_bytes()


def test_a_damaged_plan_is_never_run(tmp_path, monkeypatch):
    damaged = plan_file().read_bytes().replace(b"count(*)", b"count(*) + 1")
    monkeypatch.setenv("TRACEMART_CACHE_DIR", str(write(tmp_path, {plan_file().name: damaged})))
    assert load_plan() is None


def test_a_data_test_that_finds_rows_stops_the_plan(plan):
    failing = replace(next(step for step in plan if step.node.type == "test"), sql="select 1")
    with pytest.raises(PlanFailed, match=failing.node.name):
        run_plan(duckdb.connect(), [failing])


@pytest.mark.parametrize(
    ("rows", "is_key"),
    [
        ("('r', 'wrong'), ('r', 'gave_up'), ('s', 'wrong')", True),
        ("('r', 'wrong'), ('r', 'wrong')", False),
        ("('r', null)", False),
    ],
)
def test_a_mart_whose_key_is_repeated_or_null_stops_the_plan(plan, rows, is_key):
    mart = next(step for step in plan if step.node.name == "miss_reasons")
    step = replace(mart, sql=f"from (values {rows}) as rows(run, miss_reason)")
    connection = duckdb.connect().execute("attach ':memory:' as tracemart; use tracemart")
    with nullcontext() if is_key else pytest.raises(PlanFailed, match="miss_reasons"):
        run_plan(connection, [step])


def test_every_mart_has_a_key_and_gives_the_columns_that_it_declares(demo, plan):
    """dbt casts to the declared types, and a plan doesn't. So the casts must change nothing."""
    files = sorted((REPOSITORY / "models" / "marts").glob("*/[!_]*.yml"))
    marts = {step.node.name: step for step in plan if step.node.is_published}
    assert sorted(marts) == sorted(file.stem for file in files)
    with duckdb.connect(demo.root / ".tracemart" / "tracemart.duckdb", read_only=True) as working:
        register_functions(working)
        for file in files:
            [declared] = yaml.safe_load(file.read_bytes())["models"]
            casts = (f'null::{c["data_type"]} as "{c["name"]}"' for c in declared["columns"])
            wanted, found = map(working.sql, (f"select {', '.join(casts)}", marts[file.stem].sql))
            assert (found.columns, found.types) == (wanted.columns, wanted.types), file.stem
            assert marts[file.stem].key_test
