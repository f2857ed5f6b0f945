import random
import threading

import duckdb
import pytest

from tracemart.build.plan import load_plan, steps_for
from tracemart.build.scheduling import run_side_by_side


@pytest.mark.parametrize("seed", range(5))
def test_each_statement_finds_the_tables_of_its_parents(seed):
    draw = random.Random(seed)
    parents = {f"t{n}": [f"t{m}" for m in range(n) if draw.random() < 0.15] for n in range(30)}
    expected = {}
    for name, own in parents.items():
        expected[name] = 1 + sum(map(expected.get, own))

    def run(cursor, name):
        total = " + ".join(["1", *(f"(from {parent})" for parent in parents[name])])
        cursor.execute(f"create table {name} as select {total}")

    connection = duckdb.connect()
    run_side_by_side(connection, run, dict(draw.sample(sorted(parents.items()), len(parents))))
    assert {name: connection.table(name).fetchall()[0][0] for name in parents} == expected


def test_what_runs_out_of_memory_beside_others_is_run_again_alone():
    both, events = threading.Barrier(2, timeout=60), []

    def run(_, name):
        is_first_try = name in "ab" and f"{name} starts" not in events
        events.append(f"{name} starts")
        if is_first_try:
            both.wait()
            raise duckdb.OutOfMemoryException(name)
        events.append(f"{name} ends")

    run_side_by_side(duckdb.connect(), run, {"a": [], "b": [], "c": ["a", "b"]})
    assert events[2:] in (
        [f"{name} {event}" for name in order for event in ("starts", "ends")]
        for order in ("abc", "bac")
    )


def test_what_runs_out_of_memory_alone_too_fails():
    def run(cursor, _):
        cursor.execute("select list(range::text) from range(10_000_000)")

    with pytest.raises(duckdb.OutOfMemoryException):
        run_side_by_side(duckdb.connect(config={"memory_limit": "20MB"}), run, {"a": []})


def test_a_failure_stops_the_statements_beside_it_and_those_after_it():
    has_started, ran = threading.Event(), []
    connection = duckdb.connect()
    connection.create_function(
        "start", lambda: has_started.set() or 0, [], "int", side_effects=True
    )

    def run(cursor, name):
        ran.append(name)
        if name == "endless":
            cursor.execute("select sum(start()) from range(1_000_000_000_000)").fetchall()
        has_started.wait()
        raise LookupError(name)

    with pytest.raises(LookupError, match="failing"):
        run_side_by_side(connection, run, {"endless": [], "failing": [], "later": ["failing"]})
    assert sorted(ran) == ["endless", "failing"]


def test_a_kept_model_runs_after_the_one_that_says_which_rows_it_keeps(demo):
    plan = load_plan()
    kept = [step for step in plan if step.deletion]
    assert kept
    for step in kept:
        ancestors = steps_for(step.node.name, plan)[:-1]
        assert any(f'"{each.node.name}" as wanted' in step.deletion for each in ancestors), (
            step.node
        )


def test_every_step_that_may_use_the_workers_has_ended_when_the_plan_stops_them(demo):
    plan = load_plan()
    calls = ("match_path(", "settings.replacements")
    users = {step.node.name for step in plan if any(call in step.sql for call in calls)}
    assert users == {"int_answers__scored", "int_paths__matched"}
    assert users <= {step.node.name for step in steps_for("int_paths__matched", plan)}
