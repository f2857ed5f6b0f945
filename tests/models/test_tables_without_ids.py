"""Two home-made result files are compared, whichever way each names its tasks."""

import pytest

from tests.cases.table_cases import csv, numbered, without_ids
from tests.workspaces import assert_exit, build, tracemart, write


@pytest.fixture(scope="module")
def built(build_once):
    return build_once("tables-without-ids", lambda root: write(root, without_ids()))


def task_ids(built, run):
    query = "select distinct task_id from fct_answers where run = ? order by 1"
    return [task_id for (task_id,) in built.tuples(query, run)]


@pytest.mark.parametrize("folder", ["truths", "verdicts", "indexed"])
def test_a_run_without_ids_takes_those_of_the_same_questions(built, folder):
    assert task_ids(built, f"{folder}/vole") == [f"{folder}-{n}" for n in range(4)]
    query = "select count(*) from flipped_tasks where run_a = ? and run_b = ?"
    assert built.value(query, f"{folder}/otter", f"{folder}/vole") == 2


@pytest.mark.parametrize(("run", "tasks"), [("two/both", 8), ("few/vole", 4)])
def test_ids_that_are_ambiguous_or_too_few_are_not_taken(built, run, tasks):
    assert [task_id[:2] for task_id in task_ids(built, run)] == ["q-"] * tasks


@pytest.mark.parametrize(
    "names",
    [
        ("truths/otter.csv", "truths/vole.jsonl"),
        ("./truths/otter.csv", "/home/evals/truths/vole.jsonl"),
        ("indexed/otter", "vole.json"),
    ],
)
def test_a_run_can_be_named_by_its_file(built, names):
    assert_exit(tracemart("compare", *names, built.root), 0, "75.0% against 25.0%")


def test_runs_that_number_the_same_questions_differently_get_a_setting_that_works(tmp_path):
    write(tmp_path, {"a.csv": csv(numbered("x")), "b.csv": csv(numbered("x", "vole", start=0))})
    build(tmp_path)
    assert_exit(refused := tracemart("compare", "a", "b", tmp_path), 2, "different ids")
    build(write(tmp_path, {"tracemart.yml": refused.stderr.rpartition("again: ")[2]}))
    assert_exit(tracemart("compare", "a", "b", tmp_path), 0, "75.0% against 25.0%")
