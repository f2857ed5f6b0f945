"""Runs that may not be comparable say so wherever they are compared."""

import pytest

from tests.models.checking import checked
from tests.streamlit_app.screens import Screen
from tests.workspaces import tracemart

USERS_DIFFER = "The simulated users differ"


@pytest.mark.parametrize(
    ("run_a", "run_b", "words"),
    [
        ("users/first", "users/other", f"{USERS_DIFFER} (gpt-4.1 and claude)"),
        ("logs/mean", "logs/retargeted", "1 of the 1 shared task ids have another"),
        ("users/first", "users/dated", None),
    ],
)
def test_the_marts_have_the_caveat(counting, run_a, run_b, words):
    for mart in ("run_comparisons", "flipped_tasks"):
        query = f"select distinct caveat from {mart} where run_a = ? and run_b = ?"
        caveat = counting.value(query, run_a, run_b)
        assert caveat is None if words is None else words in caveat


def test_compare_has_it(counting):
    assert USERS_DIFFER in tracemart("compare", "users/first", "users/other", counting.root).stdout


def test_a_check_has_it(counting):
    outcomes = checked(counting, no_regression_against="users/first")
    assert USERS_DIFFER in outcomes["users/other"].detail
    assert "Caveat" not in outcomes["users/dated"].detail


def test_the_dashboard_has_it(counting):
    screen = Screen(counting.warehouse, "compare", a="users/first", b="users/other")
    assert USERS_DIFFER in screen.text
    assert "with a caveat" in screen.text


@pytest.mark.parametrize(("other", "has_it"), [("users/other", True), ("users/dated", False)])
def test_the_grid_of_tasks_has_it(counting, other, has_it):
    screen = Screen(counting.warehouse, "tasks", run=["users/first", other])
    assert "task_outcomes" in screen.tables
    assert (USERS_DIFFER in screen.text) == has_it


def test_a_problem_has_the_run_that_it_names(scores):
    query = "select named_run from ingest_problems where message like '%have no verdict, for want%'"
    assert ("judged/one",) in scores.tuples(query)
    named = scores.tuples("select named_run, message from ingest_problems where named_run != ''")
    assert [run for run, message in named if f"'{run}'" not in message] == []


@pytest.mark.parametrize(("run", "has_it"), [("judged/one", True), ("sliced/a", False)])
def test_the_page_that_compares_a_run_has_its_problems_with_the_settings(scores, run, has_it):
    screen = Screen(scores.warehouse, "compare", a=run, b="sliced/b")
    assert ("of run 'judged/one' have no verdict" in screen.text) == has_it
