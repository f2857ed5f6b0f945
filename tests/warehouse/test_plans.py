"""A build that runs the kept plan gives what dbt itself gives, and leaves all doubt to dbt."""

import os

import duckdb
import pytest

from tests.cases import worked_cases
from tests.comparing import marts_that_differ
from tests.workspaces import ONE_ANSWER, Built, assert_exit, build, dbt, published, tracemart, write
from tracemart.warehouse.plan import load_plan, plan_file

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
def test_the_plan_and_plain_dbt_publish_the_same(tmp_path, plan):
    ours, theirs = (write(tmp_path / name, worked_cases.files()) for name in ("plan", "dbt"))
    changes = {
        "later/run.jsonl": ONE_ANSWER["run.jsonl"],
        "M/P/test_results/s/execution_path.md": "[Tool] z",
    }
    for files in ({}, changes):
        build(write(ours, files))
        done = dbt(write(theirs, files), "build")
        assert_exit(done, 0, "Published")
        assert marts_that_differ(Built(theirs), Built(ours)) == {}
    assert not started_dbt(ours)
    assert Built(ours).tuples(COMMENTS) == Built(theirs).tuples(COMMENTS)
    tests = [step for step in plan if step.node.type == "test"]
    assert f" {len(tests)} data tests" in done.stdout


@pytest.mark.slow
def test_a_data_test_that_fails_under_the_plan_publishes_nothing(tmp_path):
    built = build(write(tmp_path, ONE_ANSWER))
    with duckdb.connect(tmp_path / ".tracemart" / "tracemart.duckdb") as working:
        working.execute(
            "insert into raw.files from raw.files; insert into raw.answers from raw.answers"
        )
    before = published(built)
    write(tmp_path, {"tracemart.yml": "loops: {streak: 9}"})
    assert_exit(tracemart("build", tmp_path), 1, "unchanged", "fct_answers_key")
    assert published(built) == before


@pytest.mark.slow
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
