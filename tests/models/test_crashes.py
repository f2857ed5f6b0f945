"""A crash never makes a run look better, in the marts, the summary or a check."""

import pytest

from tests.models.checking import checked


@pytest.mark.parametrize(
    ("run", "expected"),
    [
        ("crash/steady", (0, 20, 1, 1, 1)),
        ("crash/crashing", (12, 20, 1, 0.4, 0.4)),
        ("crash/killed", (12, 20, 1, 0.4, 0.4)),
        ("crash/looping", (0, 20, 1, 0.4, 0.4)),
        ("crash/throttled", (0, 8, 1, 1, 0.4)),
        ("crash/dead", (20, 20, None, 0, 0)),
        ("taskless/crashing", (12, 20, 1, 0.4, 0.4)),
        ("odd-endings", (2, 3, 1, 1 / 3, 0.25)),
        ("chats", (3, 4, 1, 0.25, 0.25)),
        ("unjudged", (2, 0, None, None, 0)),
    ],
)
def test_the_rates_with_and_without_crashes(counting, run, expected):
    query = """
        select crashed, sessions_counted, success_rate, success_rate_over_all_sessions, coverage
        from success_rates where run = ?
    """
    assert counting.tuples(query, run) == [expected]


@pytest.mark.parametrize(
    ("run", "baseline", "difference", "verdict"),
    [
        ("crash/crashing", "crash/steady", -0.6, "worse"),
        ("crash/killed", "crash/steady", -0.6, "worse"),
        ("crash/looping", "crash/steady", -0.6, "worse"),
        ("crash/dead", "crash/steady", -1, "worse"),
        ("crash/throttled", "crash/steady", 0, "no detectable difference"),
        ("taskless/crashing", "taskless/steady", -0.6, "worse"),
        ("answering/shaky", "answering/sound", -0.7, "worse"),
    ],
)
def test_a_crash_is_a_failure_in_comparisons(counting, run, baseline, difference, verdict):
    query = "select difference, verdict from run_comparisons where run_a = ? and run_b = ?"
    assert counting.tuples(query, run, baseline) == [(pytest.approx(difference), verdict)]


def test_crashes_that_name_no_task_are_a_caveat(counting):
    query = "select caveat from run_comparisons where run_a = ? and run_b = 'crash/steady'"
    assert "12 session(s) of crash/killed" in counting.value(query, "crash/killed")
    assert counting.value(query, "crash/crashing") is None


def passing(outcomes, folder):
    return sorted(run for run, o in outcomes.items() if o.passed and run.startswith(folder))


def test_a_bar_on_success_must_hold_with_the_crashes(counting):
    outcomes = checked(counting, metric="success_rates.success_rate", min=0.9)
    assert passing(outcomes, "crash/") == ["crash/steady", "crash/throttled"]
    assert "12 unfinished sessions" in outcomes["crash/crashing"].detail


def test_coverage_needs_no_truth_and_shows_what_the_infrastructure_lost(counting):
    outcomes = checked(counting, min_coverage=0.9)
    assert passing(outcomes, "crash/") == ["crash/steady"]
    assert not outcomes["crash/throttled"].passed


def test_a_regression_check_sees_a_run_that_never_got_to_answer(counting):
    outcomes = checked(counting, no_regression_against="answering/sound")
    assert {run: outcome.passed for run, outcome in outcomes.items()} == {
        "answering/broken": False,
        "answering/shaky": False,
    }
    outcomes = checked(counting, no_regression_against="crash/steady")
    assert passing(outcomes, "") == ["crash/throttled"]


def test_the_summary_names_what_was_not_judged(counting):
    assert "crash/crashing: 12 sessions crashed or hit a limit" in counting.output
    assert "crash/throttled: 12 sessions with no verdict left out" in counting.output
