"""How well findings tell failures from successes in real tau-bench and tau2-bench runs."""

import gzip
import json

import pytest

from tests.outside_data import outside
from tests.workspaces import copy_tree, write

RATES = """
    select avg((findings > 0)::int) filter (where not counted_success),
        avg((findings > 0)::int) filter (where counted_success)
    from fct_explanations where run like ? and compared_with = ?
"""


def without_expectations(results):
    """All that is left of the benchmark's judgement is the reward."""
    for simulation in results["simulations"]:
        simulation["reward_info"] = {"reward": (simulation["reward_info"] or {}).get("reward")}
    return results | {"tasks": []}


@pytest.fixture(scope="module")
def runs(build_once):
    def fill(root):
        copy_tree(outside("data/tau2_runs"), root)
        copy_tree(outside("data/tau/tau1"), root / "tau1")

    return build_once("outside-findings", fill)


@pytest.mark.parametrize(
    ("run", "least_in_failures", "most_in_successes"),
    [("airline/%", 0.97, 0.03), ("tau1/%", 0.97, 0.03), ("telecom/%", 0.8, 0.08)],
)
def test_with_expected_actions(runs, run, least_in_failures, most_in_successes):
    [(in_failures, in_successes)] = runs.tuples(RATES, run, "expected")
    assert in_failures >= least_in_failures
    assert in_successes <= most_in_successes


def test_with_peers_alone(build_once):
    def fill(root):
        for file in outside("data/tau2_runs/airline").iterdir():
            results = json.loads(gzip.decompress(file.read_bytes()))
            write(root, {file.stem: without_expectations(results)})

    [(in_failures, in_successes)] = build_once("outside-peers", fill).tuples(RATES, "%", "peer")
    assert in_failures >= 0.9
    assert in_successes <= 0.03


@pytest.mark.parametrize(
    ("run", "task", "trial", "finding"),
    [
        ("airline/gpt-5.4", "20", 0, ("book_reservation", "total_baggages", "3", "0")),
        ("airline/gpt-5.4", "18", 0, (None, None, "23553", None)),
        (
            "tau1/gpt-4o-airline",
            "31",
            2,
            ("cancel_reservation", "reservation_id", "9HBUV8", "D1EW9B"),
        ),
    ],
)
def test_known_failures(runs, run, task, trial, finding):
    query = """
        select tool, argument, expected, if(tool is null, null, actual) from fct_findings
        where run = ? and task_id = ? and trial = ? and rank = 1
    """
    assert runs.tuples(query, run, task, trial) == [finding]
